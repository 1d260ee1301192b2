/* The calls that move no data of their own. */
#include "models/storage/cache.h"
#include "models/storage/layout_lock.h"
#include "models/storage/metadata.h"
#include "models/storage/mount.h"
#include "models/storage/writeback.h"

struct closing {
    struct storage_file *file;
    struct place client;
    struct callback done;
};

static struct pool closings = POOL_OF(struct closing);

static void call_on_file(struct storage_file *file, struct place client, enum metadata_op op,
                         struct callback done)
{
    metadata_call(file->volume, client, (struct metadata_call){op, file->name->path, .file = file},
                  done);
}

static void call_on_path(const char *path, struct place client, enum metadata_op op,
                         struct callback done)
{
    struct volume *volume = mount_resolve(client.host, path);
    metadata_call(volume, client, (struct metadata_call){op, path, .file = file_find(volume, path)},
                  done);
}

struct storage_file *storage_open(struct place client, const char *path,
                                  const struct storage_open *how, struct callback done)
{
    struct volume *volume = how->beside ? how->beside->volume : mount_resolve(client.host, path);
    struct storage_file *file = file_get(volume, path, how);
    file->name->opens++;
    if (how->whole)
        file_add_part(how->whole->name, file);
    layout_lock_open(file, client);
    if (volume->type->close_to_open)
        cache_revalidate(view_of(file, client));
    call_on_file(file, client, how->create ? METADATA_CREATE : METADATA_OPEN, done);
    return file;
}

static void send_close(void *arg)
{
    struct closing *closing = arg;
    call_on_file(closing->file, closing->client, METADATA_CLOSE, closing->done);
    pool_give(&closings, closing);
}

void storage_close(struct storage_file *file, struct place client, struct callback done)
{
    struct file_view *view = view_of(file, client);
    cache_end_reading(view, client.rank);
    if (--file->name->opens == 0 && !file->name->exists)
        file_release(file->name);
    struct closing *closing = pool_take(&closings);
    *closing = (struct closing){file, client, done};
    if (file->volume->type->close_to_open) {
        writeback_flush(view, ALL_OBJECTS, CALLBACK(send_close, closing));
    } else {
        send_close(closing);
        writeback_flush(view, ALL_OBJECTS, NO_CALLBACK);
    }
}

const struct storage_layout *storage_layout(const struct storage_file *file)
{
    return &file->layout;
}

int storage_most_stripes(const struct storage_file *file)
{
    return file->volume->type->striping == STRIPING_PER_FILE ? file->volume->target_count : 0;
}

bool storage_takes_stripe_size(const struct storage_file *file, int64_t size)
{
    return filesystem_takes_stripe_size(file->volume->filesystem, size);
}

int64_t storage_size(const struct storage_file *file)
{
    return file->name->size;
}

struct storage_file *storage_find(struct place client, const char *path)
{
    return file_find(mount_resolve(client.host, path), path);
}

bool storage_is_open(const struct storage_file *file)
{
    return file->name->opens > 0;
}

bool storage_is_node_local(const struct storage_file *file)
{
    return file->volume->type->per_node;
}

void storage_set_size(struct storage_file *file, int64_t size)
{
    file_set_size(file->name, size);
    metadata_note_change(file->volume, file->name->path);
}

void storage_resize(struct storage_file *file, struct place client, int64_t size,
                    struct callback done)
{
    file_set_size(file->name, size);
    call_on_file(file, client, METADATA_RESIZE, done);
}

void storage_stat(struct place client, const char *path, struct callback done)
{
    call_on_path(path, client, METADATA_STAT, done);
}

void storage_look_up(struct place client, const char *path, struct callback done)
{
    call_on_path(path, client, METADATA_LOOK_UP, done);
}

void storage_change(struct place client, const char *path, struct callback done)
{
    call_on_path(path, client, METADATA_CHANGE, done);
}

void storage_ask_lock(struct place client, const char *path, struct callback done)
{
    call_on_path(path, client, METADATA_ASK, done);
}

void storage_list(struct place client, const char *path, struct range entries, struct callback done)
{
    metadata_call(mount_resolve(client.host, path), client,
                  (struct metadata_call){METADATA_LIST, path, .entries = entries}, done);
}

void storage_mkdir(struct place client, const char *path, struct callback done)
{
    metadata_call(mount_resolve(client.host, path), client,
                  (struct metadata_call){METADATA_CREATE, .path = path}, done);
}

void storage_unlink(struct place client, const char *path, struct callback done)
{
    call_on_path(path, client, METADATA_UNLINK, done);
    file_remove(mount_resolve(client.host, path), path);
}
