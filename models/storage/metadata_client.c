#include "models/storage/metadata_client.h"

struct connection {
    struct slots requests, changes;
    struct slots closes; /* one may always pass, so that others cannot keep a file open */
};

struct request {
    struct metadata_job job;
    struct connection *connection;
    struct slots *share; /* `changes` or `closes`, if it needs one */
    sim_time *folder_wait;
    struct callback done;
};

static struct pool requests = POOL_OF(struct request), folder_locks = POOL_OF(struct slots);

struct metadata_client *metadata_client_of(struct volume *volume, int host)
{
    if (!volume->metadata_clients)
        volume->metadata_clients = g_hash_table_new(NULL, NULL);
    struct metadata_client *node =
        g_hash_table_lookup(volume->metadata_clients, GINT_TO_POINTER(host));
    if (!node) {
        node = g_new(struct metadata_client, 1);
        *node = (struct metadata_client){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                                         g_hash_table_new(NULL, NULL), G_QUEUE_INIT};
        g_hash_table_insert(volume->metadata_clients, GINT_TO_POINTER(host), node);
    }
    return node;
}

void metadata_client_lock(struct metadata_client *node, struct folder *folder,
                          struct callback locked)
{
    struct slots *lock = g_hash_table_lookup(node->folder_locks, folder);
    if (!lock) {
        lock = pool_take(&folder_locks);
        *lock = (struct slots){0};
        g_hash_table_insert(node->folder_locks, folder, lock);
    }
    slots_take(lock, 1, CAUSE_METADATA, locked);
}

void metadata_client_unlock(struct metadata_client *node, struct folder *folder)
{
    struct slots *lock = g_hash_table_lookup(node->folder_locks, folder);
    slots_give(lock);
    if (lock->taken == 0) {
        g_hash_table_remove(node->folder_locks, folder);
        pool_give(&folder_locks, lock);
    }
}

static bool client_works(const struct metadata_job *job)
{
    return job->volume->type->folders == FOLDERS_UNDER_TOKENS;
}

static void finish(void *arg)
{
    struct request *request = arg;
    struct callback done = request->done;
    slots_give(&request->connection->requests);
    if (request->share)
        slots_give(request->share);
    *request->folder_wait += request->job.folder_wait;
    pool_give(&requests, request);
    callback_run(done);
}

static void replied(void *arg)
{
    const struct metadata_job *job = &((struct request *)arg)->job;
    if (client_works(job))
        engine_after(volume_service_time(job->volume, metadata_job_seconds(job), 1), CAUSE_METADATA,
                     CALLBACK(finish, arg));
    else
        finish(arg);
}

static void reply(void *arg)
{
    const struct metadata_job *job = &((struct request *)arg)->job;
    volume_send(job->server->place, job->client, 0, TRAFFIC_METADATA, CALLBACK(replied, arg));
}

static void send_request(void *arg)
{
    struct request *request = arg;
    metadata_job_send(&request->job, CALLBACK(reply, request));
}

static void has_share(void *arg)
{
    struct request *request = arg;
    slots_take(&request->connection->requests, request->job.volume->settings->fs_metadata_in_flight,
               CAUSE_METADATA, CALLBACK(send_request, request));
}

/* Where the node does the work itself, its limits hold for all servers together. */
static struct connection *connection_for(struct metadata_client *node,
                                         const struct metadata_job *job)
{
    void *key = client_works(job) ? NULL : job->server;
    struct connection *connection = g_hash_table_lookup(node->connections, key);
    if (!connection) {
        connection = g_new0(struct connection, 1);
        g_hash_table_insert(node->connections, key, connection);
    }
    return connection;
}

/* A server keeps track of who has a file open, so opens and closes change something there. */
static struct slots *share_for(struct connection *connection, const struct metadata_job *job)
{
    if (job->op == METADATA_CLOSE && connection->closes.taken == 0)
        return &connection->closes;
    bool tracked = !client_works(job) && (job->op == METADATA_OPEN || job->op == METADATA_CLOSE);
    return tracked || metadata_changes_entry(job->op) ? &connection->changes : NULL;
}

void metadata_client_request(struct metadata_client *node, const struct metadata_job *job,
                             sim_time *folder_wait, struct callback done)
{
    struct connection *connection = connection_for(node, job);
    struct request *request = pool_take(&requests);
    *request = (struct request){*job, connection, share_for(connection, job), folder_wait, done};
    if (request->share)
        slots_take(request->share, job->volume->settings->fs_changes_in_flight, CAUSE_METADATA,
                   CALLBACK(has_share, request));
    else
        has_share(request);
}
