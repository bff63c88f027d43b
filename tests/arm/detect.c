/* Detection on AArch64, against a stand-in for the operating system: every CPU that QEMU offers has
 * AES. It is built with src/backend/cpu.c twice, as for Linux and as for macOS. */
#include "backend/cpu.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum answer { ABSENT, PRESENT, UNKNOWN };

static enum answer aes;
static enum answer pmull;

#ifdef __APPLE__

#include <sys/sysctl.h>

int sysctlbyname(const char *name, void *old, size_t *old_size, void *new, size_t new_size)
{
    enum answer answer = UNKNOWN;
    if (strcmp(name, "hw.optional.arm.FEAT_AES") == 0)
        answer = aes;
    if (strcmp(name, "hw.optional.arm.FEAT_PMULL") == 0)
        answer = pmull;
    if (answer == UNKNOWN || *old_size != sizeof(int) || new || new_size)
        return -1;
    *(int *)old = answer == PRESENT;
    return 0;
}

#else

#include <sys/auxv.h>

unsigned long __wrap_getauxval(unsigned long type);

unsigned long __wrap_getauxval(unsigned long type)
{
    const unsigned long lacking = (aes ? 0 : HWCAP_AES) | (pmull ? 0 : HWCAP_PMULL);
    return type == AT_HWCAP ? ~lacking : 0;
}

#endif

static bool finds(enum answer aes_answer, enum answer pmull_answer, uint32_t expected)
{
    aes = aes_answer;
    pmull = pmull_answer;
    const uint32_t found = fa_cpu_features();
    if (found != expected)
        printf("AES %d, PMULL %d: found %u, not %u\n", aes, pmull, found, expected);
    return found == expected;
}

int main(void)
{
    bool right = finds(PRESENT, PRESENT, FA_CPU_AES) && finds(PRESENT, ABSENT, 0) &&
                 finds(ABSENT, PRESENT, 0) && finds(ABSENT, ABSENT, 0);
#ifdef __APPLE__
    right = right && finds(UNKNOWN, UNKNOWN, FA_CPU_AES);
#endif
    return !right;
}
