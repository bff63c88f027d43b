/* Steps through each x86-64 kernel on the CPU itself, once for each of several secrets, and demands
 * the same instructions at the same addresses every time.
 *
 * This reaches the machine code that valgrind cannot run. Unlike valgrind, it sees a dependence on
 * a secret only if that shows among the secrets tried.
 */
#include "backend/backend.h"
#include "support/check.h"
#include "support/random.h"

#include <Zydis/Zydis.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MOST_STEPS = 1 << 20, MOST_BLOCKS = 160, TRAP_FLAG = 0x100 };

struct step {
    greg_t instruction;
    uint64_t addresses; /* a digest of those that it touches */
};

static struct trace {
    struct step steps[MOST_STEPS];
    size_t count;
} first, latest;

static ZydisDecoder decoder;
static volatile sig_atomic_t tracing;

/* ---- Tracing ---- */

/* A gather's vector of indices is refused. */
static uint64_t value_of(const greg_t *registers, ZydisRegister name)
{
    static const int places[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                 REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15};
    if (name == ZYDIS_REGISTER_NONE || name == ZYDIS_REGISTER_RIP)
        return 0;
    CHECK(ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_GPR64);
    return (uint64_t)registers[places[ZydisRegisterGetId(name)]];
}

static uint64_t addresses_of(const greg_t *registers)
{
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const void *code;
    memcpy((void *)&code, &registers[REG_RIP], sizeof code);
    CHECK(ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                              &instruction, operands)));
    uint64_t digest = 0;
    for (size_t i = 0; i < instruction.operand_count; i++) {
        const ZydisDecodedOperandMem *memory = &operands[i].mem;
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            memory->type != ZYDIS_MEMOP_TYPE_AGEN && instruction.mnemonic != ZYDIS_MNEMONIC_NOP)
            digest = digest * 0x9e3779b97f4a7c15U + value_of(registers, memory->base) +
                     value_of(registers, memory->index) * memory->scale;
    }
    return digest;
}

/* The trap flag brings it back before every instruction. */
static void on_step(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (!tracing) {
        registers[REG_EFL] &= ~TRAP_FLAG;
        return;
    }
    registers[REG_EFL] |= TRAP_FLAG;
    CHECK(latest.count < MOST_STEPS);
    latest.steps[latest.count++] = (struct step){registers[REG_RIP], addresses_of(registers)};
}

/* ---- The secrets ---- */

static struct {
    struct fa_round_keys keys[2];
    struct fa_ghash_key hash;
    uint8_t block[32];
    uint8_t masks[MOST_BLOCKS * FA_BLOCK];
    uint8_t data[(MOST_BLOCKS + FA_GHASH_OVERREAD) * FA_BLOCK];
} secret;

typedef void work_fn(const struct fa_backend *backend, size_t n);

static FA_NOINLINE void trace(work_fn *work, const struct fa_backend *backend, size_t n)
{
    latest.count = 0;
    tracing = true;
    CHECK_OK(raise(SIGTRAP));
    work(backend, n);
    tracing = false;
}

/* Zeros and ones are where code takes short cuts. */
static void compare_traces(const char *name, work_fn *work, size_t n, size_t rounds)
{
    enum { WARM_UP, RANDOM, ZEROS, ONES, TRIALS };
    test_context("%s, with %zu", name, n);
    const struct fa_backend *backend = fa_backend_at((uint32_t)fa_backend_current());
    for (int trial = 0; trial < TRIALS; trial++) {
        if (trial < ZEROS)
            random_fill(&secret, sizeof secret);
        else
            memset(&secret, trial == ONES ? 0xff : 0, sizeof secret);
        secret.keys[0].rounds = rounds;
        if (trial == WARM_UP) { /* which binds the C library's functions */
            work(backend, n);
            continue;
        }
        trace(work, backend, n);
        CHECK(latest.count > 20);
        if (trial == RANDOM) {
            first.count = latest.count;
            memcpy(first.steps, latest.steps, latest.count * sizeof(struct step));
        }
        for (size_t i = 0; i < latest.count; i++) {
            if (i == first.count || latest.steps[i].instruction != first.steps[i].instruction)
                FAIL("a branch depends on a secret, at %#llx", latest.steps[i - 1].instruction);
            if (latest.steps[i].addresses != first.steps[i].addresses)
                FAIL("an address depends on a secret, at %#llx", latest.steps[i].instruction);
        }
    }
}

