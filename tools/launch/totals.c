#include "launch/totals.h"

#include <math.h>
#include <stdbool.h>

enum { MOST_LINES = 50, MOST_HOT_TARGETS = 5 };

/* Of these the largest counts. */
static const char *const peaks[] = {"format",
                                    "ranks",
                                    "nodes",
                                    "rank",
                                    "targets",
                                    "targets_used",
                                    "targets_involved",
                                    "aggregators",
                                    "longest_seconds",
                                    "most_buffered_bytes",
                                    "total",
                                    "one_rank",
                                    NULL};

/* Lists whose elements are one and the same if they agree in a member. */
static const struct {
    const char *list, *member;
} identities[] = {{"file_systems", "mount"}, {"target_list", "name"},     {"layouts", "layout"},
                  {"lines", "line"},         {"hottest_targets", "rank"}, {"ignored_hints", "key"}};

static JsonObject *find_same(JsonArray *list, const char *key, JsonNode *element)
{
    const char *member = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(identities); i++)
        if (g_str_equal(identities[i].list, key))
            member = identities[i].member;
    for (unsigned i = 0; member && i < json_array_get_length(list); i++) {
        JsonObject *other = json_array_get_object_element(list, i);
        if (json_node_equal(json_object_get_member(other, member),
                            json_object_get_member(json_node_get_object(element), member)))
            return other;
    }
    return NULL;
}

static void join_lists(JsonArray *whole, const char *key, JsonArray *part)
{
    for (unsigned i = 0; i < json_array_get_length(part); i++) {
        JsonNode *element = json_array_get_element(part, i);
        JsonObject *same = find_same(whole, key, element);
        if (same)
            totals_add(same, json_node_get_object(element));
        else
            json_array_add_element(whole, json_node_copy(element));
    }
}

static void add_value(JsonNode *sum, const char *key, JsonNode *more)
{
    bool is_peak = g_strv_contains(peaks, key);
    GType type = json_node_get_value_type(sum);
    if (type == G_TYPE_BOOLEAN) {
        json_node_set_boolean(sum, json_node_get_boolean(sum) || json_node_get_boolean(more));
    } else if (type == G_TYPE_INT64 && json_node_get_value_type(more) == type) {
        int64_t one = json_node_get_int(sum), other = json_node_get_int(more);
        json_node_set_int(sum, is_peak ? MAX(one, other) : one + other);
    } else if (type != G_TYPE_STRING) {
        double one = json_node_get_double(sum), other = json_node_get_double(more);
        json_node_set_double(sum, is_peak ? fmax(one, other) : one + other);
    }
}

static void add_member(G_GNUC_UNUSED JsonObject *part, const char *key, JsonNode *more, void *whole)
{
    JsonNode *sum = json_object_get_member(whole, key);
    if (!sum)
        json_object_set_member(whole, key, json_node_copy(more));
    else if (JSON_NODE_HOLDS_OBJECT(sum))
        totals_add(json_node_get_object(sum), json_node_get_object(more));
    else if (JSON_NODE_HOLDS_ARRAY(sum))
        join_lists(json_node_get_array(sum), key, json_node_get_array(more));
    else
        add_value(sum, key, more);
}

void totals_add(JsonObject *whole, JsonObject *part)
{
    json_object_foreach_member(part, add_member, whole);
}

static void clear_backlog_in(JsonNode *node)
{
    if (JSON_NODE_HOLDS_OBJECT(node))
        totals_clear_backlog(json_node_get_object(node));
    JsonArray *list = JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
    for (unsigned i = 0; list && i < json_array_get_length(list); i++)
        clear_backlog_in(json_array_get_element(list, i));
}

static void clear_member(G_GNUC_UNUSED JsonObject *part, const char *key, JsonNode *node,
                         G_GNUC_UNUSED void *unused)
{
    if (g_str_equal(key, "unwritten_bytes") || g_str_equal(key, "undrained_bytes"))
        json_node_set_int(node, 0);
    else
        clear_backlog_in(node);
}

void totals_clear_backlog(JsonObject *part)
{
    json_object_foreach_member(part, clear_member, NULL);
}

static void set_bound(JsonObject *whole, JsonObject *causes)
{
    g_autoptr(GList) names = json_object_get_members(causes);
    const char *bound = names->data;
    for (const GList *name = names; name; name = name->next)
        if (json_object_get_double_member(causes, name->data) >
            json_object_get_double_member(causes, bound))
            bound = name->data;
    if (json_object_get_double_member(causes, bound) > 0)
        json_object_set_string_member(whole, "bound", bound);
}

static double measure_of(const void *node, const char *measure)
{
    return json_object_get_double_member(json_node_get_object((JsonNode *)node), measure);
}

static int larger_first(const void *one, const void *other, void *measure)
{
    double first = measure_of(one, measure), second = measure_of(other, measure);
    return (first < second) - (first > second);
}

static void keep_largest(JsonObject *parent, const char *list, char *measure, unsigned most)
{
    g_autoptr(GList) all = g_list_sort_with_data(
        json_array_get_elements(json_object_get_array_member(parent, list)), larger_first, measure);
    JsonArray *largest = json_array_new();
    for (const GList *each = all; each && json_array_get_length(largest) < most; each = each->next)
        json_array_add_element(largest, json_node_copy(each->data));
    json_object_set_array_member(parent, list, largest);
}

static void set_busiest_share(JsonObject *system, double seconds)
{
    JsonArray *targets = json_object_get_array_member(system, "target_list");
    double busiest = 0;
    for (unsigned i = 0; i < json_array_get_length(targets); i++)
        busiest = fmax(busiest, json_object_get_double_member(
                                    json_array_get_object_element(targets, i), "busy_seconds"));
    json_object_set_double_member(system, "busiest_target_fraction",
                                  seconds > 0 ? fmin(busiest / seconds, 1) : 0);
}

void totals_finish(JsonObject *whole)
{
    JsonObject *path = json_object_get_object_member(whole, "critical_path");
    set_bound(whole, json_object_get_object_member(path, "seconds_by_cause"));
    keep_largest(path, "lines", "seconds", MOST_LINES);
    if (json_object_has_member(whole, "rma"))
        keep_largest(json_object_get_object_member(whole, "rma"), "hottest_targets", "operations",
                     MOST_HOT_TARGETS);
    JsonArray *systems = json_object_get_array_member(whole, "file_systems");
    for (unsigned i = 0; i < json_array_get_length(systems); i++)
        set_busiest_share(json_array_get_object_element(systems, i),
                          json_object_get_double_member(whole, "predicted_seconds"));
}
