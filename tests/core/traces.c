/* Steps through each x86-64 kernel on the CPU itself, once for each of several secrets, and demands
 * the same instructions at the same addresses every time.
 *
 * This reaches the machine code that valgrind cannot run. Unlike valgrind, it sees a dependence on
 * a secret only if that shows among the secrets tried.
 */
#include "base/bytes.h"
#include "core/kernel_jobs.h"
#include "support/check.h"

#include <Zydis/Zydis.h>

#include <signal.h>
#include <string.h>
#include <ucontext.h>

enum { MOST_STEPS = 1 << 20, TRAP_FLAG = 0x100 };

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

static FA_NOINLINE void trace(void (*work)(void))
{
    latest.count = 0;
    tracing = true;
    CHECK_OK(raise(SIGTRAP));
    work();
    tracing = false;
}

static void compare_traces(void (*work)(void))
{
    for (enum secrets kind = 0; kind < KINDS_OF_SECRETS; kind++) {
        kernel_job_prepare(kind);
        trace(work);
        CHECK(latest.count > 20);
        if (kind == 0) {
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

static void check_job(void)
{
    compare_traces(kernel_job_run);
}

static void test_kernels(void)
{
    for_each_kernel_job(check_job);
}

static void run_again_unless_zero(void)
{
    if (kernel_job_secret_byte() != 0)
        kernel_job_run();
    kernel_job_run();
}

static void check_faulty_job(void)
{
    compare_traces(run_again_unless_zero);
}

/* This one must fail. */
static void test_planted_branch(void)
{
    for_each_kernel_job(check_faulty_job);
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
