#include "models/storage/sync.h"

#include "models/storage/writeback.h"

/* Of one object: its data, and then a request that its server commit. */
struct sync {
    struct stream *stream;
    uint64_t writes;
    struct callback done;
};

static struct pool syncs = POOL_OF(struct sync);

static callback_function flushed, arrived, committed, replied;

static bool has_to_commit(const struct settings *settings)
{
    return settings->fs_commit_time > 0 || settings->fs_target_dirty_limit > 0;
}

void sync_view(struct file_view *view, struct callback done)
{
    struct join *join = join_open(done);
    for (int i = 0; i < layout_object_count(&view->file->layout); i++) {
        struct stream *stream = view->streams[i];
        if (!stream || stream->writes_committed == stream->writes)
            continue;
        struct sync *sync = pool_take(&syncs);
        *sync = (struct sync){stream, stream->writes, join_branch(join)};
        writeback_flush(
            view, i,
            CALLBACK(has_to_commit(view->file->volume->settings) ? flushed : replied, sync));
    }
    join_close(join);
}

static void flushed(void *arg)
{
    const struct channel *channel = ((struct sync *)arg)->stream->channel;
    volume_send(channel->client->place, channel->device->place, 0, TRAFFIC_STORAGE,
                CALLBACK(arrived, arg));
}

static void arrived(void *arg)
{
    server_commit(stream_object(((struct sync *)arg)->stream), CAUSE_STORAGE,
                  CALLBACK(committed, arg));
}

static void committed(void *arg)
{
    const struct channel *channel = ((struct sync *)arg)->stream->channel;
    volume_send(channel->device->place, channel->client->place, 0, TRAFFIC_STORAGE,
                CALLBACK(replied, arg));
}

static void replied(void *arg)
{
    struct sync sync = *(struct sync *)arg;
    pool_give(&syncs, arg);
    sync.stream->writes_committed = MAX(sync.stream->writes_committed, sync.writes);
    callback_run(sync.done);
}

void storage_sync(struct storage_file *file, struct place client, struct callback done)
{
    sync_view(view_of(file, client), done);
}

void storage_sync_node(struct place client, struct callback done)
{
    struct join *join = join_open(done);
    for (const GSList *each = views_of_host(client.host); each; each = each->next)
        sync_view(each->data, join_branch(join));
    join_close(join);
}
