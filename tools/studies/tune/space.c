#include "studies/tune/space.h"

#include <inttypes.h>

#define MEBIBYTE (INT64_C(1) << 20)

enum { MOST_AGGREGATORS_PER_NODE = 8 };

/* `first`, times `factor` while that is below `last`, and `last`. */
static void add_stops(struct space *space, enum knob knob, int64_t first, int64_t last, int factor)
{
    for (int64_t value = first; value < last; value *= factor)
        space->stops[knob][space->stop_count[knob]++] = value;
    space->stops[knob][space->stop_count[knob]++] = last;
}

static JsonObject *busiest_file_system(JsonObject *summary)
{
    JsonObject *busiest = NULL;
    int64_t most = 0;
    JsonArray *all = json_object_has_member(summary, "file_systems")
                         ? json_object_get_array_member(summary, "file_systems")
                         : NULL;
    for (unsigned i = 0; all && i < json_array_get_length(all); i++) {
        JsonObject *system = json_array_get_object_element(all, i);
        int64_t bytes = json_object_get_int_member(system, "bytes_read") +
                        json_object_get_int_member(system, "bytes_written") +
                        json_object_get_int_member(system, "unwritten_bytes");
        if (bytes > most) {
            most = bytes;
            busiest = system;
        }
    }
    return busiest;
}

bool space_from_summary(struct space *space, JsonObject *summary)
{
    JsonObject *system = busiest_file_system(summary);
    if (!system || !json_object_has_member(summary, "io"))
        return false;
    *space = (struct space){.nodes = (int)json_object_get_int_member(summary, "nodes"),
                            .type = json_object_get_string_member(system, "type")};
    /* Elsewhere stripes are fixed when the file system is made, or no hint sets them. */
    bool striped = g_str_equal(space->type, "lustre");
    add_stops(space, KNOB_STRIPE_COUNT, 1,
              striped ? json_object_get_int_member(system, "targets") : 0, 2);
    add_stops(space, KNOB_STRIPE_SIZE, MEBIBYTE / 4, striped ? 32 * MEBIBYTE : 0, 2);
    int64_t per_node = json_object_get_int_member(summary, "ranks") / space->nodes;
    add_stops(space, KNOB_AGGREGATORS, 1, space->nodes, 2);
    if (per_node > 1)
        add_stops(space, KNOB_AGGREGATORS, 2 * space->nodes,
                  space->nodes * MIN(per_node, MOST_AGGREGATORS_PER_NODE), 2);
    add_stops(space, KNOB_BUFFER_SIZE, MEBIBYTE, 64 * MEBIBYTE, 4);
    add_stops(space, KNOB_COLLECTIVE, 0, 0, 1);
    add_stops(space, KNOB_COLLECTIVE, 1, 1, 1);
    return true;
}

const char *space_forced_hint(JsonObject *summary)
{
    static const char *const tuned[] = {
        "striping_factor", "striping_unit",  "romio_cb_write", "romio_cb_read",
        "cb_nodes",        "cb_buffer_size", "cb_config_list", "romio_lustre_co_ratio"};
    JsonObject *forced =
        json_object_get_object_member(json_object_get_object_member(summary, "io"), "forced_hints");
    for (size_t i = 0; i < G_N_ELEMENTS(tuned); i++)
        if (json_object_has_member(forced, tuned[i]))
            return tuned[i];
    return NULL;
}

struct choice space_first_guess(const struct space *space)
{
    const int64_t wanted[KNOB_COUNT] = {[KNOB_STRIPE_COUNT] = INT64_MAX,
                                        [KNOB_AGGREGATORS] = space->nodes,
                                        [KNOB_STRIPE_SIZE] = MEBIBYTE,
                                        [KNOB_COLLECTIVE] = 1,
                                        [KNOB_BUFFER_SIZE] = 16 * MEBIBYTE};
    struct choice choice = {{0}};
    for (int knob = 0; knob < KNOB_COUNT; knob++)
        while (choice.stop[knob] + 1 < space->stop_count[knob] &&
               space->stops[knob][choice.stop[knob]] < wanted[knob])
            choice.stop[knob]++;
    return choice;
}

static int64_t value_of(const struct space *space, struct choice choice, enum knob knob)
{
    return space->stops[knob][choice.stop[knob]];
}

char *choice_as_hints(const struct space *space, struct choice choice)
{
    GString *text = g_string_new(NULL);
    int64_t stripes = value_of(space, choice, KNOB_STRIPE_COUNT);
    int64_t aggregators = value_of(space, choice, KNOB_AGGREGATORS);
    if (stripes > 0)
        g_string_printf(text, "striping_factor %" PRId64 "\nstriping_unit %" PRId64 "\n", stripes,
                        value_of(space, choice, KNOB_STRIPE_SIZE));
    const char *buffering = value_of(space, choice, KNOB_COLLECTIVE) ? "enable" : "disable";
    g_string_append_printf(text, "romio_cb_write %s\nromio_cb_read %s\n", buffering, buffering);
    if (!value_of(space, choice, KNOB_COLLECTIVE))
        return g_string_free(text, FALSE);
    g_string_append_printf(text, "cb_nodes %" PRId64 "\ncb_buffer_size %" PRId64 "\n", aggregators,
                           value_of(space, choice, KNOB_BUFFER_SIZE));
    if (aggregators > space->nodes)
        g_string_append_printf(text, "cb_config_list *:%" PRId64 "\n", aggregators / space->nodes);
    /* Otherwise ROMIO's Lustre driver uses one aggregator for each stripe. */
    if (stripes > 0 && aggregators >= 2 * stripes)
        g_string_append_printf(text, "romio_lustre_co_ratio %" PRId64 "\n", aggregators / stripes);
    return g_string_free(text, FALSE);
}

char **choice_as_options(const struct space *space, struct choice choice)
{
    char **options = g_new0(char *, 3);
    if (value_of(space, choice, KNOB_STRIPE_COUNT) > 0) {
        options[0] = g_strdup_printf("--set=fs.stripe_count=%" PRId64,
                                     value_of(space, choice, KNOB_STRIPE_COUNT));
        options[1] = g_strdup_printf("--set=fs.stripe_size=%" PRId64,
                                     value_of(space, choice, KNOB_STRIPE_SIZE));
    }
    return options;
}

char *choice_as_setstripe(const struct space *space, struct choice choice)
{
    if (value_of(space, choice, KNOB_STRIPE_COUNT) == 0)
        return NULL;
    int64_t size = value_of(space, choice, KNOB_STRIPE_SIZE);
    return g_strdup_printf("lfs setstripe -c %" PRId64 " -S %" PRId64 "%c OUTPUT_FOLDER",
                           value_of(space, choice, KNOB_STRIPE_COUNT),
                           size < MEBIBYTE ? size >> 10 : size >> 20, size < MEBIBYTE ? 'K' : 'M');
}
