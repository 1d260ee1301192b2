#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

const char *path_below(const char *folder, const char *path)
{
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    if (strncmp(folder, path, length) != 0 || (path[length] != '/' && path[length] != '\0'))
        return NULL;
    return path + length + (path[length] == '/');
}

char *path_anchor(const char *path, const char *folder)
{
    g_autofree char *here = folder ? NULL : g_get_current_dir();
    return g_path_is_absolute(path) ? g_strdup(path)
                                    : g_build_filename(folder ? folder : here, path, NULL);
}

/* realpath would make a system call for each part. */
static char *resolve_folder(int folder_fd, const char *path)
{
    int fd = openat(folder_fd, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    g_autofree char *link = g_strdup_printf("/proc/thread-self/fd/%d", fd);
    char *resolved = g_file_read_link(link, NULL);
    close(fd);
    return resolved;
}

static char *resolve_name(int folder_fd, const char *path, bool follow)
{
    g_autofree char *name = g_path_get_basename(path);
    if (g_str_equal(name, ".") || g_str_equal(name, "..") || g_str_equal(name, "/") ||
        (follow && g_str_has_suffix(path, "/")))
        return resolve_folder(folder_fd, path);
    g_autofree char *parent = g_strndup(path, (size_t)(g_strrstr(path, name) - path));
    g_autofree char *folder = resolve_folder(folder_fd, *parent ? parent : ".");
    return folder ? g_build_filename(folder, name, NULL) : NULL;
}

char *path_resolve(int folder_fd, const char *path, bool follow)
{
    g_autofree char *place = *path ? resolve_name(folder_fd, path, follow) : NULL;
    for (int links = 0; links < PATH_MOST_LINKS; links++) {
        char text[PATH_MAX];
        ssize_t length = place && follow ? readlink(place, text, sizeof text - 1) : -1;
        if (length < 0)
            return g_steal_pointer(&place);
        text[length] = '\0';
        g_autofree char *folder = g_path_get_dirname(place), *target = path_anchor(text, folder);
        g_free(place);
        place = resolve_name(AT_FDCWD, target, true);
    }
    errno = ELOOP;
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    remove(path);
    return 0;
}

void path_remove_tree(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
