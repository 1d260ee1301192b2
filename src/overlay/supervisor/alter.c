/* Calls that may change a file. They get the layer's own copy of it. */
#include "overlay/supervisor/calls.h"

#include "overlay/stamps.h"
#include "overlay/supervisor/readers.h"
#include "overlay/supervisor/state.h"
#include "overlay/tree/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

static long redirect_to_copy(struct trap *trap, struct spot *at, bool with_data)
{
    if (!layer_owns(at->inner, at->file.current)) {
        int error = layer_copy(at->inner, &at->file, with_data);
        if (error)
            return -state_note_failure(error, at->path);
        readers_move(at);
    }
    return trap_redirect(trap, trap->row->path, at->file.current);
}

static long create(struct trap *trap, const struct spot *at)
{
    if (!at->layer)
        return trap_pass(trap, trap->row->path, at);
    g_autofree char *host = NULL;
    long error = names_prepare(trap, at, &host);
    return error ? error : trap_redirect(trap, trap->row->path, host);
}

static long create_nameless(struct trap *trap, const struct spot *folder)
{
    int error = layer_may_change(folder->inner, folder->file.original, NULL);
    if (!error && !scratch_folder())
        error = state_note_failure(errno, folder->path);
    return error ? -error : trap_redirect(trap, trap->row->path, scratch_folder());
}

static long open_regular(struct trap *trap, struct spot *at, unsigned flags)
{
    bool reads = (flags & O_ACCMODE) != O_WRONLY;
    if (reads && !(flags & O_TRUNC) && scratch_owner(at->file.current) < 0)
        stamps_note(STAMP_READ, at->file.original, &at->file.status);
    if ((flags & O_ACCMODE) == O_RDONLY && !(flags & O_TRUNC)) {
        if (!layer_owns(at->inner, at->file.current))
            readers_add(trap, at);
        return trap_pass(trap, trap->row->path, at);
    }
    if (access(at->file.current, W_OK | (reads ? R_OK : 0)) != 0)
        return -errno;
    if (flags & O_TRUNC && layer_owns(at->inner, at->file.current))
        scratch_set_first_loss(at->file.current, INT64_MAX);
    return redirect_to_copy(trap, at, !(flags & O_TRUNC));
}

long alter_open(struct trap *trap)
{
    unsigned flags = trap->row->flags ? trap_flags(trap) : O_CREAT | O_WRONLY | O_TRUNC;
    if (flags & O_PATH)
        flags &= O_PATH | O_NOFOLLOW;
    bool exclusive = flags & O_CREAT && flags & O_EXCL;
    bool follows = !exclusive && !(flags & O_NOFOLLOW);
    enum walk_mode mode = flags & O_CREAT ? (follows ? WALK_CREATE : WALK_NAME)
                                          : (follows ? WALK_FOLLOW : WALK_NO_FOLLOW);
    g_auto(spot) at = {0};
    long error = trap_walk(trap, trap->row->path, mode, &at);
    if (error)
        return error;
    if (flags & O_CREAT && at.slash && at.ending == SPOT_NAME)
        return -EISDIR;
    if (!at.file.original)
        return flags & O_CREAT ? create(trap, &at) : -ENOENT;
    if (exclusive)
        return -EEXIST;
    if (at.inner && (flags & O_TMPFILE) == O_TMPFILE && spot_is_folder(&at))
        return create_nameless(trap, &at);
    if (at.inner && S_ISREG(at.file.status.st_mode) && !(flags & (O_PATH | O_DIRECTORY)))
        return open_regular(trap, &at, flags);
    return trap_pass(trap, trap->row->path, &at);
}

long alter_size(struct trap *trap)
{
    g_auto(spot) at = {0};
    long error = trap_find(trap, &at);
    if (error || !at.inner || !S_ISREG(at.file.status.st_mode))
        return error ? error : trap_pass(trap, trap->row->path, &at);
    if (access(at.file.current, W_OK) != 0)
        return -errno;
    return redirect_to_copy(trap, &at, trap_after_path(trap, 1) != 0);
}

/* The copy is the user's, so the kernel cannot tell whether the file was. */
static bool may_alter(const struct layer_file *file)
{
    return file->status.st_uid == geteuid() || access(file->current, W_OK) == 0;
}

long alter_attributes(struct trap *trap)
{
    g_auto(spot) at = {0};
    long error = trap_find(trap, &at);
    mode_t mode = at.file.status.st_mode;
    /* A pipe, socket or device of the host's is a way to something else, and a copy would not be.
     */
    bool is_file = S_ISREG(mode) || S_ISDIR(mode) || S_ISLNK(mode);
    if (error || !at.inner || !is_file)
        return error ? error : trap_pass(trap, trap->row->path, &at);
    return may_alter(&at.file) ? redirect_to_copy(trap, &at, true) : -EPERM;
}
