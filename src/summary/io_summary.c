/* MPI-IO in the summary: where each file's time went, and the hints that had no effect. */
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "event/io.h"
#include "summary/layouts.h"
#include "summary/observer.h"

enum { MOST_FILES = 1000, MOST_HINTS = 100, FILES_IN_TEXT = 3, PARTS = 4 };

static const char *const part_names[PARTS] = {"planning", "exchange", "storage", "waiting"};

struct totals {
    struct io_open_event opened; /* the latest */
    int64_t opens;
    int ranks;                     /* the most that have had it open together */
    int64_t requests[2], bytes[2]; /* read, written */
    int64_t collective_requests, plans, windows, read_modify_writes;
    int aggregators;       /* the most that have had work in one call */
    double seconds[PARTS]; /* summed over ranks */
};

static struct {
    struct totals all, unlisted;
    GHashTable *by_path; /* paths are interned */
    GPtrArray *files;
    GHashTable *hints_told;
    JsonArray *hints;
    GString *hints_text;
} seen;

/* Runs `statement` with `totals` the file's, and again with those of all files. */
#define TALLY(path, statement) \
    for (struct totals *totals = totals_of(path); totals; \
         totals = totals == &seen.all ? NULL : &seen.all) { \
        statement; \
    }

static struct totals *totals_of(const char *path)
{
    struct totals *totals = g_hash_table_lookup(seen.by_path, path);
    return totals ? totals : &seen.unlisted;
}

static void add_times(struct totals *totals, struct io_times times)
{
    const sim_time parts[PARTS] = {times.planning, times.exchange, times.storage, times.waiting};
    for (int i = 0; i < PARTS; i++)
        totals->seconds[i] += time_to_seconds(parts[i]);
}

static void on_open(const struct io_open_event *event, G_GNUC_UNUSED void *context)
{
    if (totals_of(event->path) == &seen.unlisted && seen.files->len < MOST_FILES) {
        struct totals *totals = g_new0(struct totals, 1);
        g_ptr_array_add(seen.files, totals);
        g_hash_table_insert(seen.by_path, (void *)event->path, totals);
    }
    TALLY(event->path, totals->opened = *event; totals->opens++;
          totals->ranks = MAX(totals->ranks, event->ranks))
}

static void on_request(const struct io_request_event *event, G_GNUC_UNUSED void *context)
{
    TALLY(event->path, totals->requests[event->write]++;
          totals->bytes[event->write] += event->bytes;
          totals->collective_requests += event->collective; add_times(totals, event->times))
}

static void on_control(const struct io_control_event *event, G_GNUC_UNUSED void *context)
{
    TALLY(event->path, add_times(totals, event->times))
}

static void on_plan(const struct io_plan_event *event, G_GNUC_UNUSED void *context)
{
    int working = 0;
    for (int i = 0; i < event->aggregator_count; i++)
        working += event->aggregators[i].bytes > 0;
    TALLY(event->path, totals->plans++; totals->aggregators = MAX(totals->aggregators, working))
}

static void on_window(const struct io_window_event *event, G_GNUC_UNUSED void *context)
{
    TALLY(event->path, totals->windows++; totals->read_modify_writes += event->read_first)
}

static void on_hint(const struct io_ignored_hint_event *event, G_GNUC_UNUSED void *context)
{
    if (json_array_get_length(seen.hints) == MOST_HINTS)
        return;
    g_autofree char *key = g_utf8_make_valid(event->key, -1);
    g_autofree char *value = g_utf8_make_valid(event->value, -1);
    char *line = g_strdup_printf("  Ignored hint %s=%s: %s\n", key, value, event->reason);
    if (!g_hash_table_add(seen.hints_told, line))
        return;
    g_string_append(seen.hints_text, line);
    JsonObject *hint = json_object_new();
    json_object_set_string_member(hint, "key", key);
    json_object_set_string_member(hint, "value", value);
    json_object_set_string_member(hint, "reason", event->reason);
    json_array_add_object_element(seen.hints, hint);
}

static bool start(G_GNUC_UNUSED const struct run_description *run, G_GNUC_UNUSED GError **error)
{
    seen.by_path = g_hash_table_new(NULL, NULL);
    seen.files = g_ptr_array_new();
    seen.hints_told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    seen.hints = json_array_new();
    seen.hints_text = g_string_new(NULL);
    io_open_event_observe(on_open, NULL);
    io_request_event_observe(on_request, NULL);
    io_control_event_observe(on_control, NULL);
    io_plan_event_observe(on_plan, NULL);
    io_window_event_observe(on_window, NULL);
    io_ignored_hint_event_observe(on_hint, NULL);
    return true;
}

static double total_seconds(const struct totals *totals)
{
    double sum = 0;
    for (int i = 0; i < PARTS; i++)
        sum += totals->seconds[i];
    return sum;
}

