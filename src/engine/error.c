#include "engine/error.h"

#include <fastaria/engine.h>

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[FA_ERROR_MAX];

const char *fastaria_last_error(void)
{
    return last_error;
}

int fa_fail(int code, const char *format, ...)
{
    char text[FA_ERROR_MAX];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char *out = last_error;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        const int c1_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] <= 0x9f; /* in UTF-8 */
        *out++ = (char)(*c < 0x20 || *c == 0x7f || c1_control ? '?' : *c);
        c += c1_control;
    }
    *out = '\0';
    return code;
}
