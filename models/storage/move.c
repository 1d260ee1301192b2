/* Renames. One to another file system is timed as `mv` carries it out. */
#include "base/message.h"
#include "models/storage/file.h"
#include "models/storage/metadata.h"
#include "models/storage/mount.h"

struct moved_file {
    struct storage_file *from, *to;
};

struct move {
    struct place client;
    GArray *files; /* of struct moved_file */
    unsigned current;
    struct range piece;
    struct callback done;
};

static callback_function start_file, read_piece;

/* The names change at once, as they have on the host. The open files keep the data. */
static void add_file(struct move *move, const char *path, const char *new_path, int64_t size,
                     struct join *opened)
{
    struct moved_file file;
    file.from =
        storage_open(move->client, path, &(struct storage_open){.size = size}, join_branch(opened));
    storage_unlink(move->client, path, join_branch(opened));
    file_remove(mount_resolve(move->client.host, new_path), new_path);
    file.to = storage_open(move->client, new_path, &(struct storage_open){.create = true},
                           join_branch(opened));
    file_set_size(file.to->name, storage_size(file.from));
    g_array_append_val(move->files, file);
}

void storage_rename(struct place client, const char *path, const char *new_path, int64_t size,
                    struct callback done)
{
    struct volume *from = mount_resolve(client.host, path),
                  *to = mount_resolve(client.host, new_path);
    if (from == to) {
        file_rename(from, path, new_path);
        metadata_call(from, client,
                      (struct metadata_call){METADATA_RENAME, path, .new_path = new_path}, done);
        return;
    }
    message_warn_once("a rename from %s to %s is timed as a copy, as mv makes it; on the real "
                      "machine, rename() fails with EXDEV",
                      from->filesystem->mount, to->filesystem->mount);
    struct move *move = g_new(struct move, 1);
    *move =
        (struct move){client, g_array_new(FALSE, FALSE, sizeof(struct moved_file)), .done = done};
    struct join *opened = join_open(CALLBACK(start_file, move));
    g_autoptr(GPtrArray) known = size == 0 ? file_paths_at(from, path) : g_ptr_array_new();
    for (unsigned i = 0; i < known->len; i++) {
        const char *each = known->pdata[i];
        g_autofree char *renamed = g_strconcat(new_path, each + strlen(path), NULL);
        add_file(move, each, renamed, 0, opened);
    }
    if (size > 0) {
        add_file(move, path, new_path, size, opened);
    } else if (known->len == 0) {
        file_remove(to, new_path);
        storage_unlink(client, path, join_branch(opened));
        storage_mkdir(client, new_path, join_branch(opened));
    }
    join_close(opened);
}

static void start_file(void *arg)
{
    struct move *move = arg;
    move->piece = (struct range){0, 0};
    if (move->current < move->files->len) {
        read_piece(move);
        return;
    }
    struct callback done = move->done;
    g_array_unref(move->files);
    g_free(move);
    callback_run(done);
}

static struct moved_file current_file(const struct move *move)
{
    return g_array_index(move->files, struct moved_file, move->current);
}

static void write_piece(void *arg)
{
    struct move *move = arg;
    struct storage_file *to = current_file(move).to;
    if (!storage_access(to, move->client, STORAGE_WRITE, move->piece, STORAGE_UNLISTED,
                        CALLBACK(read_piece, move)))
        message_fatal("%s has no room for %s, which is renamed onto it; raise its "
                      "fs.target_capacity",
                      to->volume->filesystem->mount, to->name->path);
}

static void close_file(struct move *move)
{
    struct join *closed = join_open(CALLBACK(start_file, move));
    storage_close(current_file(move).from, move->client, join_branch(closed));
    storage_close(current_file(move).to, move->client, join_branch(closed));
    move->current++;
    join_close(closed);
}

static void read_piece(void *arg)
{
    struct move *move = arg;
    struct moved_file file = current_file(move);
    int64_t most =
        MAX(file.from->volume->settings->fs_rpc_size, file.to->volume->settings->fs_rpc_size);
    int64_t begin = move->piece.end;
    move->piece = (struct range){begin, begin + MIN(most, storage_size(file.from) - begin)};
    if (range_is_empty(move->piece))
        close_file(move);
    else
        storage_access(file.from, move->client, STORAGE_READ, move->piece, STORAGE_UNLISTED,
                       CALLBACK(write_piece, move));
}
