#include "models/storage/layout_lock.h"

#include "models/storage/extent_lock.h"
#include "models/storage/metadata.h"

struct known_layout {
    int64_t end;       /* of the components that the node knows */
    int64_t asked_end; /* of those that its request will tell of */
    struct storage_file *file;
    struct place client;
    struct wait_list waiting; /* each for an amount of `end` */
    bool is_asking;
};

static bool has_grown(const struct storage_file *file)
{
    return file->made_end > file->layout.components->end;
}

static struct known_layout *known_to(struct storage_file *file, struct place client)
{
    if (!file->known_layouts)
        file->known_layouts = g_hash_table_new(NULL, NULL);
    struct known_layout *known =
        g_hash_table_lookup(file->known_layouts, GINT_TO_POINTER(client.host));
    if (!known) {
        known = g_new(struct known_layout, 1);
        *known = (struct known_layout){.file = file, .client = client};
        g_hash_table_insert(file->known_layouts, GINT_TO_POINTER(client.host), known);
    }
    return known;
}

void layout_lock_open(struct storage_file *file, struct place client)
{
    if (!file->layout.components)
        return;
    if (has_grown(file) || file->known_layouts)
        known_to(file, client)->end = file->made_end;
    /* This request goes beside that of the open. The only user of an empty file gets to write. */
    if (layout_begins_on_mdt(&file->layout))
        extent_lock_try(stream_of(view_of(file, client), 0),
                        (struct range){0, file->layout.components->end},
                        file->name->opens == 1 && file->name->size == 0);
}

static void ask(struct known_layout *known);

static void answered(void *arg)
{
    struct known_layout *known = arg;
    known->end = MAX(known->end, known->asked_end);
    known->is_asking = false;
    for (struct waiter *waiter = wait_list_first(&known->waiting), *next; waiter; waiter = next) {
        next = waiter_next(waiter);
        if (waiter->amount <= known->end || known->file->made_end <= known->end)
            waiter_wake(waiter);
    }
    if (wait_list_first(&known->waiting))
        ask(known);
}

static void ask(struct known_layout *known)
{
    struct storage_file *file = known->file;
    known->is_asking = true;
    known->asked_end = file->made_end;
    metadata_call(file->volume, known->client,
                  (struct metadata_call){METADATA_CHANGE, file->name->path, .file = file},
                  CALLBACK(answered, known));
}

void layout_lock_await(struct storage_file *file, struct place client, struct callback ready)
{
    struct known_layout *known =
        file->layout.components && has_grown(file) ? known_to(file, client) : NULL;
    if (!known || known->end >= file->made_end) {
        callback_run(ready);
        return;
    }
    wait_list_wait(&known->waiting, CAUSE_METADATA, ready)->amount = file->made_end;
    known->client = client;
    if (!known->is_asking)
        ask(known);
}