#define COMPARE(work, n, rounds) compare_traces(#work, work, n, rounds)

/* ---- The kernels ---- */

static void aria_serial(const struct fa_backend *backend, size_t key_len)
{
    backend->serial->expand(&secret.keys[0], &secret.keys[1], secret.block, key_len);
    backend->serial->block(secret.keys, secret.data, secret.data);
    backend->serial->cbc_encrypt(secret.keys, secret.block, secret.data, secret.data, 2);
}

static void aria_wide(const struct fa_backend *backend, size_t blocks)
{
    static const uint8_t counter[16] = {[15] = 0xe8}; /* so that a batch straddles a carry */
    const struct fa_aria_wide *wide = backend->wide;
    wide->ecb(secret.keys, secret.data, secret.data, blocks);
    if (wide->ctr)
        wide->ctr(secret.keys, counter, secret.data, secret.data, blocks);
    if (wide->cbc_decrypt)
        wide->cbc_decrypt(secret.keys, secret.block, secret.data, secret.data, blocks);
    if (wide->xts)
        wide->xts(secret.keys, secret.masks, 1, blocks, secret.data, secret.data);
}

static void aes(const struct fa_backend *backend, size_t key_len)
{
    const struct fa_aes *kernel = backend->aes;
    kernel->expand(&secret.keys[0], &secret.keys[1], secret.block, key_len);
    kernel->ecb_encrypt(secret.keys, secret.data, secret.data, 5);
    if (kernel->xts_encrypt) {
        kernel->xts_encrypt(secret.keys, secret.masks, 1, 69, secret.data, secret.data);
        kernel->xts_decrypt(secret.keys, secret.masks, 2, 32, secret.data, secret.data);
    }
}

static void ghash(const struct fa_backend *backend, size_t blocks)
{
    static const uint8_t messages[] = {1, 7, 12, 40};
    backend->ghash->init(&secret.hash, secret.block);
    backend->ghash->update(&secret.hash, secret.block, secret.data, blocks);
    backend->ghash->each(&secret.hash, secret.masks, secret.data, messages, FA_COUNT(messages));
}

static void test_kernels(void)
{
    /* At each width: one vector, two, one quad, two, a padded batch, and whole ones. */
    static const size_t counts[] = {1, 2, 3, 7, 13, 27, 47, 130};
    FOR_EACH_BACKEND (backend) {
        for (size_t key_len = 16; key_len <= 32; key_len += 8)
            COMPARE(aria_serial, key_len, 0);
        for (size_t i = 0; i < FA_COUNT(counts); i++)
            COMPARE(aria_wide, counts[i], counts[i] == 47 ? 14 : 12);
        COMPARE(aes, 16, 0);
        COMPARE(aes, 32, 0);
        COMPARE(ghash, 69, 0);
    }
}

static void skip_zeros(const struct fa_backend *backend, size_t blocks)
{
    if (secret.data[0] != 0)
        backend->wide->ecb(secret.keys, secret.data, secret.data, blocks);
    backend->serial->block(secret.keys, secret.data, secret.data);
}

/* This one must fail. */
static void test_planted_branch(void)
{
    COMPARE(skip_zeros, 1, 12);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {{"kernels", test_kernels},
                                        {"planted-branch", test_planted_branch}};
    const struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    CHECK_OK(sigaction(SIGTRAP, &action, NULL));
    CHECK(
        ZYAN_SUCCESS(ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64)));
    return test_main(argc, argv, tests, FA_COUNT(tests));
}
