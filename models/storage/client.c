#include "models/storage/client.h"

static struct client *first_client, **last_link = &first_client;
static GHashTable *views_by_host;

struct client *clients_first(void)
{
    return first_client;
}

static struct client *client_of(struct volume *volume, struct place place)
{
    struct client *client = g_hash_table_lookup(volume->clients, GINT_TO_POINTER(place.host));
    if (client)
        return client;
    client = g_new(struct client, 1);
    *client = (struct client){
        .volume = volume,
        .place = {place.host, place.core, -1},
        .channels = g_new0(struct channel *, (size_t)volume->device_count),
        .dirty.limit = volume->settings->fs_client_dirty_limit,
        .cache.limit = volume->settings->fs_read_cache,
    };
    g_hash_table_insert(volume->clients, GINT_TO_POINTER(place.host), client);
    *last_link = client;
    last_link = &client->next;
    return client;
}

static struct channel *channel_of(struct client *client, struct device *device)
{
    struct channel **channel = &client->channels[device - client->volume->targets];
    if (!*channel) {
        *channel = g_new(struct channel, 1);
        **channel = (struct channel){.client = client,
                                     .device = device,
                                     .dirty.limit = client->volume->settings->fs_dirty_limit};
    }
    return *channel;
}

static void index_view(struct file_view *view)
{
    g_hash_table_insert(view->file->views, GINT_TO_POINTER(view->client->place.host), view);
}

const GSList *views_of_host(int host)
{
    if (!views_by_host)
        views_by_host = g_hash_table_new(NULL, NULL);
    return g_hash_table_lookup(views_by_host, GINT_TO_POINTER(host));
}

struct file_view *view_of(struct storage_file *file, struct place client)
{
    if (file->view && file->view->client->place.host == client.host)
        return file->view;
    if (file->view && !file->views) {
        file->views = g_hash_table_new(NULL, NULL);
        index_view(file->view);
    }
    struct file_view *view =
        file->views ? g_hash_table_lookup(file->views, GINT_TO_POINTER(client.host)) : NULL;
    if (view)
        return view;
    view = g_new(struct file_view, 1);
    *view = (struct file_view){
        .file = file,
        .next = file->view,
        .client = client_of(file->volume, client),
        .streams = g_new0(struct stream *, (size_t)layout_object_count(&file->layout)),
    };
    file->view = view;
    GSList *of_host = g_slist_prepend((GSList *)views_of_host(client.host), view);
    g_hash_table_insert(views_by_host, GINT_TO_POINTER(client.host), of_host);
    if (file->views)
        index_view(view);
    return view;
}

struct stream *stream_of(struct file_view *view, int object)
{
    if (!view->streams[object]) {
        struct stream *stream = g_new(struct stream, 1);
        *stream = (struct stream){
            .view = view,
            .object = object,
            .channel = channel_of(view->client, view->file->objects[object].device),
            .in_channel.data = stream,
            .in_client.data = stream,
        };
        view->streams[object] = stream;
    }
    return view->streams[object];
}

sim_time client_copy_end(struct file_view *view, enum storage_op op, bool direct, int64_t bytes)
{
    struct client *client = view->client;
    const struct settings *settings = client->volume->settings;
    book_turn(&client->copy_free_at, time_for_bytes(bytes, settings->fs_client_bandwidth));
    sim_time end = MAX(client->copy_free_at,
                       engine_now() + time_for_bytes(bytes, settings->fs_process_bandwidth));
    if (direct)
        return end;
    double bandwidth =
        op == STORAGE_WRITE ? settings->fs_file_bandwidth : settings->fs_file_read_bandwidth;
    book_turn(&view->copy_free_at, time_for_bytes(bytes, bandwidth));
    return MAX(end, view->copy_free_at);
}
