#include "models/storage/attributes.h"

#include "models/storage/client.h"

struct known_entry {
    struct entry *entry;
    uint64_t version;
    sim_time since;
    bool has_size;
    uint64_t writes; /* the file's writes_started, when it got the size */
    int64_t entries;
    int fetches; /* under way; until they are over it is not in the node's known_by_age */
    struct wait_list waiting;
    GList by_age;
};

static struct pool known_entries = POOL_OF(struct known_entry);

bool attributes_are_kept(const struct volume *volume, const struct entry *entry)
{
    return volume->settings->fs_attribute_cache > 0 &&
           (!volume->type->keeps_only_folders || entry->kind == ENTRY_FOLDER);
}

static struct known_entry *find(const struct attribute_query *query)
{
    return g_hash_table_lookup(query->node->known, query->entry);
}

static bool is_current(const struct known_entry *known, const struct attribute_query *query)
{
    return known->version == query->entry->version &&
           engine_now() - known->since < query->volume->settings->fs_attribute_lifetime;
}

static bool has_size(const struct known_entry *known, const struct attribute_query *query)
{
    const struct storage_file *file = query->file;
    if (!file || file->writes_started == known->writes)
        return known->has_size;
    bool is_only_user = file->view && !file->views && file->view->client->place.host == query->host;
    return known->has_size && is_only_user;
}

enum attribute_answer attributes_look(const struct attribute_query *query)
{
    struct known_entry *known = find(query);
    if (!known || known->fetches > 0 || !is_current(known, query) ||
        query->entries > known->entries)
        return ATTRIBUTES_UNKNOWN;
    g_queue_unlink(&query->node->known_by_age, &known->by_age);
    g_queue_push_tail_link(&query->node->known_by_age, &known->by_age);
    return query->wants_size && !has_size(known, query) ? ATTRIBUTES_BUT_SIZE : ATTRIBUTES_KNOWN;
}

bool attributes_await(const struct attribute_query *query, struct callback fetched)
{
    struct known_entry *known = find(query);
    if (!known || known->fetches == 0)
        return false;
    wait_list_wait(&known->waiting, CAUSE_METADATA, fetched);
    return true;
}

void attributes_begin_fetch(const struct attribute_query *query)
{
    struct known_entry *known = find(query);
    bool is_new = !known;
    if (is_new) {
        known = pool_take(&known_entries);
        *known = (struct known_entry){query->entry, .by_age.data = known};
        g_hash_table_insert(query->node->known, query->entry, known);
    } else if (known->fetches == 0) {
        g_queue_unlink(&query->node->known_by_age, &known->by_age);
    }
    if (is_new || !is_current(known, query)) {
        known->version = query->entry->version;
        known->since = engine_now();
        known->has_size = false;
        known->entries = 0;
    }
    known->fetches++;
    known->entries = MAX(known->entries, query->entries);
    if (query->wants_size) {
        known->has_size = true;
        known->writes = query->file ? query->file->writes_started : 0;
    }
}

static void forget_oldest(struct metadata_client *node)
{
    struct known_entry *known = g_queue_pop_head_link(&node->known_by_age)->data;
    g_hash_table_remove(node->known, known->entry);
    pool_give(&known_entries, known);
}

void attributes_end_fetch(const struct attribute_query *query)
{
    struct known_entry *known = find(query);
    wait_list_broadcast(&known->waiting);
    if (--known->fetches > 0)
        return;
    g_queue_push_tail_link(&query->node->known_by_age, &known->by_age);
    if (query->node->known_by_age.length > query->volume->settings->fs_attribute_cache)
        forget_oldest(query->node);
}