static int compare_longest_first(const void *a, const void *b)
{
    double first = total_seconds(*(struct totals *const *)a);
    double second = total_seconds(*(struct totals *const *)b);
    return (first < second) - (first > second);
}

static JsonObject *totals_to_json(const struct totals *totals)
{
    JsonObject *object = json_object_new(), *seconds = json_object_new();
    json_object_set_int_member(object, "opens", totals->opens);
    json_object_set_int_member(object, "reads", totals->requests[0]);
    json_object_set_int_member(object, "writes", totals->requests[1]);
    json_object_set_int_member(object, "bytes_read", totals->bytes[0]);
    json_object_set_int_member(object, "bytes_written", totals->bytes[1]);
    json_object_set_int_member(object, "collective_requests", totals->collective_requests);
    json_object_set_int_member(object, "two_phase_calls", totals->plans);
    json_object_set_int_member(object, "aggregators", totals->aggregators);
    json_object_set_int_member(object, "windows", totals->windows);
    json_object_set_int_member(object, "read_modify_writes", totals->read_modify_writes);
    for (int i = 0; i < PARTS; i++)
        json_object_set_double_member(seconds, part_names[i], totals->seconds[i]);
    json_object_set_object_member(object, "rank_seconds", seconds);
    return object;
}

static JsonObject *file_to_json(const struct totals *file)
{
    JsonObject *object = totals_to_json(file);
    g_autofree char *path = g_utf8_make_valid(file->opened.path, -1);
    json_object_set_string_member(object, "path", path);
    json_object_set_int_member(object, "ranks", file->ranks);
    json_object_set_string_member(object, "strategy", file->opened.strategy);
    json_object_set_string_member(object, "file_system", file->opened.file_system);
    json_object_set_int_member(object, "stripe_size", file->opened.stripe_size);
    json_object_set_int_member(object, "stripe_count", file->opened.stripe_count);
    layout_put_components(object, file->opened.components);
    return object;
}

static void describe(GString *text, const char *name, const struct totals *totals)
{
    g_string_append_printf(text, "  MPI-IO, %s: wrote %s, read %s", name,
                           units_format((double)totals->bytes[1], UNIT_SIZE).text,
                           units_format((double)totals->bytes[0], UNIT_SIZE).text);
    if (totals->plans)
        g_string_append_printf(text, " (%s, %d aggregator%s)", totals->opened.strategy,
                               totals->aggregators, totals->aggregators == 1 ? "" : "s");
    double total = total_seconds(totals);
    for (int i = 0; i < PARTS && total > 0; i++)
        g_string_append_printf(text, "%s %s %.0f%%", i ? "," : ";", part_names[i],
                               100 * totals->seconds[i] / total);
    g_string_append_c(text, '\n');
}

static JsonObject *forced_hints(const char *const *assignments)
{
    JsonObject *forced = json_object_new();
    for (; *assignments; assignments++) {
        g_autofree char *text = g_utf8_make_valid(*assignments, -1), *key = NULL, *value = NULL;
        if (text_split_assignment(text, &key, &value, NULL))
            json_object_set_string_member(forced, key, value);
    }
    return forced;
}

static JsonArray *obeyed_hints(const struct totals *file)
{
    JsonArray *keys = json_array_new();
    const char *const *unused = file->bytes[0] ? NULL : file->opened.hints_for_reads;
    for (const char *const *key = file->opened.hints; *key; key++)
        if (!unused || !g_strv_contains(unused, *key))
            json_array_add_string_element(keys, *key);
    return keys;
}

static bool finish(const struct run_description *run, struct run_result *result,
                   G_GNUC_UNUSED GError **error)
{
    if (!seen.all.opens && *run->hints && g_str_equal(result->outcome, "ok"))
        message_warn_once("--hint has no effect, as no file was opened with MPI-IO");
    if (!seen.all.opens)
        return true;
    g_ptr_array_sort(seen.files, compare_longest_first);
    JsonObject *io = totals_to_json(&seen.all);
    JsonArray *files = json_array_new();
    for (unsigned i = 0; i < seen.files->len; i++) {
        const struct totals *file = seen.files->pdata[i];
        json_array_add_object_element(files, file_to_json(file));
        if (seen.files->len <= FILES_IN_TEXT)
            describe(result->text, file->opened.path, file);
    }
    if (seen.files->len > FILES_IN_TEXT) {
        g_autofree char *name =
            g_strdup_printf("%s%u files", seen.unlisted.opens ? "over " : "", seen.files->len);
        describe(result->text, name, &seen.all);
    }
    g_string_append(result->text, seen.hints_text->str);
    json_object_set_array_member(io, "files", files);
    json_object_set_array_member(io, "obeyed_hints", obeyed_hints(seen.files->pdata[0]));
    json_object_set_array_member(io, "ignored_hints", seen.hints);
    json_object_set_object_member(io, "forced_hints", forced_hints(run->hints));
    json_object_set_object_member(result->summary, "io", io);
    return true;
}

OBSERVER(io_summary, 25, start, finish);
