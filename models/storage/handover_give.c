/* Writes down the state of the file systems. Caches and locks go from the oldest to the newest. */
#include "models/storage/drain.h"
#include "models/storage/handover.h"
#include "models/storage/layout_plan.h"
#include "models/storage/lock_manager.h"
#include "models/storage/rpc.h"
#include "models/storage/sharing.h"
#include "models/storage/writeback.h"

struct giver {
    GByteArray *bytes;
    bool is_ending;      /* so what is under way is handed over too */
    GHashTable *plans;   /* to their numbers, plus 1 */
    GPtrArray *files;    /* by number */
    GHashTable *objects; /* of those files, each to a note that names it */
};

static void put(struct giver *giver, struct note note)
{
    g_byte_array_append(giver->bytes, (const void *)&note, sizeof note);
}

static void put_with_path(struct giver *giver, struct note note, const char *path)
{
    put(giver, note);
    g_byte_array_append(giver->bytes, (const void *)path, (unsigned)strlen(path) + 1);
}

/* Nothing is said of an object whose file is not handed over. */
static bool put_about(struct giver *giver, const struct file_object *object, struct note note)
{
    const struct note *named = g_hash_table_lookup(giver->objects, object);
    if (!named)
        return false;
    note.file = named->file;
    note.object = named->object;
    put(giver, note);
    return true;
}

static void put_about_stream(struct giver *giver, const struct stream *stream, struct note note)
{
    note.host = stream->view->client->place.host;
    put_about(giver, stream_object(stream), note);
}

static struct volume_id id_of(const struct volume *volume)
{
    return (struct volume_id){volume->filesystem->number, volume->host};
}

static int number_of_target(const struct device *device)
{
    return (int)(device - device->volume->targets);
}

static int put_plan(struct giver *giver, const struct layout_plan *plan)
{
    if (!g_hash_table_contains(giver->plans, plan)) {
        put(giver, (struct note){.kind = NOTE_PLAN});
        layout_plan_save(plan, giver->bytes);
        g_hash_table_insert(giver->plans, (void *)plan,
                            GUINT_TO_POINTER(g_hash_table_size(giver->plans) + 1));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(giver->plans, plan)) - 1;
}

static struct note describe_object(const struct file_object *object)
{
    sim_time written_at = object->written_at ? object->written_at + storage_sharing.origin : 0;
    return (struct note){
        NOTE_OBJECT, .target = number_of_target(object->device),
        .of_object = {object->allocated, object->stored, residence_behind_end(object), written_at}};
}

static void put_file(struct giver *giver, struct storage_file *file)
{
    struct note note = {NOTE_FILE,
                        .of_file = {put_plan(giver, file->plan), file->name->size, file->made_end}};
    put_with_path(giver, note, file->name->path);
    for (int i = 0; i < layout_object_count(&file->layout); i++) {
        struct note named = {.file = (int)giver->files->len, .object = i};
        g_hash_table_insert(giver->objects, &file->objects[i], g_memdup2(&named, sizeof named));
        put_about(giver, &file->objects[i], describe_object(&file->objects[i]));
    }
    g_ptr_array_add(giver->files, file);
}

/* The lender knows the rest as it is. */
static void put_files(struct giver *giver, struct volume *volume)
{
    for (const GSList *each = volume->borrowed; giver->is_ending && each; each = each->next)
        if (!file_find(volume, each->data))
            put_with_path(giver, (struct note){.kind = NOTE_GONE}, each->data);
    for (GTreeNode *node = g_tree_node_first(volume->names); node; node = g_tree_node_next(node)) {
        const struct file_name *name = g_tree_node_value(node);
        if (name->exists && !(giver->is_ending && name->is_as_borrowed))
            put_file(giver, name->first);
    }
}

static void put_run(struct giver *giver, const struct stream *stream, const struct run *run,
                    bool is_sent)
{
    struct range range = {run->range.begin, run->range.begin + run->bytes};
    put_about_stream(giver, stream, (struct note){NOTE_DIRTY, .range = range, .is_sent = is_sent});
}

static void put_undrained(struct giver *giver, const struct device *device, struct undrained part)
{
    struct note note = {NOTE_UNDRAINED, -1, .target = number_of_target(device),
                        .range = {part.lowest, part.lowest + part.bytes},
                        .volume = id_of(device->volume)};
    if (!put_about(giver, part.object, note) && giver->is_ending)
        put(giver, note);
}

static bool is_booked(const struct rpc *rpc)
{
    return rpc && (rpc->stage == RPC_ADOPTED || rpc->request.confirmed_at > 0);
}

static void put_awaited(struct giver *giver, const struct rpc *rpc)
{
    const struct server_request *request = &rpc->request;
    struct booked_request booked = {request->io.op, request->io.bytes,
                                    request->written_at + storage_sharing.origin,
                                    request->confirmed_at + storage_sharing.origin};
    put_about_stream(giver, rpc->stream,
                     (struct note){NOTE_AWAITED, .range = {request->io.begin, request->io.end},
                                   .request = booked});
}

static void put_booked_write(struct giver *giver, const struct rpc *rpc)
{
    const struct server_request *request = &rpc->request;
    put_awaited(giver, rpc);
    for (const struct run *run = request->runs; run; run = run->next)
        put_about(giver, request->object, (struct note){NOTE_KEPT, .range = run->range});
    if (giver->is_ending && rpc->stage == RPC_ARRIVED && request->confirmed_at > engine_now() &&
        request->object->residence)
        put_undrained(giver, request->object->device,
                      (struct undrained){request->object, request->io.begin, request->io.bytes});
}

