#include "overlay/tree/walk.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct walker {
    const struct viewpoint *viewpoint;
    pid_t thread;
    int links;
    struct spot *at;
};

static int walk_on(struct walker *walker, const char *path, enum walk_mode mode);

void spot_clear(struct spot *spot)
{
    g_clear_pointer(&spot->folder, g_free);
    g_clear_pointer(&spot->name, g_free);
    g_clear_pointer(&spot->path, g_free);
    layer_file_clear(&spot->file);
}

bool spot_is_folder(const struct spot *spot)
{
    return spot->file.original && S_ISDIR(spot->file.status.st_mode);
}

char *spot_host_path(const struct spot *spot)
{
    bool dots = spot->ending == SPOT_DOT || spot->ending == SPOT_DOT_DOT;
    const char *ending = dots ? "/." : spot->slash ? "/" : "";
    return spot->file.original ? g_strconcat(layer_file_host(&spot->file), ending, NULL)
                               : g_strconcat(spot->folder, "/", spot->name, ending, NULL);
}

/* Goes to a file by itself, and not by a name in a folder. */
static int jump(struct walker *walker, const char *to)
{
    struct spot *at = walker->at;
    g_autofree char *original = g_strdup(to);
    spot_clear(at);
    at->ending = SPOT_WHOLE;
    at->path = viewpoint_path(walker->viewpoint, original, &at->removed);
    at->layer = at->inner = viewpoint_layer(walker->viewpoint, at->path);
    int error = layer_load(at->inner, original, &at->file);
    at->diverted |= at->removed || at->file.changed || !g_str_equal(at->path, original);
    return error;
}

char *walk_read_kernel_link(const char *link)
{
    g_autofree char *host = g_file_read_link(link, NULL);
    struct stat opened, named;
    if (!host || *host != '/' || stat(link, &opened) != 0)
        return NULL;
    bool same =
        lstat(host, &named) == 0 && named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
    return same ? g_strdup(layer_original_of(host)) : NULL;
}

/* What is open for writing is the view's own, or was given to it from outside, as a log is. So the
 * kernel deals with that, and with what has no name. */
static int follow_kernel_link(struct walker *walker, const char *given)
{
    struct spot *at = walker->at;
    g_autofree char *link = g_strdup(given);
    struct stat own, status;
    if (lstat(link, &own) != 0 || stat(link, &status) != 0)
        return errno;
    bool is_descriptor = !(own.st_mode & S_IRWXO);
    bool for_writing = is_descriptor && own.st_mode & S_IWUSR;
    g_autofree char *original = for_writing ? NULL : walk_read_kernel_link(link);
    if (original)
        return jump(walker, original);
    /* A folder below one that may not be searched: the view cannot follow into it. */
    if (S_ISDIR(status.st_mode) && status.st_nlink > 0)
        return EACCES;
    spot_clear(at);
    *at = (struct spot){.ending = SPOT_WHOLE,
                        .file = {g_strdup(link), g_strdup(link), .status = status},
                        .path = g_strdup(link),
                        .diverted = at->diverted};
    return 0;
}

static bool is_kernel_link(const struct spot *at)
{
    const char *rest = path_below("/proc", at->folder);
    return rest && g_ascii_isdigit(*rest);
}

static int follow(struct walker *walker, enum walk_mode mode)
{
    struct spot *at = walker->at;
    if (++walker->links > PATH_MOST_LINKS)
        return ELOOP;
    if (is_kernel_link(at))
        return follow_kernel_link(walker, at->file.original);
    bool is_self =
        g_str_equal(at->path, "/proc/self") || g_str_equal(at->path, "/proc/thread-self");
    g_autofree char *text =
        is_self ? g_strdup_printf("%d", walker->thread) : g_file_read_link(at->file.current, NULL);
    int error = text ? jump(walker, *text == '/' ? "/" : at->folder) : ENOENT;
    return error ? error : walk_on(walker, text, mode);
}

