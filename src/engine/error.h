/* The text behind fastaria_last_error(). */
#ifndef FA_ENGINE_ERROR_H
#define FA_ENGINE_ERROR_H

#include <fastaria/fastaria.h>

#define FA_ERROR_MAX 1024

/* Records why a call failed, for this thread, and returns `code`. Control characters, as a file's
 * name may hold, become '?'. An argument may be fastaria_last_error() itself. */
int fa_fail(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same for FASTARIA_ERR_IO, which always comes with its `cause` in errno. */
int fa_fail_io(int cause, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Passes on a result of libfastaria, recording its description if it is a failure. */
static inline int fa_pass_on(int code)
{
    if (code < 0)
        (void)fa_fail(code, "%s", fastaria_strerror(code));
    return code;
}

#endif
