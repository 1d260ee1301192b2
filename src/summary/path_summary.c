/* The critical path in the summary: its time by cause and by source line, and what bounds the run.
 */
#include "summary/observer.h"

enum { MOST_LINES = 50 };

struct line {
    site_id site;
    sim_time total, by_cause[CAUSE_COUNT];
};

static JsonObject *causes_as_json(const struct line *line, bool with_zeros)
{
    JsonObject *causes = json_object_new();
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (with_zeros || line->by_cause[cause] > 0)
            json_object_set_double_member(causes, cause_name(cause),
                                          time_to_seconds(line->by_cause[cause]));
    return causes;
}

static void add_part(struct line *line, struct path_part part)
{
    line->total += part.duration;
    line->by_cause[part.cause] += part.duration;
}

static int longest_first(const void *left, const void *right)
{
    const struct line *a = *(struct line *const *)left, *b = *(struct line *const *)right;
    return (a->total < b->total) - (a->total > b->total);
}

/* Two calls on one line are two sites, so lines are told apart by their text. */
static JsonArray *lines_as_json(const GArray *parts)
{
    g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < parts->len; i++) {
        struct path_part part = g_array_index(parts, struct path_part, i);
        struct line *line = g_hash_table_lookup(by_text, site_describe(part.site));
        if (!line) {
            line = g_new0(struct line, 1);
            line->site = part.site;
            g_hash_table_insert(by_text, (void *)site_describe(part.site), line);
            g_ptr_array_add(lines, line);
        }
        add_part(line, part);
    }
    g_ptr_array_sort(lines, longest_first);
    JsonArray *list = json_array_new();
    for (unsigned i = 0; i < MIN(lines->len, MOST_LINES); i++) {
        const struct line *line = lines->pdata[i];
        JsonObject *entry = json_object_new();
        json_object_set_string_member(entry, "line", site_describe(line->site));
        json_object_set_double_member(entry, "seconds", time_to_seconds(line->total));
        json_object_set_object_member(entry, "seconds_by_cause", causes_as_json(line, false));
        json_array_add_object_element(list, entry);
    }
    return list;
}

static bool finish(const struct run_description *run, struct run_result *result, GError **error)
{
    (void)run, (void)error;
    const GArray *parts = result->critical_path;
    struct line whole = {0};
    for (unsigned i = 0; i < parts->len; i++)
        add_part(&whole, g_array_index(parts, struct path_part, i));
    JsonObject *path = json_object_new();
    json_object_set_object_member(path, "seconds_by_cause", causes_as_json(&whole, true));
    json_object_set_array_member(path, "lines", lines_as_json(parts));
    json_object_set_object_member(result->summary, "critical_path", path);
    if (whole.total == 0)
        return true;

    enum cause bound = 0;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (whole.by_cause[cause] > whole.by_cause[bound])
            bound = cause;
    json_object_set_string_member(result->summary, "bound", cause_name(bound));
    const struct path_part *longest = (const struct path_part *)parts->data;
    while (longest->cause != bound)
        longest++;
    g_autofree char *label = g_strdelimit(g_strdup(cause_name(bound)), "_", ' ');
    g_string_append_printf(result->text, "  bound: %s, %.0f%% of the critical path", label,
                           100 * (double)whole.by_cause[bound] / (double)whole.total);
    if (longest->site != SITE_UNKNOWN)
        g_string_append_printf(result->text, ", most %s %s",
                               bound == CAUSE_COMPUTE ? "before" : "at",
                               site_describe(longest->site));
    g_string_append_c(result->text, '\n');
    return true;
}

OBSERVER(critical_path, 45, NULL, finish);
