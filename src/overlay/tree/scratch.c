#include "overlay/tree/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

static char *parent_folder, *folder;
static unsigned long paths_made;

void scratch_init(const char *parent)
{
    parent_folder = g_strdup(parent);
}

/* Without links, as the kernel will name what is in it. */
const char *scratch_folder(void)
{
    if (!folder) {
        g_autofree char *path = g_build_filename(parent_folder, ".farside-XXXXXX", NULL);
        folder = g_mkdtemp(path) ? realpath(path, NULL) : NULL;
    }
    return folder;
}

char *scratch_new_path(int owner)
{
    return scratch_folder() ? g_strdup_printf("%s/%d.%lu", folder, owner, ++paths_made) : NULL;
}

int scratch_owner(const char *host)
{
    if (!folder || !g_str_has_prefix(host, folder) || host[strlen(folder)] != '/')
        return -1;
    return (int)strtol(host + strlen(folder) + 1, NULL, 10);
}

static int64_t *first_loss_of(const char *host)
{
    static GArray *losses; /* by the path's number */
    const char *dot = scratch_owner(host) >= 0 ? strchr(host + strlen(folder), '.') : NULL;
    unsigned long number = dot ? strtoul(dot + 1, NULL, 10) : 0;
    if (number == 0 || number > paths_made)
        return NULL;
    if (!losses)
        losses = g_array_new(FALSE, FALSE, sizeof(int64_t));
    while (losses->len <= number)
        g_array_append_vals(losses, &(int64_t){INT64_MAX}, 1);
    return &g_array_index(losses, int64_t, number);
}

int64_t scratch_first_loss(const char *host)
{
    const int64_t *first = first_loss_of(host);
    return first ? *first : INT64_MAX;
}

void scratch_set_first_loss(const char *host, int64_t offset)
{
    int64_t *first = first_loss_of(host);
    if (first)
        *first = offset;
}

bool scratch_is(const char *host)
{
    return folder && g_str_equal(host, folder);
}

void scratch_drop(GHashTable *owners)
{
    g_autoptr(GDir) listing = folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!owners || g_hash_table_contains(owners, GINT_TO_POINTER(scratch_owner(path))))
            remove(path);
    }
}

void scratch_remove(void)
{
    scratch_drop(NULL);
    struct stat parent;
    /* The program may have made its working folder read-only. */
    if (folder && rmdir(folder) != 0 && errno == EACCES && stat(parent_folder, &parent) == 0 &&
        chmod(parent_folder, S_IRWXU) == 0) {
        rmdir(folder);
        chmod(parent_folder, parent.st_mode & ALLPERMS);
    }
    g_clear_pointer(&folder, free);
}

static int copy_data(int from, int to, off_t size)
{
    if (ioctl(to, FICLONE, from) == 0)
        return 0;
    for (off_t at = 0; (at = lseek(from, at, SEEK_DATA)) >= 0;) {
        off_t end = lseek(from, at, SEEK_HOLE);
        lseek(to, at, SEEK_SET);
        for (ssize_t sent = 1; at < end && sent > 0;)
            if ((sent = sendfile(to, from, &at, (size_t)(end - at))) < 0)
                return errno;
        at = end;
    }
    return errno == ENXIO && ftruncate(to, size) == 0 ? 0 : errno;
}

static int copy_regular(const char *from, const char *to, int flags, off_t size)
{
    int target = open(to, O_WRONLY | flags, 0600);
    if (target < 0)
        return errno;
    int source = size > 0 ? open(from, O_RDONLY) : -1;
    int error = size == 0 ? 0 : source < 0 ? errno : copy_data(source, target, size);
    if (source >= 0)
        close(source);
    return close(target) != 0 && !error ? errno : error;
}

static int copy_contents(const char *from, const struct stat *status, const char *to,
                         bool with_data)
{
    if (S_ISREG(status->st_mode))
        return copy_regular(from, to, O_CREAT | O_EXCL, with_data ? status->st_size : 0);
    if (S_ISDIR(status->st_mode))
        return mkdir(to, 0700) == 0 ? 0 : errno;
    if (!S_ISLNK(status->st_mode))
        return mknod(to, status->st_mode, status->st_rdev) == 0 ? 0 : errno;
    g_autofree char *text = g_file_read_link(from, NULL);
    return text && symlink(text, to) == 0 ? 0 : errno;
}

static void copy_attributes(const struct stat *status, const char *to)
{
    /* Only root may give a file away, and anybody else then has the copy as their own. */
    G_GNUC_UNUSED int refused = lchown(to, status->st_uid, status->st_gid);
    if (!S_ISLNK(status->st_mode))
        chmod(to, status->st_mode & ALLPERMS);
    utimensat(AT_FDCWD, to, (struct timespec[]){status->st_atim, status->st_mtim},
              AT_SYMLINK_NOFOLLOW);
}

int scratch_copy(const char *from, const char *to, bool with_data)
{
    struct stat status;
    int error = lstat(from, &status) == 0 ? copy_contents(from, &status, to, with_data) : errno;
    if (!error && with_data)
        scratch_set_first_loss(to, scratch_first_loss(from));
    if (!error)
        copy_attributes(&status, to);
    else if (error != EEXIST)
        unlink(to);
    return error;
}

bool scratch_same_data(const char *one, const char *other)
{
    g_autoptr(GMappedFile) a = g_mapped_file_new(one, FALSE, NULL);
    g_autoptr(GMappedFile) b = g_mapped_file_new(other, FALSE, NULL);
    size_t size = a ? g_mapped_file_get_length(a) : 0;
    return a && b && size == g_mapped_file_get_length(b) &&
           (size == 0 ||
            memcmp(g_mapped_file_get_contents(a), g_mapped_file_get_contents(b), size) == 0);
}

int scratch_overwrite(const char *from, const char *to)
{
    struct stat status;
    if (lstat(from, &status) != 0)
        return errno;
    chmod(to, S_IWUSR);
    int error = copy_regular(from, to, O_TRUNC, status.st_size);
    copy_attributes(&status, to);
    return error;
}
