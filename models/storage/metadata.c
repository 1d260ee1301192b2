#include "models/storage/metadata.h"

struct metadata_request {
    struct volume *volume;
    struct metadata_server *server;
    struct place client;
    enum metadata_op op;
    bool reply;
    struct callback done;
};

static struct pool requests = POOL_OF(struct metadata_request);

struct metadata_server *metadata_server_of(struct volume *volume, const char *path)
{
    return &volume->metadata_servers[g_str_hash(path) % (unsigned)volume->metadata_server_count];
}

static sim_time cost_of(const struct settings *settings, enum metadata_op op)
{
    switch (op) {
    case METADATA_CREATE:
        return settings->fs_create_time;
    case METADATA_OPEN:
        return settings->fs_open_time;
    case METADATA_CLOSE:
        return settings->fs_close_time;
    case METADATA_UNLINK:
    case METADATA_RENAME:
        return settings->fs_unlink_time;
    case METADATA_LOCK:
        return settings->fs_lock_time;
    default:
        return settings->fs_stat_time;
    }
}

static enum traffic traffic_of(enum metadata_op op)
{
    return op == METADATA_LOCK ? TRAFFIC_FILE_LOCK : TRAFFIC_METADATA;
}

static void served(void *arg)
{
    struct metadata_request request = *(struct metadata_request *)arg;
    pool_give(&requests, arg);
    if (request.reply)
        volume_send(request.server->place, request.client, 0, traffic_of(request.op), request.done);
    else
        callback_run(request.done);
}

static void arrived(void *arg)
{
    struct metadata_request *request = arg;
    struct volume *volume = request->volume;
    struct metadata_server *server = request->server;
    sim_time service =
        volume_service_time(volume, time_to_seconds(cost_of(volume->settings, request->op)),
                            1 - volume->settings->fs_background_load);
    sim_time start = book_turn(&server->free_at, service);
    metadata_use_event_emit(&(struct metadata_use_event){
        volume->filesystem->mount, server->place.host, request->client.rank, request->op,
        engine_now(), start, server->free_at});
    engine_at(server->free_at, request->op == METADATA_LOCK ? CAUSE_FILE_LOCK : CAUSE_METADATA,
              CALLBACK(served, request));
}

static void start(struct metadata_request content)
{
    struct metadata_request *request = pool_take(&requests);
    *request = content;
    volume_send(content.client, content.server->place, 0, traffic_of(content.op),
                CALLBACK(arrived, request));
}

void metadata_send(struct volume *volume, struct metadata_server *server, struct place client,
                   enum metadata_op op, struct callback served_there)
{
    start((struct metadata_request){volume, server, client, op, false, served_there});
}

void metadata_call(struct volume *volume, struct place client, const char *path,
                   enum metadata_op op, struct callback done)
{
    start((struct metadata_request){volume, metadata_server_of(volume, path), client, op, true,
                                    done});
}
