#include "study/workspace.h"

#include <errno.h>
#include <ftw.h>
#include <gio/gio.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPIED_BYTES = 64 << 20, COPIED_DEPTH = 2, COPIED_ENTRIES = 64, OPEN_FOLDERS = 16 };

struct linked_file {
    char *path;
    struct timespec modified;
};

struct workspace {
    const char *skipped;
    int64_t copy_allowance;
    GArray *linked;
};

static bool bring(struct workspace *workspace, const char *from, const char *to, int depth,
                  GError **error);

static bool fail(const char *path, GError **error)
{
    return error_set(error, "cannot make %s: %s", path, g_strerror(errno));
}

static bool is_small_folder(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    int entries = 0;
    while (folder && entries <= COPIED_ENTRIES && g_dir_read_name(folder))
        entries++;
    return folder && entries <= COPIED_ENTRIES;
}

static bool bring_entries(struct workspace *workspace, const char *from, const char *to, int depth,
                          GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(from, 0, error);
    if (!folder)
        return false;
    if (g_mkdir_with_parents(to, 0777) != 0)
        return fail(to, error);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *target = g_build_filename(to, name, NULL);
        if (!bring(workspace, source, target, name[0] == '.' ? COPIED_DEPTH : depth, error))
            return false;
    }
    return true;
}

/* It keeps the file's mode and times. */
static bool copy_file(const char *from, const char *to, GError **error)
{
    g_autoptr(GFile) source = g_file_new_for_path(from), target = g_file_new_for_path(to);
    return g_file_copy(source, target, G_FILE_COPY_ALL_METADATA, NULL, NULL, NULL, error);
}

static bool bring(struct workspace *workspace, const char *from, const char *to, int depth,
                  GError **error)
{
    struct stat status;
    if (g_str_equal(from, workspace->skipped) || stat(from, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode) && depth < COPIED_DEPTH && is_small_folder(from))
        return bring_entries(workspace, from, to, depth + 1, error);
    bool may_be_output =
        S_ISREG(status.st_mode) && !(status.st_mode & S_IXUSR) && access(from, R_OK | W_OK) == 0;
    if (may_be_output && status.st_size <= workspace->copy_allowance) {
        workspace->copy_allowance -= status.st_size;
        return copy_file(from, to, error);
    }
    if (may_be_output)
        g_array_append_vals(workspace->linked,
                            &(struct linked_file){g_strdup(from), status.st_mtim}, 1);
    return symlink(from, to) == 0 || fail(to, error);
}

static bool bring_inputs(struct workspace *workspace, const char *origin, const char *folder,
                         char **inputs, GError **error)
{
    for (; *inputs; inputs++) {
        g_autofree char *from = g_canonicalize_filename(*inputs, origin);
        g_autofree char *to = g_canonicalize_filename(*inputs, folder);
        g_autofree char *parent = g_path_get_dirname(to);
        if (!g_str_has_prefix(to, folder) || g_file_test(to, G_FILE_TEST_EXISTS))
            continue;
        if (g_mkdir_with_parents(parent, 0777) != 0)
            return fail(parent, error);
        if (!bring(workspace, from, to, 0, error))
            return false;
    }
    return g_mkdir_with_parents(folder, 0777) == 0 || fail(folder, error);
}

struct workspace *workspace_make(const char *folder, const char *origin, char **inputs,
                                 const char *skipped, GError **error)
{
    workspace_remove(folder);
    struct workspace *workspace = g_new(struct workspace, 1);
    *workspace = (struct workspace){skipped, COPIED_BYTES,
                                    g_array_new(FALSE, FALSE, sizeof(struct linked_file))};
    if (*inputs ? bring_inputs(workspace, origin, folder, inputs, error)
                : bring_entries(workspace, origin, folder, 0, error))
        return workspace;
    workspace_free(workspace);
    return NULL;
}

bool workspace_check(const struct workspace *workspace, GError **error)
{
    for (unsigned i = 0; i < workspace->linked->len; i++) {
        const struct linked_file *file = &g_array_index(workspace->linked, struct linked_file, i);
        struct stat now;
        if (stat(file->path, &now) == 0 && (now.st_mtim.tv_sec != file->modified.tv_sec ||
                                            now.st_mtim.tv_nsec != file->modified.tv_nsec))
            return error_set(error,
                             "%s, which all points share, was written during the run; if it is an "
                             "output, move it away or name the inputs with --input",
                             file->path);
    }
    return true;
}

void workspace_free(struct workspace *workspace)
{
    if (!workspace)
        return;
    for (unsigned i = 0; i < workspace->linked->len; i++)
        g_free(g_array_index(workspace->linked, struct linked_file, i).path);
    g_array_unref(workspace->linked);
    g_free(workspace);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    remove(path);
    return 0;
}

void workspace_remove(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
