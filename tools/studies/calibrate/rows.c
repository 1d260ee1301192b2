#include "studies/calibrate/rows.h"

#include "base/prefix.h"
#include "base/shell.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    unsigned traits;
} tests[] = {{"pingpong", TRAIT_MESSAGE},
             {"stream", TRAIT_MESSAGE},
             {"ring", TRAIT_MESSAGE},
             {"barrier", TRAIT_MESSAGE},
             {"window", TRAIT_WINDOW},
             {"put", TRAIT_RMA},
             {"get", TRAIT_RMA},
             {"accumulate", TRAIT_RMA | TRAIT_ACCUMULATE},
             {"fetch_op", TRAIT_RMA | TRAIT_ATOMIC},
             {"compare_swap", TRAIT_RMA | TRAIT_ATOMIC},
             {"lock", TRAIT_RMA},
             {"fence", TRAIT_RMA},
             {"post_start", TRAIT_RMA},
             {"write", TRAIT_WRITE},
             {"read", TRAIT_READ}};

#define VARIANT_WORD \
    "(plain|allocate|create|dynamic|busy|char|int|float|shared|own|posix|direct|collective|" \
    "truncate|" \
    "sync|sync_each|barriers|existing|cold|again|read_back|verify|shift\\d*|pause\\d*)"

struct rows rows_new(void)
{
    return (struct rows){g_array_new(FALSE, FALSE, sizeof(struct row)),
                         g_array_new(FALSE, FALSE, sizeof(struct run)),
                         g_hash_table_new(g_str_hash, g_str_equal), false};
}

/* Rows with the same words and group share a run. */
static unsigned find_run(struct rows *rows, char **words, const char *group, const char *where)
{
    g_autofree char *joined = g_strjoinv("\n", words);
    g_autofree char *key = g_strconcat(group, "\n", joined, NULL);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(rows->run_numbers, key));
    if (number)
        return number - 1;
    struct run run = {g_ptr_array_new_null_terminated(0, g_free, TRUE), g_strdup(where)};
    for (; *words; words++)
        g_ptr_array_add(run.words, g_strdup(*words));
    g_array_append_val(rows->runs, run);
    g_hash_table_insert(rows->run_numbers, g_steal_pointer(&key),
                        GUINT_TO_POINTER(rows->runs->len));
    return rows->runs->len - 1;
}

static bool admit(const struct rows *rows, const struct row *row, GError **error)
{
    if (rows->rows->len == ROWS_MOST)
        return error_set(error, "there are more than %d rows", ROWS_MOST);
    return (row->seconds > 0 && isfinite(row->seconds)) ||
           error_set(error, "a measured time must be above 0");
}

bool rows_add_command(struct rows *rows, const struct row *row, char **options, const char *command,
                      const char *where, GError **error)
{
    g_auto(GStrv) typed = NULL;
    if (!admit(rows, row, error))
        return false;
    if (!g_shell_parse_argv(command, NULL, &typed, error))
        return error_prefix(error, "the command \"%s\": ", command);
    char **rest = typed + (g_str_equal(typed[0], "farside") && typed[1]);
    bool has_verb = g_str_equal(*rest, "run") || g_str_equal(*rest, "replay");
    g_auto(GStrv) words = WORDS_JOIN(WORDS(has_verb ? *rest : "run"), options, rest + has_verb);

    struct row added = *row;
    added.name = row->name ? g_strdup(row->name) : shell_join(words + 1);
    added.marker = g_strdup(row->marker);
    added.run = find_run(rows, words, "", where);
    g_array_append_val(rows->rows, added);
    rows->has_commands = true;
    return true;
}

static unsigned traits_of(const struct probe_case *probe)
{
    unsigned traits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++)
        if (g_str_equal(probe->test, tests[i].name))
            traits = tests[i].traits;
    if (!(traits & (TRAIT_MESSAGE | TRAIT_RMA)))
        return traits;
    return traits | (strstr(probe->variant, "busy") ? TRAIT_BUSY : 0) |
           (probe->peer < probe->ranks_per_node ? TRAIT_WITHIN_NODE : TRAIT_BETWEEN_NODES);
}

/* Without commas, so that cut and awk can read the table of rows. */
static char *name_of(const struct probe_case *probe, unsigned traits, char **options)
{
    GString *name = g_string_new(probe->test);
    if (!g_str_equal(probe->variant, "plain"))
        g_string_append_printf(name, " (%s)", probe->variant);
    if (probe->count > 1)
        g_string_append_printf(name, " %d x", probe->count);
    g_string_append_printf(name, " %s", units_format(probe->bytes, UNIT_SIZE).text);
    if (traits & (TRAIT_WRITE | TRAIT_READ))
        g_string_append_printf(name, " by %d writer%s", probe->writers,
                               probe->writers == 1 ? "" : "s");
    if (probe->stripes)
        g_string_append_printf(name, " on %d stripe%s", probe->stripes,
                               probe->stripes == 1 ? "" : "s");
    if (traits & (TRAIT_WITHIN_NODE | TRAIT_BETWEEN_NODES))
        g_string_append(name, traits & TRAIT_WITHIN_NODE ? " within a node" : " between nodes");
    for (; *options; options++)
        if (**options != '-')
            g_string_append_printf(name, " %s", *options);
    return g_string_free(name, FALSE);
}

static char **probe_words(const struct probe_case *probe, char **options)
{
    g_autofree char *program = prefix_path(FARSIDE_LIB_DIR "/farside-probe");
    g_autofree char *ranks = g_strdup_printf("%d", probe->ranks);
    g_autofree char *per_node = g_strdup_printf("%d", probe->ranks_per_node);
    return WORDS_JOIN(
        WORDS("run", "-n", ranks, "--ranks-per-node", per_node), options,
        WORDS("--set", "compute.mode=off", "--set", "io.data=discard", program, "--quick"));
}

bool rows_add_probe(struct rows *rows, const struct row *row, char **options,
                    const struct probe_case *probe, const char *where, GError **error)
{
    struct row added = *row;
    added.traits = traits_of(probe);
    if (!added.traits)
        return error_set(error, "the probe has no test \"%s\"", probe->test);
    if (!g_regex_match_simple("^" VARIANT_WORD "(\\+" VARIANT_WORD ")*$", probe->variant, 0, 0))
        return error_set(error, "the probe has no variant \"%s\"", probe->variant);
    if (!admit(rows, row, error))
        return false;
    g_autofree char *text = g_strdup_printf("%s,%s,%d,%d,%d,%d,%d,%d", probe->test, probe->variant,
                                            probe->peer, probe->writers, probe->stripes,
                                            probe->bytes, probe->count, probe->segments);
    g_auto(GStrv) words = probe_words(probe, options);
    /* A file test has a run to itself, where no other has left dirty data behind. */
    added.run = find_run(rows, words, added.traits & (TRAIT_WRITE | TRAIT_READ) ? text : "", where);
    added.name = row->name ? g_strdup(row->name) : name_of(probe, added.traits, options);
    added.marker = g_strconcat(",", text, ",", NULL);
    g_array_append_val(rows->rows, added);
    GPtrArray *cases = g_array_index(rows->runs, struct run, added.run).words;
    if (!g_ptr_array_find_with_equal_func(cases, text, g_str_equal, NULL))
        g_ptr_array_add(cases, g_steal_pointer(&text));
    return true;
}
