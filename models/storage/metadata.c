/* A call goes through the functions below from the last to the first. */
#include "models/storage/metadata.h"

#include "models/storage/attributes.h"
#include "models/storage/file_objects.h"

struct call {
    struct metadata_job job;
    struct metadata_client *node;
    struct storage_file *file;
    struct range listed;
    bool on_file, on_folder; /* neither, if the name is gone or the call cannot tell */
    bool has_waited, fetches;
    struct folder *folders[2]; /* that its node has locked, in that order */
    sim_time began, folder_wait;
    struct callback done;
};

struct lock_request {
    struct metadata_job job;
    struct callback served;
};

static struct pool calls = POOL_OF(struct call), lock_requests = POOL_OF(struct lock_request);

static const struct fs_type *type_of(const struct call *call)
{
    return call->job.volume->type;
}

/* Unless the targets hold the size, it comes with the other attributes. */
static struct attribute_query query_of(const struct call *call)
{
    const struct metadata_job *job = &call->job;
    bool wants_size =
        job->op == METADATA_STAT || (call->fetches && type_of(call)->objects != OBJECTS_MADE_AHEAD);
    return (struct attribute_query){job->volume, call->node, job->client.host, job->entry,
                                    call->file,  wants_size, call->listed.end};
}

static void report_contention(const struct call *call)
{
    const struct metadata_job *job = &call->job;
    if (time_to_seconds(call->folder_wait) <= metadata_job_seconds(job))
        return;
    const struct entry *folder = job->op == METADATA_LIST ? job->entry : job->entry->parent;
    folder_wait_event_emit(&(struct folder_wait_event){job->volume->filesystem->mount, folder->path,
                                                       call->folder_wait});
}

static void finish(void *arg)
{
    struct call *call = arg;
    for (int i = 0; i < 2 && call->folders[i]; i++)
        metadata_client_unlock(call->node, call->folders[i]);
    if (call->fetches) {
        struct attribute_query query = query_of(call);
        attributes_end_fetch(&query);
    }
    report_contention(call);
    struct callback done = call->done;
    pool_give(&calls, call);
    callback_run(done);
}

static bool needs_targets(const struct call *call)
{
    enum metadata_op op = call->job.op;
    if (!call->on_file || type_of(call)->objects == OBJECTS_NONE)
        return false;
    if (type_of(call)->objects == OBJECTS_MADE_AHEAD)
        return op == METADATA_STAT || op == METADATA_RESIZE;
    bool is_open = call->file && storage_is_open(call->file);
    return op == METADATA_RESIZE || op == METADATA_UNLINK || (op == METADATA_STAT && is_open);
}

static void ask_targets(struct call *call)
{
    const struct metadata_job *job = &call->job;
    file_objects_ask(job->volume, call->file, job->entry->path, job->client,
                     CALLBACK(finish, call));
}

/* A folder's name lies with its parent's entries, and the folder itself may lie elsewhere. A
 * listing reads an equal part from each stripe. */
static void ask_stripes(struct call *call, const struct metadata_server *asked)
{
    struct metadata_job job = call->job;
    const struct folder *folder = entry_as_folder(job.volume, job.entry);
    if (job.op != METADATA_LIST) {
        job.op = metadata_changes_entry(job.op) ? METADATA_CHANGE : METADATA_STAT;
        job.entry = NULL;
    }
    struct join *replies = join_open(CALLBACK(finish, call));
    for (job.stripe = 0; job.stripe < folder->stripe_count; job.stripe++) {
        job.server = folder_server(job.volume, folder, job.stripe);
        job.entries = (call->job.entries + job.stripe) / folder->stripe_count;
        if (job.server != asked)
            metadata_client_request(call->node, &job, &call->folder_wait, join_branch(replies));
    }
    join_close(replies);
}

static void replied(void *arg)
{
    struct call *call = arg;
    if (needs_targets(call))
        ask_targets(call);
    else if (call->on_folder && fs_type_places_folders(type_of(call)) &&
             call->job.op != METADATA_RENAME)
        ask_stripes(call, call->job.server);
    else
        finish(call);
}

static void ask_server(void *arg)
{
    struct call *call = arg;
    struct metadata_job *job = &call->job;
    if (call->folders[0])
        call->folder_wait = engine_now() - call->began;
    if (job->op == METADATA_LIST && fs_type_places_folders(type_of(call))) {
        ask_stripes(call, NULL);
        return;
    }
    struct metadata_job sent = *job;
    sent.server = job->server = entry_server(job->volume, job->entry);
    if (job->op == METADATA_CLOSE)
        sent.entry = NULL;
    metadata_client_request(call->node, &sent, &call->folder_wait, CALLBACK(replied, call));
}

static void lock_second_folder(void *arg)
{
    struct call *call = arg;
    if (call->folders[1])
        metadata_client_lock(call->node, call->folders[1], CALLBACK(ask_server, call));
    else
        ask_server(call);
}

/* Linux holds a folder's inode lock while it creates, removes or renames in it. All calls take two
 * in the same order. */
