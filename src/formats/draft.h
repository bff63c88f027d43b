/* A draft: a private temporary file that takes the place of its target in one step. */
#ifndef FA_FORMATS_DRAFT_H
#define FA_FORMATS_DRAFT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct fa_draft {
    int fd;
    char *path;         /* the target's, past any symbolic links */
    int folder;         /* held open, so that a change of directory does not matter */
    const char *target; /* its name in the folder */
    mode_t mode;        /* for the finished file */
    atomic_bool named;
    char name[32];
} fa_draft;

/* These two return 0, or -1 with errno set. */

/* `old` describes the file to be replaced, whose owner and permissions carry over. If it is NULL,
 * `mode` is treated as open() would treat it. Call fa_draft_close() whatever the result. */
int fa_draft_open(fa_draft *draft, const char *path, const struct stat *old, mode_t mode);

/* Syncs the draft and gives it the target's name. EEXIST if that is taken and `replace` is false.
 */
int fa_draft_publish(fa_draft *draft, bool replace);

/* Safe in a signal handler. */
void fa_draft_remove_name(const fa_draft *draft);

void fa_draft_close(fa_draft *draft);

#endif
