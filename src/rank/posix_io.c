#include "rank/posix_io.h"

#include "base/message.h"
#include "models/storage/storage.h"
#include "rank/loop.h"

struct open_file {
    int64_t key;
    struct storage_file *file;
    const char *path; /* as it was opened */
    unsigned flags;
};

static GHashTable *open_files; /* a set of struct open_file, by key */

static int64_t key_of(const struct posix_call *call)
{
    return (int64_t)call->file * ranks_count() + rank_current->place.rank;
}

static struct open_file *open_file_of(const struct posix_call *call)
{
    int64_t key = key_of(call);
    struct open_file *open = open_files ? g_hash_table_lookup(open_files, &key) : NULL;
    if (!open)
        message_fatal("rank %d makes a POSIX call on its file %d, which is not open",
                      rank_current->place.rank, call->file);
    return open;
}

bool posix_io_fits(const struct posix_call *call)
{
    struct range range = {call->offset, call->offset + call->bytes};
    return storage_fits(open_file_of(call)->file, range);
}

static void start_open(const struct posix_call *call, struct rank_wait *wait)
{
    if (!open_files)
        open_files = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct place place = rank_current->place;
    struct storage_open how = {.create = call->flags & POSIX_CREATED, .size = call->bytes};
    struct open_file *open = g_new(struct open_file, 1);
    *open = (struct open_file){key_of(call),
                               storage_open(place, call->path, &how, rank_wait_callback(wait)),
                               g_intern_string(call->path), call->flags};
    g_hash_table_add(open_files, open);
    if (call->flags & POSIX_TRUNCATED && storage_size(open->file) > 0)
        storage_resize(open->file, place, 0, rank_wait_callback(wait));
}

static void start_access(const struct posix_call *call, struct callback done)
{
    const struct open_file *open = open_file_of(call);
    bool write = call->op == POSIX_WRITE;
    bool direct = open->flags & (write ? POSIX_DIRECT | POSIX_SYNCHRONOUS : POSIX_DIRECT);
    struct range range = {call->offset, call->offset + call->bytes};
    if (!(direct ? storage_access_direct : storage_access)(
            open->file, rank_current->place, write ? STORAGE_WRITE : STORAGE_READ, range, done))
        message_fatal("rank %d: the modelled file system has no room left for %s; raise "
                      "fs.target_capacity",
                      rank_current->place.rank, open->path);
}

static void start(const struct posix_call *call, struct callback done)
{
    struct place place = rank_current->place;
    switch (call->op) {
    case POSIX_CLOSE:
        storage_close(open_file_of(call)->file, place, done);
        g_hash_table_remove(open_files, open_file_of(call));
        break;
    case POSIX_SYNC:
        storage_sync(open_file_of(call)->file, place, done);
        break;
    case POSIX_TRUNCATE:
        storage_resize(open_file_of(call)->file, place, call->bytes, done);
        break;
    case POSIX_STAT:
        storage_stat(place, call->path, done);
        break;
    case POSIX_UNLINK:
        storage_unlink(place, call->path, done);
        break;
    case POSIX_RENAME:
        storage_rename(place, call->path, call->new_path, call->bytes, done);
        break;
    case POSIX_MKDIR:
        storage_mkdir(place, call->path, done);
        break;
    default:
        start_access(call, done);
    }
}

void posix_io_perform(const struct posix_call *call, site_id site)
{
    rank_reach_call(site);
    loop_end();
    sim_time began = engine_now();
    struct rank_wait wait = rank_wait_begin();
    if (call->op == POSIX_OPEN)
        start_open(call, &wait);
    else
        start(call, rank_wait_callback(&wait));
    rank_wait_end(&wait);
    posix_event_emit(
        &(struct posix_event){rank_current->place.rank, call, site, began, engine_now()});
}
