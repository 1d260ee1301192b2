#include "studies/calibrate/rows.h"

#include "base/message.h"
#include "base/prefix.h"
#include "base/shell.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

enum {
    CHAIN = TRAIT_MESSAGE | TRAIT_TEAM,
    COLLECTIVE = CHAIN | TRAIT_COLLECTIVE,
    REDUCTION = COLLECTIVE | TRAIT_REDUCTION,
};

enum { LEAST_MEDIUM = 256, LEAST_LARGE = 64 << 10, LEAST_BULK = 1 << 20 };

static const struct {
    const char *name;
    unsigned traits;
} tests[] = {{"pingpong", TRAIT_MESSAGE},
             {"pingping", TRAIT_MESSAGE},
             {"stream", TRAIT_MESSAGE},
             {"ring", TRAIT_MESSAGE},
             {"barrier", TRAIT_MESSAGE},
             {"sendrecv", CHAIN},
             {"exchange", CHAIN},
             {"bcast", COLLECTIVE},
             {"gather", COLLECTIVE},
             {"gatherv", COLLECTIVE},
             {"scatter", COLLECTIVE},
             {"scatterv", COLLECTIVE},
             {"allgather", COLLECTIVE},
             {"allgatherv", COLLECTIVE},
             {"alltoall", COLLECTIVE},
             {"alltoallv", COLLECTIVE},
             {"reduce", REDUCTION},
             {"allreduce", REDUCTION},
             {"reduce_scatter", REDUCTION},
             {"reduce_scatter_block", REDUCTION},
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
             {"read", TRAIT_READ},
             {"create", TRAIT_CREATE},
             {"stat", TRAIT_STAT},
             {"reopen", TRAIT_REOPEN},
             {"remove", TRAIT_REMOVE},
             {"compute", TRAIT_CORE},
             {"sweep", TRAIT_MEMORY | TRAIT_BULK},
             {"touch", TRAIT_MEMORY | TRAIT_SMALL_CALLS}};

#define VARIANT_WORD \
    "(plain|allocate|create|dynamic|busy|char|int|float|shared|own|posix|direct|collective|" \
    "truncate|double|apart|rotate|steady|no_stat|(deadline|along|take)\\d*|" \
    "sync|sync_each|barriers|existing|cold|again|read_back|verify|shift\\d*|pause\\d*)"

struct rows rows_new(void)
{
    return (struct rows){g_array_new(FALSE, FALSE, sizeof(struct row)),
                         g_array_new(FALSE, FALSE, sizeof(struct run)),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_ptr_array_new_null_terminated(1, g_free, TRUE),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         false};
}

void rows_add_word(GString *variant, const char *word, int64_t amount)
{
    if (amount > 0)
        g_string_append_printf(variant, "+%s", word);
    if (amount > 1)
        g_string_append_printf(variant, "%d", (int)MIN(amount, G_MAXINT));
}

void rows_leave_out(const char *where, const char *what, const char *reason)
{
    message_warn_once("%s: %s is left out, as %s", where, what, reason);
}

/* Rows with the same words and group share a run. */
static unsigned find_run(struct rows *rows, char **words, const char *group, const char *where)
{
    g_autofree char *joined = g_strjoinv("\n", words);
    g_autofree char *key = g_strconcat(group, "\n", joined, NULL);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(rows->run_numbers, key));
    if (number)
        return number - 1;
    struct run run = {g_ptr_array_new_null_terminated(0, g_free, TRUE), g_strdup(where), 0};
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

/* The ranks that take part in a team's test, or in a barrier. 0 for other tests. */
static int members_of(const struct probe_case *probe, unsigned traits)
{
    if (traits & TRAIT_TEAM)
        return probe->writers ? probe->writers : probe->ranks;
    return g_str_equal(probe->test, "barrier") ? probe->ranks : 0;
}

static unsigned places_of(const struct probe_case *probe, int members)
{
    if (members == 0 && probe->peer >= probe->ranks_per_node)
        return TRAIT_BETWEEN_NODES;
    if (members == 0)
        return TRAIT_WITHIN_NODE | (probe->peer > 1 ? TRAIT_FAR_CORE : 0);
    return (probe->ranks_per_node > 1 ? TRAIT_WITHIN_NODE : 0) |
           (members > probe->ranks_per_node ? TRAIT_BETWEEN_NODES : 0);
}

