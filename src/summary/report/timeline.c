/* What ranks do over time. Many ranks are sampled, and spans too short to keep are merged. */
#include "event/rank.h"
#include "summary/activity.h"
#include "summary/report/views.h"

#include <inttypes.h>

enum { MOST_ROWS = 128, MOST_SPANS = 160000 };

struct label {
    enum activity activity;
    int call; /* or -1 */
    site_id site;
};

/* It begins where the one before it ends. A merged one has the label that outweighs the others. */
struct span {
    sim_time end, weight;
    struct label label;
};

struct row {
    sim_time start, grain;
    bool in_call;
    GArray *spans;
};

static struct {
    int stride, count;
    struct row *rows;
} timeline;

static bool is_same(struct label a, struct label b)
{
    return a.activity == b.activity && a.call == b.call && a.site == b.site;
}

static sim_time start_of(const struct row *row, unsigned index)
{
    return index > 0 ? g_array_index(row->spans, struct span, index - 1).end : row->start;
}

static void append(struct row *row, struct span span)
{
    unsigned count = row->spans->len;
    struct span *last = count > 0 ? &g_array_index(row->spans, struct span, count - 1) : NULL;
    if (last && is_same(last->label, span.label))
        *last = (struct span){span.end, last->weight + span.weight, span.label};
    else if (last && span.end - start_of(row, count - 1) <= row->grain)
        *last = (struct span){span.end, ABS(last->weight - span.weight),
                              last->weight < span.weight ? span.label : last->label};
    else
        g_array_append_val(row->spans, span);
}

static void coarsen(struct row *row, unsigned most)
{
    g_autoptr(GArray) fine = row->spans;
    row->grain = MAX(2 * row->grain, (start_of(row, fine->len) - row->start) / most);
    row->spans = g_array_new(FALSE, FALSE, sizeof(struct span));
    for (unsigned i = 0; i < fine->len; i++)
        append(row, g_array_index(fine, struct span, i));
}

static void extend(struct row *row, sim_time end, struct label label)
{
    sim_time start = start_of(row, row->spans->len);
    unsigned most = MOST_SPANS / (unsigned)timeline.count;
    if (end > start)
        append(row, (struct span){end, end - start, label});
    if (row->spans->len > most)
        coarsen(row, most);
}

/* The rank's row, or NULL if it has none, brought up to `time`: a gap is POSIX I/O. */
static struct row *row_at(int rank, sim_time time)
{
    struct row *row = rank % timeline.stride == 0 ? &timeline.rows[rank / timeline.stride] : NULL;
    if (row && !row->in_call)
        extend(row, time, (struct label){IN_IO, -1, SITE_UNKNOWN});
    return row;
}

static void on_burst(const struct burst_event *event, void *context)
{
    (void)context;
    struct row *row = row_at(event->rank, event->start);
    if (row && !row->in_call)
        extend(row, event->start + event->duration, (struct label){COMPUTING, -1, SITE_UNKNOWN});
}

static void on_call_begin(const struct call_begin_event *event, void *context)
{
    (void)context;
    struct row *row = row_at(event->rank, event->time);
    if (row)
        row->in_call = true;
}

static void on_call_end(const struct call_end_event *event, void *context)
{
    (void)context;
    struct row *row = row_at(event->rank, event->start);
    if (!row)
        return;
    struct label label = {WAITING, (int)event->call->id, event->call->site};
    extend(row, event->start + event->waiting, label);
    label.activity = activity_of_call(event);
    extend(row, event->end, label);
    row->in_call = false;
}

static void on_rank_end(const struct rank_end_event *event, void *context)
{
    (void)context;
    row_at(event->rank, event->time);
}

void timeline_view_start(const struct run_description *run)
{
    /* An odd stride does not fall on the same core of every node. */
    timeline.stride = (run->ranks + MOST_ROWS - 1) / MOST_ROWS | 1;
    timeline.count = (run->ranks + timeline.stride - 1) / timeline.stride;
    timeline.rows = g_new0(struct row, (size_t)timeline.count);
    for (int i = 0, job = 0; i < timeline.count; i++) {
        while (i * timeline.stride >= run->jobs[job].first_rank + run->jobs[job].ranks)
            job++;
        timeline.rows[i].start = run->jobs[job].start;
        timeline.rows[i].spans = g_array_new(FALSE, FALSE, sizeof(struct span));
    }
    burst_event_observe(on_burst, NULL);
    call_begin_event_observe(on_call_begin, NULL);
    call_end_event_observe(on_call_end, NULL);
    rank_end_event_observe(on_rank_end, NULL);
}

/* Its place in `labels`, each of which is the activity's number, a space and a description. */
static unsigned number_label(struct label label, GHashTable *numbers, JsonArray *labels)
{
    void *key =
        (void *)((uint64_t)label.site << 32 | (uint64_t)(label.call + 1) << 8 | label.activity);
    if (!g_hash_table_contains(numbers, key)) {
        g_hash_table_insert(numbers, key, GUINT_TO_POINTER(json_array_get_length(labels)));
        g_autofree char *text =
            label.call < 0 ? g_strdup_printf("%d %s", label.activity,
                                             label.activity == IN_IO ? "POSIX I/O" : "the program")
                           : g_strdup_printf("%d %s at %s", label.activity,
                                             call_rows[label.call].name, site_describe(label.site));
        json_array_add_string_element(labels, text);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
}

/* A row is its start, then each span's length and label. Times are picoseconds. */
JsonObject *timeline_view_as_json(void)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    JsonArray *labels = json_array_new(), *rows = json_array_new();
    for (const struct row *row = timeline.rows; row < timeline.rows + timeline.count; row++) {
        g_string_printf(text, "%" PRId64, row->start);
        for (unsigned i = 0; i < row->spans->len; i++) {
            struct span span = g_array_index(row->spans, struct span, i);
            g_string_append_printf(text, " %" PRId64 " %u", span.end - start_of(row, i),
                                   number_label(span.label, numbers, labels));
        }
        json_array_add_string_element(rows, text->str);
    }
    JsonObject *view = json_object_new();
    json_object_set_int_member(view, "stride", timeline.stride);
    json_object_set_array_member(view, "labels", labels);
    json_object_set_array_member(view, "rows", rows);
    return view;
}