static int step_up(struct walker *walker)
{
    const char *original = walker->at->file.original;
    const struct position *position = viewpoint_position(walker->viewpoint, original);
    g_autofree char *parent = position ? g_strdup(position->folder) : g_path_get_dirname(original);
    /* A folder that the host has removed is known only by its link in /proc. */
    int error =
        walker->at->file.status.st_nlink == 0 && !walker->at->inner ? ENOENT : jump(walker, parent);
    walker->at->ending = SPOT_DOT_DOT;
    return error;
}

static int step_down(struct walker *walker, const char *name)
{
    struct spot *at = walker->at;
    char *folder = g_strdup(at->file.original), *path = g_build_filename(at->path, name, NULL);
    spot_clear(at);
    *at = (struct spot){SPOT_NAME, folder,       g_strdup(name),
                        at->inner, .path = path, .diverted = at->diverted};
    int error = layer_find(at->layer, folder, name, &at->file);
    at->diverted |= at->file.changed;
    at->inner = spot_is_folder(at) ? viewpoint_layer(walker->viewpoint, path) : at->layer;
    if (at->inner != at->layer) {
        g_autofree char *original = g_strdup(at->file.original);
        layer_file_clear(&at->file);
        error = layer_load(at->inner, original, &at->file);
        at->diverted |= at->file.changed;
    }
    return error == ENOENT ? 0 : error;
}

static int step(struct walker *walker, const char *name)
{
    struct spot *at = walker->at;
    if (!spot_is_folder(at))
        return at->file.original ? ENOTDIR : ENOENT;
    /* The host does not see this folder's mode on the way to its files. */
    if (at->file.changed && access(at->file.current, X_OK) != 0 && errno == EACCES)
        return EACCES;
    if (!g_str_equal(name, "."))
        return g_str_equal(name, "..") ? step_up(walker) : step_down(walker, name);
    at->ending = SPOT_DOT;
    return 0;
}

static int walk_on(struct walker *walker, const char *path, enum walk_mode mode)
{
    struct spot *at = walker->at;
    for (const char *rest = path + strspn(path, "/"); *rest;) {
        g_autofree char *name = g_strndup(rest, strcspn(rest, "/"));
        rest += strlen(name);
        bool slash = *rest == '/';
        rest += strspn(rest, "/");
        int error = step(walker, name);
        bool follows =
            *rest || mode == WALK_FOLLOW || mode == (slash ? WALK_NO_FOLLOW : WALK_CREATE);
        at->slash = false;
        if (!error && follows && at->file.original && S_ISLNK(at->file.status.st_mode))
            error = follow(walker, !*rest && mode == WALK_CREATE ? WALK_CREATE : WALK_FOLLOW);
        if (error)
            return error;
        at->slash |= slash;
    }
    bool needs_folder = at->slash && (mode == WALK_FOLLOW || mode == WALK_NO_FOLLOW);
    return needs_folder && at->file.original && !spot_is_folder(at) ? ENOTDIR : 0;
}

static int start_at_descriptor(struct walker *walker, int fd)
{
    g_autofree char *link = fd == AT_FDCWD ? g_strdup_printf("/proc/%d/cwd", walker->thread)
                                           : g_strdup_printf("/proc/%d/fd/%d", walker->thread, fd);
    int error = follow_kernel_link(walker, link);
    return error == ENOENT && fd != AT_FDCWD ? EBADF : error;
}

int walk(const struct viewpoint *viewpoint, pid_t thread, int folder_fd, const char *path,
         enum walk_mode mode, struct spot *spot)
{
    *spot = (struct spot){0};
    struct walker walker = {viewpoint, thread, 0, spot};
    int error = *path == '/' ? jump(&walker, "/") : start_at_descriptor(&walker, folder_fd);
    return error ? error : walk_on(&walker, path, mode);
}
