#include "formats/draft.h"

#include <openssl/rand.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/xattr.h>
#define FOLDER_ACCESS O_PATH /* a drop box can be written but not read */
#else
#define FOLDER_ACCESS O_RDONLY
#endif

enum { MAX_LINKS = 40, OWNER_ONLY = 0600, PERMISSIONS = 0777 };

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *start)
{
    char *path = strdup(start);
    for (int links = 0; path && links < MAX_LINKS; links++) {
        char link[PATH_MAX];
        const ssize_t len = readlink(path, link, sizeof link);
        if (len <= 0)
            return path;
        const int keep = link[0] == '/' ? 0 : (int)folder_length(path);
        char *next;
        if (asprintf(&next, "%.*s%.*s", keep, path, (int)len, link) < 0)
            next = NULL;
        free(path);
        path = next;
    }
    errno = path ? ELOOP : ENOMEM;
    free(path);
    return NULL;
}

static int open_folder(fa_draft *draft)
{
    const size_t len = folder_length(draft->path);
    draft->target = draft->path + len;
    if (!*draft->target) {
        errno = ENOENT;
        return -1;
    }
    char *folder = len ? strndup(draft->path, len) : strdup(".");
    if (folder)
        draft->folder = open(folder, FOLDER_ACCESS | O_DIRECTORY | O_CLOEXEC);
    free(folder);
    return draft->folder < 0 ? -1 : 0;
}

static int choose_name(fa_draft *draft)
{
    uint64_t random;
    if (RAND_bytes((unsigned char *)&random, sizeof random) != 1) {
        errno = EIO;
        return -1;
    }
    (void)snprintf(draft->name, sizeof draft->name, ".fastaria-%016" PRIx64, random);
    return 0;
}

static int create(fa_draft *draft, mode_t mode)
{
#ifdef O_TMPFILE
    /* Such a file can be given a name only through /proc. */
    if (access("/proc/self/fd", X_OK) == 0)
        draft->fd = openat(draft->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (draft->fd >= 0)
        return 0;
#endif
    if (choose_name(draft) != 0)
        return -1;
    draft->named = true;
    draft->fd = openat(draft->folder, draft->name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    return draft->fd < 0 ? -1 : 0;
}

void fa_draft_remove_name(const fa_draft *draft)
{
    if (draft->named)
        unlinkat(draft->folder, draft->name, 0);
}

static void discard(fa_draft *draft)
{
    if (draft->fd >= 0)
        close(draft->fd);
    draft->fd = -1;
    fa_draft_remove_name(draft);
    draft->named = false;
}

/* The umask cannot be read safely while other threads run, and a default ACL overrides it. So make
 * an empty file, and see what it gets. */
static int learn_mode(fa_draft *draft, mode_t wanted)
{
    struct stat status;
    if (create(draft, wanted) != 0 || fstat(draft->fd, &status) != 0)
        return -1;
    draft->mode = status.st_mode & PERMISSIONS;
    discard(draft);
    return 0;
}

/* False if the draft's list may differ from the target's. */
static bool copy_acl(const fa_draft *draft)
{
#ifdef __linux__
    static const char name[] = "system.posix_acl_access";
    char acl[4096];
    const ssize_t len = getxattr(draft->path, name, acl, sizeof acl);
    if (len >= 0)
        return fsetxattr(draft->fd, name, acl, (size_t)len, 0) == 0;
    if (errno == ENODATA)
        return fremovexattr(draft->fd, name) == 0 || errno == ENODATA;
    return errno == ENOTSUP;
#else
    (void)draft;
    return true;
#endif
}

/* Nobody may gain access by the replacement: the group's rights go if they would go to others. */
static void inherit(fa_draft *draft, const struct stat *old)
{
    draft->mode = old->st_mode & PERMISSIONS;
    const bool same_group = fchown(draft->fd, old->st_uid, old->st_gid) == 0 ||
                            fchown(draft->fd, (uid_t)-1, old->st_gid) == 0;
    if (!same_group || !copy_acl(draft))
        draft->mode &= ~(mode_t)S_IRWXG;
    (void)fchmod(draft->fd, OWNER_ONLY);
}

int fa_draft_open(fa_draft *draft, const char *path, const struct stat *old, mode_t mode)
{
    *draft = (fa_draft){.fd = -1, .folder = -1, .path = follow_links(path)};
    if (!draft->path || open_folder(draft) != 0)
        return -1;
    if ((!old && learn_mode(draft, mode) != 0) || create(draft, OWNER_ONLY) != 0)
        return -1;
    if (old)
        inherit(draft, old);
    return 0;
}

static int link_as(const fa_draft *draft, const char *name)
{
    if (draft->named)
        return linkat(draft->folder, draft->name, draft->folder, name, 0);
    char self[32];
    (void)snprintf(self, sizeof self, "/proc/self/fd/%d", draft->fd);
    return linkat(AT_FDCWD, self, draft->folder, name, AT_SYMLINK_FOLLOW);
}

/* Only rename() replaces a file in one step, and it needs a name to start from. */
static int rename_over_target(fa_draft *draft)
{
    if (!draft->named) {
        if (choose_name(draft) != 0 || link_as(draft, draft->name) != 0)
            return -1;
        draft->named = true;
    }
    if (renameat(draft->folder, draft->name, draft->folder, draft->target) != 0)
        return -1;
    draft->named = false;
    return 0;
}

static int take_name(fa_draft *draft, bool replace)
{
    if (link_as(draft, draft->target) == 0)
        return 0;
    /* Without hard links, as on FAT, the failure says nothing about the target. */
    struct stat status;
    if (!replace && fstatat(draft->folder, draft->target, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        errno = EEXIST;
        return -1;
    }
    return rename_over_target(draft);
}

/* The file is in place by now, so a folder that cannot be synced is no reason to fail. */
static void sync_folder(const fa_draft *draft)
{
    const int fd = openat(draft->folder, ".", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        (void)fsync(fd);
        close(fd);
    }
}

int fa_draft_publish(fa_draft *draft, bool replace)
{
    (void)fchmod(draft->fd, draft->mode); /* some file systems have no modes */
    if (fsync(draft->fd) != 0 || take_name(draft, replace) != 0)
        return -1;
    discard(draft);
    sync_folder(draft);
    return 0;
}

void fa_draft_close(fa_draft *draft)
{
    discard(draft);
    if (draft->folder >= 0)
        close(draft->folder);
    free(draft->path);
}
