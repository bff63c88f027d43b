/* In place of src/backend/cpu.c: a CPU that has everything. */
#include "backend/cpu.h"

uint32_t fa_cpu_features(void)
{
    return UINT32_MAX;
}
