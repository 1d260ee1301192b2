/* The text that IOR 3.2 and later print. Each result becomes the probe's case for that work. */
#include "studies/calibrate/input.h"
#include "studies/calibrate/ior_command.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The fields of a result: access, bw(MiB/s), perhaps IOPS and latency, and then these, counted from
 * the end: block(KiB), xfer(KiB), open(s), wr/rd(s), close(s), total(s), iter. */
enum { BLOCK_FROM_END = 7, TRANSFER_FROM_END = 6, TOTAL_FROM_END = 2, LEAST_FIELDS = 9 };

/* What has been printed of the run in hand. */
struct test {
    GHashTable *options; /* each "NAME : VALUE" */
    struct ior_command command;
    int release; /* its first number */
    int columns; /* of the table of results, or 0 outside it */
    bool has_command, has_hints, in_hints;
    bool found_file; /* which release 4 and later say */
};

static const char *option(const struct test *test, const char *name)
{
    const char *value = g_hash_table_lookup(test->options, name);
    return value ? value : "";
}

static int count_option(const struct test *test, const char *name)
{
    uint64_t count = g_ascii_strtoull(option(test, name), NULL, 10);
    return count <= G_MAXINT ? (int)count : 0;
}

static bool is_posix(const struct test *test)
{
    return g_ascii_strcasecmp(option(test, "api"), "POSIX") == 0;
}

static bool is_collective(const struct test *test)
{
    return !is_posix(test) && g_str_equal(option(test, "type"), "collective");
}

static bool check_placement(const struct test *test, GError **error)
{
    int64_t tasks = count_option(test, "tasks"), per_node = count_option(test, "clients per node");
    int nodes = count_option(test, "nodes");
    if (!test->has_command || !tasks || !per_node || !count_option(test, "segments"))
        return error_set(error, "IOR's \"Command line\", \"tasks\", \"clients per node\" and "
                                "\"segments\" must come before its results; give its whole output");
    return !nodes || nodes == (tasks + per_node - 1) / per_node ||
           error_set(error,
                     "IOR's tasks must fill the nodes evenly, and %" PRId64 " do not fill %d "
                     "nodes with %" PRId64 " each",
                     tasks, nodes, per_node);
}

static bool check_options(const struct test *test, GError **error)
{
    if (!is_posix(test) && g_ascii_strcasecmp(option(test, "api"), "MPIIO") != 0)
        return error_set(error, "IOR's api must be POSIX or MPIIO, not \"%s\"",
                         option(test, "api"));
    if (test->command.refusal)
        return error_set(error, "the run cannot be used, as %s", test->command.refusal);
    if (g_str_equal(option(test, "ordering in a file"), "random") ||
        *option(test, "stonewallingTime"))
        return error_set(error, "IOR runs with random offsets or a deadline cannot be used");
    if (test->command.view && !is_posix(test) && !is_collective(test))
        return error_set(error,
                         "the run cannot be used, as IOR's useFileView is modelled only with -c");
    if (strchr(option(test, "test filename"), '@'))
        return error_set(error,
                         "the run cannot be used, as @ spreads its files over several places");
    return is_posix(test) || !test->has_hints ||
           error_set(error, "the run cannot be used, as IOR was given hints");
}

/* NULL if this result can be modelled. The run's others may be, even if it cannot. */
static const char *refusal_of(const struct test *test, bool is_read, bool is_first)
{
    const struct ior_command *command = &test->command;
    bool is_flushed = command->sync || command->sync_each || (command->direct && is_posix(test));
    if (!is_first && command->writes && command->many_files && command->keeps && !is_flushed)
        return "with -m -k and no -e, the caches still hold the earlier iterations' files";
    if (!is_read)
        return NULL;
    if (command->read_refusal)
        return command->read_refusal;
    if (g_str_has_prefix(option(test, "ordering inter file"), "random"))
        return "IOR read from tasks chosen at random; use -C";
    if (command->checks_writes && count_option(test, "task offset") > 1)
        return "IOR's releases differ in what -W reads with -Q";
    return NULL;
}

/* An amount above 1 follows the word. */
static void add_word(GString *variant, const char *word, int64_t amount)
{
    if (amount > 0)
        g_string_append_printf(variant, "+%s", word);
    if (amount > 1)
        g_string_append_printf(variant, "%d", (int)MIN(amount, G_MAXINT));
}

static char *variant_of(const struct test *test, bool is_read, bool is_first)
{
    const struct ior_command *command = &test->command;
    bool posix = is_posix(test), writes = command->writes || !is_read;
    bool same_file = !is_first && command->keeps && !command->many_files;
    bool again = same_file && (command->existing || !writes),
         reads = is_read || (again && command->reads);
    bool existing = command->existing && (test->found_file || test->release < 4);
    GString *variant =
        g_string_new(g_str_equal(option(test, "access"), "file-per-process") ? "own" : "shared");
    add_word(variant, "posix", posix);
    add_word(variant, "direct", posix && command->direct);
    add_word(variant, "collective", is_collective(test));
    add_word(variant, "truncate", !posix && writes && test->release >= 4);
    add_word(variant, "sync", writes && command->sync);
    add_word(variant, "sync_each", writes && command->sync_each);
    add_word(variant, "barriers", command->barriers != 0);
    add_word(variant, "existing", writes && existing && (is_first || command->many_files));
    add_word(variant, "cold", !writes);
    add_word(variant, "again", again);
    add_word(variant, "read_back", reads && !is_read);
    add_word(variant, "verify", (is_read || again) && command->checks_writes);
    add_word(variant, "shift", is_read || again ? count_option(test, "task offset") : 0);
    add_word(variant, "pause", is_read || again ? command->pause : 0);
    return g_string_free(variant, FALSE);
}

