/* The instructions that SIMDe lacks, or emulates with tables. Each works on 16-byte lanes. */
#ifndef TESTS_CORE_EMULATED_INSTRUCTIONS_H
#define TESTS_CORE_EMULATED_INSTRUCTIONS_H

#include <stddef.h>

enum instruction {
    PSHUFB,
    PSLLDQ,
    PSRLDQ,
    PCLMULQDQ,
    GF2P8AFFINE,
    GF2P8AFFINEINV,
    AESENC,
    AESENCLAST,
    AESDEC,
    AESDECLAST
};

/* a = instruction(a, b, immediate), on vectors of `size` bytes. */
void emulate(enum instruction instruction, void *a, void *b, int immediate, size_t size);

#endif
