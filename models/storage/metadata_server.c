#include "models/storage/metadata_server.h"

#include "models/storage/file_objects.h"
#include "models/storage/folder_token.h"
#include "models/storage/sharing.h"

static sim_time time_of(const struct settings *settings, enum metadata_op op)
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

double metadata_job_seconds(const struct metadata_job *job)
{
    const struct settings *settings = job->volume->settings;
    return time_to_seconds(time_of(settings, job->op)) +
           MAX(job->objects - 1, 0) * time_to_seconds(settings->fs_object_time) +
           (double)job->entries * time_to_seconds(settings->fs_entry_time);
}

static bool grants_tokens(const struct metadata_job *job)
{
    return job->volume->type->folders == FOLDERS_UNDER_TOKENS;
}

static enum cause cause_of(const struct metadata_job *job)
{
    return job->op == METADATA_LOCK ? CAUSE_FILE_LOCK : CAUSE_METADATA;
}

static void pass_token(struct metadata_job *job, struct entry *entry, callback_function *next)
{
    if (entry)
        folder_token_pass(job->volume, folder_above(job->volume, entry), job->server->place,
                          job->client, CALLBACK(next, job));
    else
        next(job);
}

static void has_tokens(void *arg)
{
    struct metadata_job *job = arg;
    job->folder_wait += engine_now() - job->tokens_wanted_at;
    callback_run(job->served);
}

static void has_first_token(void *arg)
{
    struct metadata_job *job = arg;
    bool other_folder = job->new_entry && folder_above(job->volume, job->new_entry) !=
                                              folder_above(job->volume, job->entry);
    pass_token(job, other_folder ? job->new_entry : NULL, has_tokens);
}

static void worked(void *arg)
{
    struct metadata_job *job = arg;
    slots_give(&job->server->threads);
    job->tokens_wanted_at = engine_now();
    if (grants_tokens(job) && metadata_changes_folder(job->op))
        pass_token(job, job->entry, has_first_token);
    else
        callback_run(job->served);
}

/* The folders' parts that a job locks. A rename has two. */
struct locked_stripes {
    struct folder_stripe *at[2];
    int count;
};

static struct locked_stripes stripes_to_lock(const struct metadata_job *job)
{
    struct locked_stripes locked = {0};
    if (!job->entry || grants_tokens(job) || job->volume->settings->fs_folder_time == 0)
        return locked;
    if (job->op == METADATA_LIST) {
        const struct folder *folder = entry_as_folder(job->volume, job->entry);
        locked.at[locked.count++] = &folder->stripes[job->stripe % folder->stripe_count];
    }
    struct entry *entries[] = {job->entry, job->new_entry};
    for (int i = 0; i < 2 && entries[i] && metadata_changes_folder(job->op); i++) {
        const struct folder *folder = folder_above(job->volume, entries[i]);
        locked.at[locked.count++] = &folder->stripes[folder_stripe_of(folder, entries[i])];
    }
    return locked;
}

/* Changes share a folder's lock among themselves, and so do listings. A change also has the index
 * to itself for the first part of its time. Returns when the job can start. */
static sim_time book_folders(const struct metadata_job *job, sim_time ready, sim_time service)
{
    struct locked_stripes locked = stripes_to_lock(job);
    bool lists = job->op == METADATA_LIST;
    sim_time start = ready;
    for (int i = 0; i < locked.count; i++) {
        const struct folder_stripe *stripe = locked.at[i];
        start = MAX(start, lists ? stripe->changed_until
                                 : MAX(stripe->listed_until, stripe->indexed_until));
    }
    const struct settings *settings = job->volume->settings;
    double alone = time_to_seconds(settings->fs_folder_time) / (1 - settings->fs_background_load);
    for (int i = 0; i < locked.count; i++) {
        struct folder_stripe *stripe = locked.at[i];
        sim_time *until = lists ? &stripe->listed_until : &stripe->changed_until;
        *until = MAX(*until, start + service);
        if (!lists)
            stripe->indexed_until = start + MIN(service, time_from_seconds(alone));
    }
    return start;
}

static sim_time free_at(const struct entry *entry)
{
    return entry ? MAX(entry->locked_until, engine_now()) : engine_now();
}

static void lock_name(const struct metadata_job *job, struct entry *entry, sim_time until)
{
    if (entry && (metadata_changes_entry(job->op) || job->op == METADATA_LOCK))
        entry->locked_until = until;
}

/* Other simulations' jobs take threads too. Returns when the first is free, on the clock of them
 * all, for the caller to change. NULL if there are no others. */
static sim_time *first_shared_thread(const struct metadata_job *job)
{
    size_t count = (size_t)job->volume->settings->fs_metadata_threads;
    sim_time *threads = sharing_take_turn(&job->server->shared, job->volume, "threads",
                                          (int)(job->server - job->volume->metadata_servers),
                                          count * sizeof *threads);
    sim_time *first = threads;
    for (size_t i = 1; threads && i<count && * first> engine_now() + storage_sharing.origin; i++)
        first = threads[i] < *first ? &threads[i] : first;
    return first;
}

/* A thread that waits for a lock serves nobody else. */
static void work(void *arg)
{
    struct metadata_job *job = arg;
    struct volume *volume = job->volume;
    const struct settings *settings = volume->settings;
    double seconds =
        grants_tokens(job) ? time_to_seconds(settings->fs_lock_time) : metadata_job_seconds(job);
    sim_time service =
        MIN(volume_service_time(volume, seconds, 1 - settings->fs_background_load), TIME_LIMIT);
    sim_time named = MAX(free_at(job->entry), free_at(job->new_entry));
    sim_time *thread = first_shared_thread(job);
    if (thread)
        named = MAX(named, *thread - storage_sharing.origin);
    sim_time start = book_folders(job, named, service), end = start + service;
    if (thread)
        *thread = end + storage_sharing.origin;
    job->folder_wait = start - named;
    lock_name(job, job->entry, end);
    lock_name(job, job->new_entry, end);
    metadata_use_event_emit(&(struct metadata_use_event){
        volume->filesystem->mount, job->server->place.host, settings->fs_metadata_threads,
        job->client.rank, job->op, job->arrival, start, end});
    engine_at(end, cause_of(job), CALLBACK(worked, job));
}

static void has_thread(void *arg)
{
    struct metadata_job *job = arg;
    if (job->new_file && job->volume->type->objects == OBJECTS_MADE_AHEAD)
        file_objects_take(job->new_file, job->server, CALLBACK(work, job));
    else
        work(job);
}

static void arrived(void *arg)
{
    struct metadata_job *job = arg;
    job->arrival = engine_now();
    slots_take(&job->server->threads, job->volume->settings->fs_metadata_threads, cause_of(job),
               CALLBACK(has_thread, job));
}

void metadata_job_send(struct metadata_job *job, struct callback served)
{
    job->served = served;
    volume_send(job->client, job->server->place, 0, metadata_traffic(job->op),
                CALLBACK(arrived, job));
}
