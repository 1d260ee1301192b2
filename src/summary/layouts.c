#include "summary/layouts.h"

struct layout_use {
    const char *text;
    enum layout_source source; /* of the first such file */
    int64_t files;
};

struct layout_tally {
    GPtrArray *uses; /* in order of first use */
    GHashTable *by_text;
};

struct layout_tally *layout_tally_new(void)
{
    struct layout_tally tally = {g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal)};
    return g_memdup2(&tally, sizeof tally);
}

void layout_tally_add(struct layout_tally *tally, const struct file_layout_event *event)
{
    if (event->stripe_size == 0)
        return;
    struct layout_use *use = g_hash_table_lookup(tally->by_text, event->text);
    if (!use) {
        use = g_new(struct layout_use, 1);
        *use = (struct layout_use){event->text, event->source, 0};
        g_hash_table_insert(tally->by_text, (char *)use->text, use);
        g_ptr_array_add(tally->uses, use);
    }
    use->files++;
}

JsonArray *layout_tally_as_json(const struct layout_tally *tally)
{
    static const char *const sources[] = {[LAYOUT_OF_SETTINGS] = "settings",
                                          [LAYOUT_OF_FOLDER] = "folder",
                                          [LAYOUT_OF_HINTS] = "hints",
                                          [LAYOUT_OF_APPEND] = "append"};
    JsonArray *list = json_array_new();
    for (unsigned i = 0; i < tally->uses->len; i++) {
        const struct layout_use *use = tally->uses->pdata[i];
        JsonObject *json = json_object_new();
        json_object_set_string_member(json, "layout", use->text);
        json_object_set_string_member(json, "from", sources[use->source]);
        json_object_set_int_member(json, "files", use->files);
        json_array_add_object_element(list, json);
    }
    return list;
}

void layout_put_components(JsonObject *json, const struct layout_component *components)
{
    if (!components)
        return;
    JsonArray *list = json_array_new();
    for (const struct layout_component *each = components;
         each <= component_at(components, INT64_MAX); each++) {
        JsonObject *one = json_object_new();
        json_object_set_int_member(one, "begin", each->begin);
        if (!component_is_last(each))
            json_object_set_int_member(one, "end", each->end);
        json_object_set_int_member(one, "stripe_size", each->stripe_size);
        json_object_set_int_member(one, "stripe_count", each->stripe_count);
        json_object_set_boolean_member(one, "on_mdt", each->on_mdt);
        json_array_add_object_element(list, one);
    }
    json_object_set_array_member(json, "components", list);
}