static void put_stream(struct giver *giver, const struct stream *stream)
{
    put_about_stream(
        giver, stream,
        (struct note){NOTE_STREAM, .of_stream = {stream->known_size,
                                                 stream->writes != stream->writes_committed}});
    for (const GList *link = stream->sent.head; link; link = link->next)
        if (is_booked(link->data))
            put_booked_write(giver, link->data);
    for (const struct segment *segment = range_map_first_ending_after(&stream->cached, 0); segment;
         segment = range_map_first_ending_after(&stream->cached, segment->range.end))
        if (is_booked(segment->fetching))
            put_awaited(giver, segment->fetching);
}

/* A lender goes on with the requests that have reached their servers. */
static void put_dirty(struct giver *giver, const struct stream *stream)
{
    for (const GList *link = stream->sent.head; link; link = link->next) {
        const struct rpc *rpc = link->data;
        bool is_given = !is_booked(rpc) && (rpc->stage == RPC_SET_OUT || giver->is_ending);
        for (const struct run *run = rpc->request.runs; is_given && run; run = run->next)
            put_run(giver, stream, run, true);
    }
    for (const struct run *run = range_map_first_ending_after(&stream->unsent, 0); run;
         run = range_map_first_ending_after(&stream->unsent, run->range.end))
        put_run(giver, stream, run, false);
}

static void for_each_stream(struct giver *giver,
                            void (*put_one)(struct giver *giver, const struct stream *stream))
{
    for (unsigned number = 0; number < giver->files->len; number++) {
        const struct storage_file *file = giver->files->pdata[number];
        for (const struct file_view *view = file->view; view; view = view->next)
            for (int i = 0; i < layout_object_count(&file->layout); i++)
                if (view->streams[i])
                    put_one(giver, view->streams[i]);
    }
}

static void put_device(struct giver *giver, const struct device *device)
{
    for (const GList *link = device->cache.segments.head; link; link = link->next) {
        const struct segment *segment = link->data;
        put_about(giver, (void *)((char *)segment->map - offsetof(struct file_object, kept)),
                  (struct note){NOTE_KEPT, .range = segment->range});
    }
    g_autoptr(GArray) blocks = residence_blocks(device);
    for (unsigned i = 0; i < blocks->len; i++) {
        struct resident_block block = g_array_index(blocks, struct resident_block, i);
        put_about(giver, block.object, (struct note){NOTE_RESIDENT, .block = block});
    }
    g_autoptr(GArray) undrained = drain_undrained(device);
    for (unsigned i = 0; i < undrained->len; i++)
        put_undrained(giver, device, g_array_index(undrained, struct undrained, i));
    for (const GList *link = device->booked.head; giver->is_ending && link; link = link->next) {
        struct booked_write write = *(struct booked_write *)link->data;
        if (write.end <= engine_now())
            continue;
        write.start += storage_sharing.origin;
        write.end += storage_sharing.origin;
        put(giver, (struct note){NOTE_BOOKED, .target = number_of_target(device), .booked = write});
    }
}

static bool is_stale(const struct file_view *view)
{
    return view->file->volume->type->close_to_open &&
           view->writes_seen != view->file->writes_started;
}

static void put_client(struct giver *giver, const struct client *client)
{
    for (const GList *link = client->locks.tail; link; link = link->prev) {
        const struct extent_lock *lock = link->data;
        if (!lock->leaving)
            put_about_stream(giver, lock->owner->stream,
                             (struct note){NOTE_LOCK, .range = lock->range,
                                           .of_lock = {lock->last_use, lock->write}});
    }
    for (const GList *link = client->cache.segments.head; link; link = link->next) {
        const struct segment *segment = link->data;
        const struct stream *stream =
            (void *)((char *)segment->map - offsetof(struct stream, cached));
        if (!is_stale(stream->view))
            put_about_stream(giver, stream, (struct note){NOTE_CACHED, .range = segment->range});
    }
}

static void put_volume(struct giver *giver, struct volume *volume)
{
    put(giver, (struct note){NOTE_VOLUME, .volume = id_of(volume)});
    put_files(giver, volume);
    for (int i = 0; i < volume->device_count; i++)
        put_device(giver, &volume->targets[i]);
}

static void put_link_to_whole(struct giver *giver, int number)
{
    const struct file_name *whole =
        ((struct storage_file *)giver->files->pdata[number])->name->whole;
    if (whole)
        put(giver, (struct note){NOTE_PART, number, .volume = id_of(whole->first->volume)});
}

static void drop_unwritten(struct storage_file *file)
{
    for (int i = 0; i < layout_object_count(&file->layout); i++) {
        drain_truncate(&file->objects[i], 0);
        for (struct file_view *view = file->view; view; view = view->next)
            writeback_give_up(view->streams[i]);
    }
}

static GByteArray *hand_over(bool is_ending)
{
    g_autoptr(GHashTable) plans = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) objects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    struct giver giver = {g_byte_array_new(), is_ending, plans, files, objects};
    for (struct volume *volume = volumes_first(); volume; volume = volume->next)
        put_volume(&giver, volume);
    for_each_stream(&giver, put_stream);
    for_each_stream(&giver, put_dirty);
    for (const struct client *client = clients_first(); client; client = client->next)
        put_client(&giver, client);
    for (unsigned i = 0; i < files->len; i++)
        put_link_to_whole(&giver, (int)i);
    for (unsigned i = 0; !is_ending && i < files->len; i++)
        drop_unwritten(files->pdata[i]);
    return giver.bytes;
}

GByteArray *storage_lend(void)
{
    return hand_over(false);
}

GByteArray *storage_give_back(void)
{
    return hand_over(true);
}
