/* Makes one of the library's calls to the system or to libcrypto fail. The linker routes them here,
 * and CMakeLists.txt lists them. */
#ifndef TESTS_FORMATS_FAULTS_H
#define TESTS_FORMATS_FAULTS_H

#include <stddef.h>

enum fault_kind {
    FAULT_FAILS,      /* any call: ENOMEM for memory, and else EIO */
    FAULT_INTERRUPTS, /* a read or a write: EINTR */
    FAULT_SHORTENS    /* a read or a write moves half of its bytes */
};

/* Plants the fault in the call with that number, from 0, among those that can have it. */
void faults_begin(enum fault_kind kind, size_t number);

/* The name of the call that had the fault, or NULL if there were too few. Fails the test if memory
 * or a descriptor from since faults_begin() is still held. */
const char *faults_end(void);

#endif