static unsigned size_of(const struct probe_case *probe)
{
    return probe->bytes >= LEAST_LARGE    ? TRAIT_LARGE
           : probe->bytes >= LEAST_MEDIUM ? TRAIT_MEDIUM
                                          : 0;
}

static unsigned traits_of_data(const struct probe_case *probe, bool is_shared)
{
    double calls = (double)probe->count * probe->segments;
    bool is_small = probe->bytes < LEAST_LARGE;
    return (is_shared && probe->segments > 1 ? TRAIT_INTERLEAVED : 0) |
           (is_small ? TRAIT_SMALL_CALLS : 0) | (is_small && calls == 1 ? TRAIT_SMALL_FILES : 0) |
           (calls * probe->bytes * probe->writers >= LEAST_BULK ? TRAIT_BULK : 0) |
           (strstr(probe->variant, "direct") ? TRAIT_DIRECT : 0);
}

static unsigned traits_of_files(const struct probe_case *probe, bool is_metadata)
{
    const char *variant = probe->variant;
    bool has_nodes = probe->writers > 1 && probe->ranks > probe->ranks_per_node;
    bool is_shared = has_nodes && !strstr(variant, "own");
    bool is_handed_over = has_nodes && strstr(variant, "take") &&
                          (strstr(variant, "along") || strstr(variant, "shift"));
    bool crowds_cache = !is_metadata && probe->writers > 1 && !has_nodes &&
                        !g_regex_match_simple("own|sync|direct|collective", variant, 0, 0);
    return (crowds_cache ? TRAIT_CONTENDED : 0) | (is_shared ? TRAIT_SHARED : 0) |
           (strstr(variant, "sync_each") ? TRAIT_SYNC_EACH : 0) |
           (!is_metadata     ? traits_of_data(probe, is_shared)
            : is_handed_over ? TRAIT_HANDED_OVER
                             : TRAIT_SMALL_FILES);
}

static unsigned traits_of(const struct probe_case *probe)
{
    unsigned traits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++)
        if (g_str_equal(probe->test, tests[i].name))
            traits = tests[i].traits;
    if (traits & TRAITS_FILES)
        return traits | traits_of_files(probe, traits & TRAITS_METADATA);
    if (traits & TRAIT_MEMORY && probe->writers > 1)
        return traits | TRAIT_CONTENDED;
    if (!(traits & (TRAIT_MESSAGE | TRAIT_RMA)))
        return traits;
    int members = members_of(probe, traits);
    bool contends =
        traits & TRAIT_RMA ? probe->writers > 1 : MIN(members, probe->ranks_per_node) > 2;
    return traits | (strstr(probe->variant, "busy") ? TRAIT_BUSY : 0) |
           (contends ? TRAIT_CONTENDED : 0) | size_of(probe) | places_of(probe, members);
}

bool rows_moves_nothing(const struct probe_case *probe)
{
    int element = strstr(probe->variant, "char")                                     ? 1
                  : strstr(probe->variant, "int") || strstr(probe->variant, "float") ? 4
                                                                                     : 8;
    if (g_str_equal(probe->test, "reduce_scatter_block"))
        return probe->bytes / element < probe->ranks;
    return traits_of(probe) & TRAIT_COLLECTIVE && probe->bytes == 0;
}

static void append_count(GString *name, const char *word, int count, const char *noun)
{
    g_string_append_printf(name, " %s %d %s%s", word, count, noun, count == 1 ? "" : "s");
}

