#include "studies/tune/space.h"

#include "base/shell.h"

#include <inttypes.h>

#define MEBIBYTE (INT64_C(1) << 20)

enum { MOST_AGGREGATORS_PER_NODE = 8, MOST_AGGREGATORS_PER_STRIPE = 16, LOCKAHEAD = 2 };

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

static bool obeys(const struct space *space, const char *key)
{
    for (unsigned i = 0; i < json_array_get_length(space->obeyed); i++)
        if (g_str_equal(json_array_get_string_element(space->obeyed, i), key))
            return true;
    return false;
}

static bool counts_by_stripe(const struct space *space)
{
    return obeys(space, "cray_cb_nodes_multiplier");
}

static void add_aggregator_stops(struct space *space, int64_t ranks)
{
    int64_t per_node = ranks / space->nodes;
    if (counts_by_stripe(space)) {
        add_stops(space, KNOB_AGGREGATORS, 1, MIN(ranks, MOST_AGGREGATORS_PER_STRIPE), 2);
        return;
    }
    bool chosen = obeys(space, "cb_nodes");
    add_stops(space, KNOB_AGGREGATORS, 1, chosen ? space->nodes : 0, 2);
    if (chosen && per_node > 1)
        add_stops(space, KNOB_AGGREGATORS, 2 * space->nodes,
                  space->nodes * MIN(per_node, MOST_AGGREGATORS_PER_NODE), 2);
}

bool space_from_summary(struct space *space, JsonObject *summary)
{
    JsonObject *system = busiest_file_system(summary);
    if (!system || !json_object_has_member(summary, "io"))
        return false;
    JsonObject *io = json_object_get_object_member(summary, "io");
    JsonObject *file = json_array_get_object_element(json_object_get_array_member(io, "files"), 0);
    *space = (struct space){.nodes = (int)json_object_get_int_member(summary, "nodes"),
                            .type = json_object_get_string_member(system, "type"),
                            .mount = json_object_get_string_member(system, "mount"),
                            .zone = json_object_get_string_member_with_default(system, "zone", ""),
                            .strategy = json_object_get_string_member(file, "strategy"),
                            .obeyed = json_object_get_array_member(io, "obeyed_hints")};
    /* Elsewhere stripes are fixed when the file system is made, or no hint sets them. */
    bool striped = g_str_equal(space->type, "lustre");
    add_stops(space, KNOB_STRIPE_COUNT, 1,
              striped ? json_object_get_int_member(system, "targets") : 0, 2);
    add_stops(space, KNOB_STRIPE_SIZE, MEBIBYTE / 4, striped ? 32 * MEBIBYTE : 0, 2);
    add_aggregator_stops(space, json_object_get_int_member(summary, "ranks"));
    add_stops(space, KNOB_BUFFER_SIZE, MEBIBYTE, obeys(space, "cb_buffer_size") ? 64 * MEBIBYTE : 0,
              4);
    if (obeys(space, "romio_cb_write"))
        add_stops(space, KNOB_COLLECTIVE, 0, 0, 1);
    add_stops(space, KNOB_COLLECTIVE, 1, 1, 1);
    /* Mode 1 is safe only in a program that makes no independent access. */
    add_stops(space, KNOB_LOCK_MODE, 0, 0, 1);
    if (obeys(space, "cray_cb_write_lock_mode"))
        add_stops(space, KNOB_LOCK_MODE, LOCKAHEAD, LOCKAHEAD, 1);
    return true;
}

const char *space_forced_hint(JsonObject *summary)
{
    static const char *const tuned[] = {"striping_factor",
                                        "striping_unit",
                                        "romio_cb_write",
                                        "romio_cb_read",
                                        "cb_nodes",
                                        "cb_buffer_size",
                                        "cb_config_list",
                                        "romio_lustre_co_ratio",
                                        "cray_cb_nodes_multiplier",
                                        "cray_cb_write_lock_mode"};
    JsonObject *forced =
        json_object_get_object_member(json_object_get_object_member(summary, "io"), "forced_hints");
    for (size_t i = 0; i < G_N_ELEMENTS(tuned); i++)
        if (json_object_has_member(forced, tuned[i]))
            return tuned[i];
    return NULL;
}

/* NULL if the run did not use the file system. */
static JsonArray *layouts_in(const struct space *space, JsonObject *summary)
{
    JsonArray *all = json_object_get_array_member(summary, "file_systems");
    for (unsigned i = 0; i < json_array_get_length(all); i++) {
        JsonObject *system = json_array_get_object_element(all, i);
        if (g_str_equal(json_object_get_string_member(system, "mount"), space->mount))
            return json_object_get_array_member(system, "layouts");
    }
    return NULL;
}

static int64_t files_with(JsonArray *layouts, const char *member, const char *value)
{
    int64_t files = 0;
    for (unsigned i = 0; layouts && i < json_array_get_length(layouts); i++) {
        JsonObject *layout = json_array_get_object_element(layouts, i);
        if (g_str_equal(json_object_get_string_member(layout, member), value))
            files += json_object_get_int_member(layout, "files");
    }
    return files;
}

struct restriping space_restriping(const struct space *space, JsonObject *baseline,
                                   JsonObject *trial)
{
    JsonArray *before = layouts_in(space, baseline), *after = layouts_in(space, trial);
    struct restriping restriping = {.in_folders = files_with(after, "from", "folder"),
                                    .by_default = files_with(after, "from", "settings")};
    for (unsigned i = 0; after && i < json_array_get_length(after); i++) {
        const char *layout =
            json_object_get_string_member(json_array_get_object_element(after, i), "layout");
        restriping.changed |=
            files_with(before, "layout", layout) != files_with(after, "layout", layout);
    }
    return restriping;
}

