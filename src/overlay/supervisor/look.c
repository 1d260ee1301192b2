/* Calls that change nothing. */
#include "overlay/supervisor/calls.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sysmacros.h>

long look_at_contents(struct trap *trap)
{
    g_auto(spot) at = {0};
    long error = trap_find(trap, &at);
    return error ? error : trap_pass(trap, trap->row->path, &at);
}

long look_at_attributes(struct trap *trap)
{
    g_auto(spot) at = {0};
    long error = trap_find(trap, &at);
    if (error || !at.file.changed)
        return error ? error : trap_pass(trap, trap->row->path, &at);
    return trap_redirect(trap, trap->row->path, at.file.current);
}

/* Finds what a stat describes, and returns 0 if the view must do that. A descriptor on a file that
 * has a copy may be another node's, so the kernel answers for it. */
static long find_described(struct trap *trap, struct spot *at)
{
    char first = 0;
    tracee_read(trap->tracee, trap_after_path(trap, 0), &first, 1);
    long error = trap_find(trap, at);
    if (!first) {
        bool has_copy = !error && !g_str_equal(layer_file_host(&at->file), at->file.original);
        return error || !at->file.changed || has_copy ? TRAP_TO_KERNEL : 0;
    }
    return error ? error : at->inner ? 0 : trap_pass(trap, trap->row->path, at);
}

long look_stat(struct trap *trap)
{
    g_auto(spot) at = {0};
    long answer = find_described(trap, &at);
    return answer ? answer
                  : trap_copy_out(trap, trap_after_path(trap, 1), &at.file.status,
                                  sizeof at.file.status);
}

long look_statx(struct trap *trap)
{
    g_auto(spot) at = {0};
    long answer = find_described(trap, &at);
    struct statx status;
    if (answer)
        return answer;
    if (statx(AT_FDCWD, at.file.current, (int)trap_flags(trap) | AT_SYMLINK_NOFOLLOW,
              (unsigned)trap_after_path(trap, 2), &status) != 0)
        return -errno;
    status.stx_ino = at.file.status.st_ino;
    status.stx_dev_major = major(at.file.status.st_dev);
    status.stx_dev_minor = minor(at.file.status.st_dev);
    status.stx_nlink = (uint32_t)at.file.status.st_nlink;
    return trap_copy_out(trap, trap_after_path(trap, 3), &status, sizeof status);
}

/* /proc shows an open file under its path in the view. */
long look_read_link(struct trap *trap)
{
    g_auto(spot) at = {0};
    long error = trap_find(trap, &at);
    if (error)
        return error;
    g_autofree char *original = S_ISLNK(at.file.status.st_mode) && path_below("/proc", at.path)
                                    ? walk_read_kernel_link(at.file.original)
                                    : NULL;
    int room = (int)trap_after_path(trap, 2);
    if (!original || room <= 0)
        return trap_pass(trap, trap->row->path, &at);
    bool removed;
    g_autofree char *path = viewpoint_path(trap->viewpoint, original, &removed);
    g_autofree char *text = g_strconcat(path, removed ? " (deleted)" : "", NULL);
    size_t size = MIN(strlen(text), (size_t)room);
    error = trap_copy_out(trap, trap_after_path(trap, 1), text, size);
    return error ? error : (long)size;
}

long look_working_folder(struct trap *trap)
{
    g_auto(spot) at = {0};
    if (walk(trap->viewpoint, trap->tracee->id, AT_FDCWD, "", WALK_FOLLOW, &at) || !at.diverted)
        return TRAP_TO_KERNEL;
    size_t size = strlen(at.path) + 1;
    if (at.removed || size > trap_argument(trap, 1))
        return at.removed ? -ENOENT : -ERANGE;
    long error = trap_copy_out(trap, trap_argument(trap, 0), at.path, size);
    return error ? error : (long)size;
}