static char **striping_options(const struct test *test)
{
    const struct ior_command *command = &test->command;
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_autofree char *count = g_strdup_printf("fs.stripe_count=%" PRId64, MAX(command->stripes, 0));
    g_autofree char *size = g_strdup_printf("fs.stripe_size=%" PRId64, command->stripe_size);
    if (is_posix(test) && command->stripes != 0)
        g_strv_builder_add_many(options, "--set", count, NULL);
    if (is_posix(test) && command->stripe_size > 0)
        g_strv_builder_add_many(options, "--set", size, NULL);
    return g_strv_builder_end(options);
}

/* A result's size is rounded, to whole KiB if it is large, and the command's is exact. */
static double bytes_of(const char *kibibytes, int64_t commanded)
{
    double printed = g_ascii_strtod(kibibytes, NULL) * 1024;
    double rounding = strchr(kibibytes, '.') ? 1024 / 200.0 : 1024 / 2.0;
    return commanded > 0 && fabs(printed - (double)commanded) <= rounding ? (double)commanded
                                                                          : printed;
}

static bool read_result(const struct test *test, const char *line, const char *where,
                        struct rows *rows, GError **error)
{
    g_auto(GStrv) fields = g_regex_split_simple("\\s+", line, 0, 0);
    char **end = fields + g_strv_length(fields);
    if (end - fields < LEAST_FIELDS || end - fields != test->columns ||
        !g_regex_match_simple("^\\w+(\\s+([\\d.]+|-|inf))+$", line, 0, 0))
        return error_set(error, "the result is cut short, or is not as IOR prints it");
    double block = bytes_of(end[-BLOCK_FROM_END], test->command.block);
    double transfer = bytes_of(end[-TRANSFER_FROM_END], test->command.transfer);
    if (!(transfer >= 1 && transfer <= G_MAXINT && block >= transfer &&
          block / transfer <= G_MAXINT))
        return error_set(error, "the block and transfer sizes are out of range");
    if (!check_placement(test, error) || !check_options(test, error))
        return false;
    bool is_read = g_str_equal(fields[0], "read"), is_first = g_str_equal(end[-1], "0");
    const char *refusal = refusal_of(test, is_read, is_first);
    if (refusal)
        return error_set(error,
                         "this result cannot be used, as %s. Delete such lines to fit to the rest",
                         refusal);
    g_autofree char *variant = variant_of(test, is_read, is_first);
    g_auto(GStrv) options = striping_options(test);
    struct row row = {.seconds = g_ascii_strtod(end[-TOTAL_FROM_END], NULL), .fitted = true};
    struct probe_case probe = {.test = fields[0],
                               .variant = variant,
                               .ranks = count_option(test, "tasks"),
                               .ranks_per_node = count_option(test, "clients per node"),
                               .writers = count_option(test, "tasks"),
                               .bytes = (int)lround(transfer),
                               .count = (int)lround(block / transfer),
                               .segments = count_option(test, "segments")};
    return rows_add_probe(rows, &row, options, &probe, where, error);
}

static void read_option(struct test *test, const char *line, const char *colon)
{
    char *name = g_strstrip(g_strndup(line, (size_t)(colon - line)));
    if (g_str_equal(name, "Command line")) {
        ior_command_read(colon + 1, &test->command);
        test->has_command = true;
    }
    if (g_str_equal(name, "Options"))
        g_hash_table_remove_all(test->options);
    g_hash_table_insert(test->options, name, g_strstrip(g_strdup(colon + 1)));
}

/* Hints show only with --mpiio.showHints, or in the environment that -vvv lists. */
static void read_other_line(struct test *test, const char *line)
{
    if (g_str_has_prefix(line, "IOR-")) {
        test->release = (int)g_ascii_strtoull(line + strlen("IOR-"), NULL, 10);
        test->has_command = test->has_hints = test->found_file = false;
    }
    test->has_hints |= (test->in_hints && *line != '}') || g_str_has_prefix(line, "IOR_HINT_");
    test->found_file |= strstr(line, "exists already and will be overwritten") != NULL;
    test->in_hints = g_str_has_prefix(line, "hints passed to");
    if (g_str_has_prefix(line, "access") && strstr(line, "bw(MiB/s)")) {
        g_auto(GStrv) names = g_regex_split_simple("\\s+", line, 0, 0);
        test->columns = (int)g_strv_length(names);
    } else if (g_str_has_prefix(line, "Summary of all tests") || g_str_has_prefix(line, "Max ") ||
               g_str_has_prefix(line, "Operation ")) {
        test->columns = 0;
    } else if (strchr(line, ':')) {
        read_option(test, line, strchr(line, ':'));
    }
}

bool input_read_ior(const struct input *input, struct rows *rows, GError **error)
{
    g_autoptr(GHashTable) options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct test test = {.options = options};
    bool read = true;
    for (int i = 0; read && input->lines[i]; i++) {
        const char *line = input->lines[i];
        g_autofree char *where = g_strdup_printf("%s:%d", input->path, i + 1);
        if (test.columns && g_regex_match_simple("^(write|read)\\s+\\d", line, 0, 0))
            read =
                read_result(&test, line, where, rows, error) || error_prefix(error, "%s: ", where);
        else if (*line)
            read_other_line(&test, line);
    }
    ior_command_clear(&test.command);
    return read;
}
