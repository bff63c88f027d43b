/* All that the library takes from macOS's header. tests/arm/detect.c stands in for the function. */
#include <stddef.h>

int sysctlbyname(const char *name, void *old, size_t *old_size, void *new, size_t new_size);
