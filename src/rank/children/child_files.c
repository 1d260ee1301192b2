#include "rank/children/child_files.h"

#include "models/storage/storage.h"
#include "rank/files.h"
#include "rank/posix_io.h"

#include <fcntl.h>

/* Interned. NULL if calls on it are not timed. */
static const char *model_path(const char *resolved)
{
    g_autofree char *written = *resolved ? storage_path("/", resolved) : NULL;
    g_autofree char *path =
        written && storage_times_posix(written) ? files_model_path(resolved, NULL) : NULL;
    return g_intern_string(path);
}

static void add(struct child_files *files, struct posix_call call)
{
    g_array_append_val(files->calls, call);
}

static void notice_size(struct child_files *files, const struct rank *rank, const char *path,
                        int64_t size)
{
    if (size >= 0 && posix_io_size_is_news(rank, path, size))
        add(files, (struct posix_call){POSIX_SIZE, .bytes = size, .path = path});
}

/* 0 if it is not open. */
static int number_of(const struct child_files *files, const char *path)
{
    return files->numbers ? GPOINTER_TO_INT(g_hash_table_lookup(files->numbers, path)) : 0;
}

/* Children count down, and ranks up. */
static int open_file(struct child_files *files, const char *path, int flags, int64_t size)
{
    static int taken;
    int number = INT_MAX - taken;
    taken = (taken + 1) % (INT_MAX / 2);
    if (!files->numbers) {
        files->numbers = g_hash_table_new(NULL, NULL);
        files->opened = g_ptr_array_new();
    }
    g_ptr_array_add(files->opened, (char *)path);
    g_hash_table_insert(files->numbers, (char *)path, GINT_TO_POINTER(number));
    add(files, (struct posix_call){POSIX_OPEN, number, posix_io_flags_of_open(flags, size >= 0),
                                   .bytes = MAX(size, 0), .path = path});
    if ((flags & O_TMPFILE) == O_TMPFILE)
        add(files, (struct posix_call){POSIX_UNLINK, .path = path});
    return number;
}

static void close_file(struct child_files *files, const char *path)
{
    int number = number_of(files, path);
    if (!number)
        return;
    g_hash_table_remove(files->numbers, path);
    add(files, (struct posix_call){POSIX_CLOSE, .file = number});
}

/* A file that the child has from its parent is opened once more for it. */
static void note_on_file(struct child_files *files, const struct rank *rank, struct deed deed,
                         const char *path)
{
    int file = number_of(files, path);
    if (deed.kind == DEED_READ && (!file || deed.offset + deed.amount > posix_io_size(rank, file)))
        notice_size(files, rank, path, deed.file_size);
    if (!file)
        file = open_file(files, path, 0, deed.file_size);
    if (deed.kind == DEED_SYNC)
        add(files, (struct posix_call){POSIX_SYNC, .file = file});
    else if (deed.kind == DEED_RESIZE)
        add(files, (struct posix_call){POSIX_TRUNCATE, file, .bytes = deed.file_size});
    else
        add(files, (struct posix_call){deed.kind == DEED_READ ? POSIX_READ : POSIX_WRITE, file,
                                       .offset = deed.offset, deed.amount});
}

static void note_rename(struct child_files *files, struct deed deed, const char *path,
                        const char *new_path)
{
    close_file(files, path);
    close_file(files, new_path);
    add(files, (struct posix_call){new_path ? POSIX_RENAME : POSIX_UNLINK,
                                   .bytes = new_path ? deed.file_size : 0, .path = path,
                                   .new_path = new_path});
}

static void note_listing(struct child_files *files, struct deed deed, const char *path)
{
    if (!files->listed)
        files->listed = g_hash_table_new(NULL, NULL);
    int64_t first = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(files->listed, path));
    g_hash_table_insert(files->listed, (char *)path, GSIZE_TO_POINTER(first + deed.amount));
    add(files, (struct posix_call){POSIX_LIST, .offset = first, deed.amount, .path = path});
}

void child_files_note(struct child_files *files, const struct rank *rank, struct deed deed,
                      const char *host, const char *new_host)
{
    static const enum posix_op on_name[] = {[DEED_LOOK] = POSIX_LOOK_UP,
                                            [DEED_STAT] = POSIX_STAT,
                                            [DEED_CHANGE] = POSIX_CHANGE,
                                            [DEED_MAKE] = POSIX_MKDIR,
                                            [DEED_REMOVE] = POSIX_UNLINK};
    const char *path = model_path(host);
    if (deed.kind == DEED_SYNC_ALL && ranks_settings()->fs_posix)
        add(files, (struct posix_call){.op = POSIX_SYNC_ALL});
    if (!path)
        return;
    if (deed.kind == DEED_LOOK && deed.detail && files->listed)
        g_hash_table_remove(files->listed, path);
    if (deed.kind == DEED_OPEN) {
        close_file(files, path);
        notice_size(files, rank, path, deed.file_size);
        open_file(files, path, deed.detail, deed.file_size);
    } else if (deed.kind <= DEED_RESIZE) {
        note_on_file(files, rank, deed, path);
    } else if (deed.kind == DEED_RENAME) {
        note_rename(files, deed, path, model_path(new_host));
    } else if (deed.kind == DEED_LIST) {
        note_listing(files, deed, path);
    } else if (deed.kind == DEED_FAILURE) {
        files_check_host(deed.detail, path);
    } else {
        add(files, (struct posix_call){on_name[deed.kind], .path = path});
    }
}

void child_files_close_all(struct child_files *files)
{
    for (unsigned i = 0; files->opened && i < files->opened->len; i++)
        close_file(files, files->opened->pdata[i]);
    g_clear_pointer(&files->numbers, g_hash_table_unref);
    g_clear_pointer(&files->listed, g_hash_table_unref);
    g_clear_pointer(&files->opened, g_ptr_array_unref);
}