struct choice space_first_guess(const struct space *space)
{
    const int64_t wanted[KNOB_COUNT] = {
        [KNOB_STRIPE_COUNT] = INT64_MAX,
        [KNOB_AGGREGATORS] = counts_by_stripe(space) ? 1 : space->nodes,
        [KNOB_LOCK_MODE] = LOCKAHEAD,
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

/* Adds the line of a hint, unless the driver would ignore it. */
G_GNUC_PRINTF(4, 5)
static void offer(GString *text, const struct space *space, const char *key, const char *format,
                  ...)
{
    if (!obeys(space, key))
        return;
    va_list values;
    va_start(values, format);
    g_autofree char *value = g_strdup_vprintf(format, values);
    va_end(values);
    g_string_append_printf(text, "%s %s\n", key, value);
}

static void offer_aggregators(GString *text, const struct space *space, struct choice choice)
{
    int64_t stripes = value_of(space, choice, KNOB_STRIPE_COUNT);
    int64_t aggregators = value_of(space, choice, KNOB_AGGREGATORS);
    offer(text, space, counts_by_stripe(space) ? "cray_cb_nodes_multiplier" : "cb_nodes",
          "%" PRId64, aggregators);
    if (!counts_by_stripe(space) && aggregators > space->nodes)
        offer(text, space, "cb_config_list", "*:%" PRId64, aggregators / space->nodes);
    /* Otherwise ROMIO's Lustre driver uses one aggregator for each stripe. */
    if (stripes > 0 && aggregators >= 2 * stripes)
        offer(text, space, "romio_lustre_co_ratio", "%" PRId64, aggregators / stripes);
}

char *choice_as_hints(const struct space *space, struct choice choice)
{
    GString *text = g_string_new(NULL);
    int64_t stripes = value_of(space, choice, KNOB_STRIPE_COUNT);
    if (stripes > 0 && !space->stripes_are_fixed)
        g_string_printf(text, "striping_factor %" PRId64 "\nstriping_unit %" PRId64 "\n", stripes,
                        value_of(space, choice, KNOB_STRIPE_SIZE));
    const char *buffering = value_of(space, choice, KNOB_COLLECTIVE) ? "enable" : "disable";
    offer(text, space, "romio_cb_write", "%s", buffering);
    offer(text, space, "romio_cb_read", "%s", buffering);
    if (!value_of(space, choice, KNOB_COLLECTIVE))
        return g_string_free(text, FALSE);
    offer_aggregators(text, space, choice);
    offer(text, space, "cb_buffer_size", "%" PRId64, value_of(space, choice, KNOB_BUFFER_SIZE));
    offer(text, space, "cray_cb_write_lock_mode", "%" PRId64,
          value_of(space, choice, KNOB_LOCK_MODE));
    return g_string_free(text, FALSE);
}

static char *as_cray_variable(const struct space *space, struct choice choice)
{
    g_autofree char *hints = choice_as_hints(space, choice);
    g_strdelimit(g_strdelimit(g_strchomp(hints), " ", '='), "\n", ':');
    return g_strdup_printf("export MPICH_MPIIO_HINTS='*:%s'", hints);
}

char *choice_as_export(const struct space *space, struct choice choice, const char *path)
{
    if (g_str_equal(space->strategy, "cray"))
        return as_cray_variable(space, choice);
    /* Open MPI reads no file of hints, but has a parameter for each of its two. */
    if (g_str_equal(space->strategy, "vulcan"))
        return g_strdup_printf("export OMPI_MCA_io_ompio_num_aggregators=%" PRId64
                               " OMPI_MCA_io_ompio_bytes_per_agg=%" PRId64,
                               value_of(space, choice, KNOB_AGGREGATORS),
                               value_of(space, choice, KNOB_BUFFER_SIZE));
    g_autofree char *absolute = g_canonicalize_filename(path, NULL),
                    *quoted = shell_join((char *[]){absolute, NULL});
    return g_strdup_printf("%sexport ROMIO_HINTS=%s",
                           g_getenv("MPICH_MPIIO_HINTS") ? "unset MPICH_MPIIO_HINTS; " : "",
                           quoted);
}

char **choice_as_options(const struct space *space, struct choice choice)
{
    char **options = g_new0(char *, 3);
    if (value_of(space, choice, KNOB_STRIPE_COUNT) > 0) {
        const char *colon = *space->zone ? ":" : "";
        options[0] = g_strdup_printf("--set=%s%sfs.stripe_count=%" PRId64, space->zone, colon,
                                     value_of(space, choice, KNOB_STRIPE_COUNT));
        options[1] = g_strdup_printf("--set=%s%sfs.stripe_size=%" PRId64, space->zone, colon,
                                     value_of(space, choice, KNOB_STRIPE_SIZE));
    }
    return options;
}

char *choice_as_setstripe(const struct space *space, struct choice choice)
{
    if (value_of(space, choice, KNOB_STRIPE_COUNT) == 0 || space->stripes_are_fixed)
        return NULL;
    int64_t size = value_of(space, choice, KNOB_STRIPE_SIZE);
    return g_strdup_printf("lfs setstripe -c %" PRId64 " -S %" PRId64 "%c OUTPUT_FOLDER",
                           value_of(space, choice, KNOB_STRIPE_COUNT),
                           size < MEBIBYTE ? size >> 10 : size >> 20, size < MEBIBYTE ? 'K' : 'M');
}
