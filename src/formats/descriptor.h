#ifndef FA_FORMATS_DESCRIPTOR_H
#define FA_FORMATS_DESCRIPTOR_H

#include "base/bytes.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1. */
static inline int fa_descriptor_named(const char *path)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t fd = 0; fd < FA_COUNT(standard); fd++)
        if (strcmp(path, standard[fd]) == 0)
            return (int)fd;
    for (size_t i = 0; i < FA_COUNT(folders); i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) != 0)
            continue;
        const char *digits = path + strlen(folders[i]);
        char *end;
        const long fd = strtol(digits, &end, 10);
        if (end != digits && !*end && fd >= 0 && fd <= INT_MAX)
            return (int)fd;
    }
    return -1;
}

#endif
