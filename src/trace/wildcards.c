#include "trace/wildcards.h"

#include <glib.h>

/* Records that may be held: a rank's own allowance, and beyond that one for all ranks together. */
enum { HELD_BY_EACH = 8, HELD_BY_ALL = 1 << 16 };

struct wildcards {
    GQueue records;
    GHashTable *open; /* the records of receives that have yet to match, by request */
};

static unsigned held_by_all;

static void *request_of(const struct trace_record *receive)
{
    return (void *)*trace_record_role(receive, TRACE_CREATED);
}

static bool is_open(const struct wildcards *held, const struct trace_record *record)
{
    return completions_wildcard_of(record) &&
           g_hash_table_lookup(held->open, request_of(record)) == record;
}

static void pass_on_first(struct wildcards *held, struct record_sink sink)
{
    struct trace_record *record = g_queue_pop_head(&held->records);
    if (is_open(held, record))
        g_hash_table_remove(held->open, request_of(record));
    sink.put(record, sink.context);
    trace_record_clear(record);
    g_free(record);
    held_by_all--;
}

void wildcards_flush(struct wildcards **held, struct record_sink sink)
{
    if (!*held)
        return;
    while ((*held)->records.length > 0)
        pass_on_first(*held, sink);
    g_hash_table_unref((*held)->open);
    g_clear_pointer(held, g_free);
}

static bool must_wait(struct wildcards *held)
{
    return is_open(held, g_queue_peek_head(&held->records)) &&
           (held->records.length <= HELD_BY_EACH || held_by_all <= HELD_BY_ALL);
}

void wildcards_add(struct wildcards **held, const struct trace_record *record,
                   struct record_sink sink)
{
    bool wild = completions_wildcard_of(record) != NULL;
    if (!*held && !wild) {
        sink.put(record, sink.context);
        return;
    }
    if (!*held) {
        *held = g_new0(struct wildcards, 1);
        (*held)->open = g_hash_table_new(NULL, NULL);
    }
    struct trace_record *copy = g_new0(struct trace_record, 1);
    trace_record_copy(copy, record);
    g_queue_push_tail(&(*held)->records, copy);
    held_by_all++;
    if (wild)
        g_hash_table_insert((*held)->open, request_of(copy), copy);
    while ((*held)->records.length > 0 && !must_wait(*held))
        pass_on_first(*held, sink);
    if ((*held)->records.length == 0)
        wildcards_flush(held, sink);
}

void wildcards_settle(struct completion completion, void *wildcards)
{
    const struct wildcards *held = wildcards;
    void *receive;
    if (!held ||
        !g_hash_table_steal_extended(held->open, (void *)completion.request, NULL, &receive) ||
        completion.source < 0)
        return;
    int64_t *source = completions_wildcard_of(receive);
    source[0] = completion.source;
    source[1] = completion.tag;
}
