/* Lustre's group lock, which its holders share on every object of a file. */
#include "models/storage/allocator.h"
#include "models/storage/cache.h"
#include "models/storage/extent_lock.h"
#include "models/storage/sync.h"
#include "models/storage/writeback.h"

struct group_request {
    struct stream *stream;
    struct callback granted;
};

struct group_release {
    struct file_view *view;
    struct callback done;
};

static void grant(void *arg)
{
    g_autofree struct group_request *request = arg;
    const struct channel *channel = request->stream->channel;
    volume_send(channel->device->place, channel->client->place, 0, TRAFFIC_FILE_LOCK,
                request->granted);
}

static void arrived(void *arg)
{
    extent_locks_clear(((struct group_request *)arg)->stream, WHOLE_FILE, true,
                       CALLBACK(grant, arg));
}

void storage_group_lock(struct storage_file *file, struct place client, struct callback done)
{
    struct join *join = join_open(done);
    if (file->volume->type->locking == LOCKING_EXTENTS) {
        struct file_view *view = view_of(file, client);
        allocator_reach(file, INT64_MAX);
        view->group_members++;
        file->group_members++;
        wait_list_broadcast(&file->outside_group);
        for (int i = 0; i < layout_object_count(&file->layout); i++) {
            struct group_request *request = g_new(struct group_request, 1);
            *request = (struct group_request){stream_of(view, i), join_branch(join)};
            volume_send(view->client->place, request->stream->channel->device->place, 0,
                        TRAFFIC_FILE_LOCK, CALLBACK(arrived, request));
        }
    }
    join_close(join);
}

static void leave(void *arg)
{
    g_autofree struct group_release *release = arg;
    struct file_view *view = release->view;
    if (--view->group_members == 0)
        cache_forget(view, ALL_OBJECTS, WHOLE_FILE);
    if (--view->file->group_members == 0)
        wait_list_broadcast(&view->file->outside_group);
    callback_run(release->done);
}

void storage_group_unlock(struct storage_file *file, struct place client, struct callback done)
{
    if (file->volume->type->locking != LOCKING_EXTENTS) {
        engine_soon(done);
        return;
    }
    struct group_release *release = g_new(struct group_release, 1);
    *release = (struct group_release){view_of(file, client), done};
    sync_view(release->view, CALLBACK(leave, release));
}
