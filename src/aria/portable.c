/* ARIA for any CPU. For now by tables, so not yet in constant time. */
#define fa_aria_serial_table fa_aria_serial_portable
#define fa_aria_wide_table fa_aria_wide_portable
#include "aria/table.c"