static void lock_folders(struct call *call)
{
    const struct metadata_job *job = &call->job;
    struct folder *one = folder_above(job->volume, job->entry);
    struct folder *other = job->new_entry ? folder_above(job->volume, job->new_entry) : one;
    call->folders[0] = one->number <= other->number ? one : other;
    call->folders[1] = one == other ? NULL : call->folders[0] == one ? other : one;
    metadata_client_lock(call->node, call->folders[0], CALLBACK(lock_second_folder, call));
}

static void begin_fetch(struct call *call)
{
    call->fetches = true;
    struct attribute_query query = query_of(call);
    attributes_begin_fetch(&query);
}

/* Ranks of a node that want the same name share one request. */
static void consult_cache(void *arg)
{
    struct call *call = arg;
    struct attribute_query query = query_of(call);
    enum attribute_answer answer = attributes_look(&query);
    if (answer == ATTRIBUTES_KNOWN) {
        /* Time must pass for a rank that polls for a file. */
        sim_time call_time = MAX(call->job.volume->settings->fs_call_time, TIME_MICROSECOND);
        engine_after(call_time, CAUSE_METADATA, CALLBACK(finish, call));
        return;
    }
    if (!call->has_waited && attributes_await(&query, CALLBACK(consult_cache, call))) {
        call->has_waited = true;
        return;
    }
    begin_fetch(call);
    if (answer == ATTRIBUTES_BUT_SIZE && needs_targets(call))
        ask_targets(call);
    else
        ask_server(call);
}

/* A node that holds a file's token needs nobody to open or close it, and knows what it changes. */
static void start(struct call *call)
{
    const struct metadata_job *job = &call->job;
    enum metadata_op op = job->op;
    bool has_tokens = type_of(call)->folders == FOLDERS_UNDER_TOKENS;
    bool is_kept = attributes_are_kept(job->volume, job->entry);
    bool only_reads = op == METADATA_LOOK_UP || op == METADATA_STAT || op == METADATA_LIST ||
                      (op == METADATA_OPEN && has_tokens);
    if (is_kept && has_tokens && metadata_changes_entry(op))
        begin_fetch(call);
    if (is_kept && only_reads)
        consult_cache(call);
    else if (op == METADATA_CLOSE && has_tokens)
        engine_after(job->volume->settings->fs_close_time, CAUSE_METADATA, CALLBACK(finish, call));
    else if (metadata_changes_folder(op) && type_of(call)->folders != FOLDERS_NONE)
        lock_folders(call);
    else
        ask_server(call);
}

static void count_change(const struct metadata_job *job, struct entry *entry)
{
    if (entry && metadata_changes_entry(job->op))
        entry->version++;
    if (entry && metadata_changes_folder(job->op))
        folder_above(job->volume, entry)->entry->version++;
}

/* The names change at once, as they have on the host. */
static void update_entries(struct call *call)
{
    const struct metadata_job *job = &call->job;
    struct entry *entry = job->entry;
    if (job->op == METADATA_CREATE && !call->file)
        folder_make(job->volume, entry);
    else if (job->op == METADATA_LIST)
        entry_as_folder(job->volume, entry);
    else if (call->file && call->file->name->exists)
        entry->kind = ENTRY_FILE;
    call->on_folder = entry->kind == ENTRY_FOLDER && !call->file;
    call->on_file = call->file || entry->kind == ENTRY_FILE || entry->kind == ENTRY_UNKNOWN;
    if (job->op == METADATA_UNLINK)
        entry->kind = ENTRY_REMOVED;
    else if (job->op == METADATA_RENAME)
        entry_rename(entry, job->new_entry);
    count_change(job, entry);
    count_change(job, job->new_entry);
}

void metadata_call(struct volume *volume, struct place client, struct metadata_call asked,
                   struct callback done)
{
    struct call *call = pool_take(&calls);
    *call = (struct call){
        .job = {.volume = volume,
                .client = client,
                .op = asked.op,
                .entry = entry_at(volume, asked.path),
                .new_entry = asked.new_path ? entry_at(volume, asked.new_path) : NULL,
                .new_file = asked.op == METADATA_CREATE ? asked.file : NULL,
                .entries = range_length(asked.entries)},
        .node = metadata_client_of(volume, client.host),
        .file = asked.file,
        .listed = asked.entries,
        .began = engine_now(),
        .done = done,
    };
    update_entries(call);
    if (call->on_file && (asked.op == METADATA_CREATE || asked.op == METADATA_UNLINK))
        call->job.objects = file_objects_count(volume, asked.file, asked.path);
    start(call);
}

void metadata_note_change(struct volume *volume, const char *path)
{
    entry_at(volume, path)->version++;
}

struct metadata_server *metadata_server_of(struct volume *volume, const char *path)
{
    return entry_server(volume, entry_at(volume, path));
}

static void lock_served(void *arg)
{
    struct callback served = ((struct lock_request *)arg)->served;
    pool_give(&lock_requests, arg);
    callback_run(served);
}

void metadata_send_lock(struct volume *volume, struct metadata_server *server, struct place client,
                        const char *path, struct callback served_there)
{
    struct lock_request *request = pool_take(&lock_requests);
    *request = (struct lock_request){
        {volume, server, client, METADATA_LOCK, .entry = entry_at(volume, path)}, served_there};
    metadata_job_send(&request->job, CALLBACK(lock_served, request));
}
