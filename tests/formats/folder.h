/* Real files, in a folder of the test's own. */
#ifndef TESTS_FORMATS_FOLDER_H
#define TESTS_FORMATS_FOLDER_H

#include <stddef.h>

/* Makes an empty folder the current one. */
void enter_folder(void);

/* Removes it, and fails the test if any file is left there. */
void leave_folder(void);

void write_file(const char *path, const void *data, size_t len);
void check_file(const char *path, const void *data, size_t len);

#endif