/* Without commas, so that cut and awk can read the table of rows. */
static char *name_of(const struct probe_case *probe, unsigned traits, double scale, char **options)
{
    GString *name = g_string_new(probe->test);
    int members = members_of(probe, traits);
    if (!g_str_equal(probe->variant, "plain"))
        g_string_append_printf(name, " (%s)", probe->variant);
    if (probe->count > 1 && !members)
        g_string_append_printf(name, " %d x", probe->count);
    g_string_append_printf(
        name, " %s", traits & TRAIT_CORE ? "a round" : units_format(probe->bytes, UNIT_SIZE).text);
    if (traits & TRAITS_FILES)
        append_count(name, "by", probe->writers, "writer");
    else if (members || traits & TRAIT_CONTENDED)
        append_count(name, "by", members ? members : probe->writers, "rank");
    if (probe->stripes)
        append_count(name, "on", probe->stripes, "stripe");
    if (members)
        append_count(name, "on", (members - 1) / probe->ranks_per_node + 1, "node");
    else if (traits & TRAIT_RMA && probe->peer == 0)
        g_string_append(name, " on rank 0 itself");
    else if (traits & (TRAIT_WITHIN_NODE | TRAIT_BETWEEN_NODES))
        g_string_append(name, traits & TRAIT_WITHIN_NODE ? " within a node" : " between nodes");
    if (traits & TRAIT_FAR_CORE && !(traits & TRAIT_CONTENDED))
        g_string_append_printf(name, " with rank %d", probe->peer);
    if (scale >= 2)
        g_string_append_printf(name, " scaled by %.0f", scale);
    for (; options && *options; options++)
        if (**options != '-')
            g_string_append_printf(name, " %s", *options);
    return g_string_free(name, FALSE);
}

static char **probe_words(const struct probe_case *probe, unsigned traits, char **options)
{
    g_autofree char *program = prefix_path(FARSIDE_LIB_DIR "/farside-probe");
    g_autofree char *ranks = g_strdup_printf("%d", probe->ranks);
    g_autofree char *per_node = g_strdup_printf("%d", probe->ranks_per_node);
    /* Buffers may not fit in this machine. Only a list of this many requests must not be folded. */
    enum { MANY_REQUESTS = 1 << 17 };
    bool folds = traits & (TRAIT_TEAM | TRAIT_CORE) || probe->count < MANY_REQUESTS;
    char **folding = folds ? WORDS("--set", "memory.fold_threshold=1MiB") : NULL;
    return WORDS_JOIN(
        WORDS("run", "-n", ranks, "--ranks-per-node", per_node), options, folding,
        WORDS("--set", "compute.mode=off", "--set", "io.data=discard", program, "--quick"));
}

bool rows_add_probe(struct rows *rows, const struct row *row, char **options,
                    const struct probe_case *probe, const char *where, GError **error)
{
    struct row added = *row;
    added.traits = traits_of(probe);
    added.writers = probe->writers;
    if (!added.traits)
        return error_set(error, "the probe has no test \"%s\"", probe->test);
    if (!g_regex_match_simple("^" VARIANT_WORD "(\\+" VARIANT_WORD ")*$", probe->variant, 0, 0))
        return error_set(error, "the probe has no variant \"%s\"", probe->variant);
    if (!admit(rows, row, error))
        return false;
    g_autofree char *text = g_strdup_printf("%s,%s,%d,%d,%d,%d,%d,%d", probe->test, probe->variant,
                                            probe->peer, probe->writers, probe->stripes,
                                            probe->bytes, probe->count, probe->segments);
    g_auto(GStrv) words = probe_words(probe, added.traits, options);
    /* A file test has a run to itself, where no other has left dirty data behind. The phases of
     * one set of small files are one test. */
    const char *group = added.traits & TRAITS_METADATA ? strchr(text, ',')
                        : added.traits & TRAITS_FILES  ? text
                                                       : "";
    added.run = find_run(rows, words, group, where);
    g_array_index(rows->runs, struct run, added.run).traits |= added.traits;
    added.name =
        row->name ? g_strdup(row->name) : name_of(probe, added.traits, row->scale, options);
    added.marker = g_strconcat(",", text, ",", NULL);
    g_array_append_val(rows->rows, added);
    GPtrArray *cases = g_array_index(rows->runs, struct run, added.run).words;
    if (!g_ptr_array_find_with_equal_func(cases, text, g_str_equal, NULL))
        g_ptr_array_add(cases, g_steal_pointer(&text));
    return true;
}
