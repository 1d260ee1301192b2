#include "studies/calibrate/ior_run.h"

#include "base/shell.h"
#include "studies/calibrate/ior_size.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A core compares about 8 GB/s, so up to this rate -R takes at most an eighth of a task's time. */
static const double MOST_CHECKED_RATE = 1e9;
/* What is written for this long is taken to have left the servers' caches. */
static const double OUTLASTS_CACHES = 60;

struct ior_run ior_run_new(char **row_options)
{
    return (struct ior_run){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                            .row_options = row_options};
}

void ior_run_clear(struct ior_run *run)
{
    g_hash_table_unref(run->options);
}

void ior_run_begin(struct ior_run *run, const char *release)
{
    run->release = (int)g_ascii_strtoull(release, NULL, 10);
    run->has_command = run->has_hints = run->found_file = run->wrote_unevenly = false;
    run->bytes_written = 0;
}

void ior_run_set_option(struct ior_run *run, const char *name, const char *value)
{
    if (g_str_equal(name, "Command line")) {
        run->command = ior_command_read(value);
        run->has_command = true;
    }
    if (g_str_equal(name, "Options"))
        g_hash_table_remove_all(run->options);
    g_hash_table_insert(run->options, g_strdup(name), g_strdup(value));
}

/* Hints show only with --mpiio.showHints, or in the environment that -vvv lists. */
void ior_run_read_remark(struct ior_run *run, const char *line)
{
    run->has_hints |= (run->in_hints && *line != '}') || g_str_has_prefix(line, "IOR_HINT_");
    run->found_file |= strstr(line, "exists already and will be overwritten") != NULL;
    run->in_hints = g_str_has_prefix(line, "hints passed to");
}

static const char *option(const struct ior_run *run, const char *name)
{
    const char *value = g_hash_table_lookup(run->options, name);
    return value ? value : "";
}

static int count_option(const struct ior_run *run, const char *name)
{
    uint64_t count = g_ascii_strtoull(option(run, name), NULL, 10);
    return count <= G_MAXINT ? (int)count : 0;
}

static bool is_posix(const struct ior_run *run)
{
    return g_ascii_strcasecmp(option(run, "api"), "POSIX") == 0;
}

static bool is_collective(const struct ior_run *run)
{
    return !is_posix(run) && g_str_equal(option(run, "type"), "collective");
}

static bool check_placement(const struct ior_run *run, GError **error)
{
    int64_t tasks = count_option(run, "tasks"), per_node = count_option(run, "clients per node");
    int nodes = count_option(run, "nodes");
    if (!run->has_command || !tasks || !per_node || !count_option(run, "segments"))
        return error_set(error, "IOR's \"Command line\", \"tasks\", \"clients per node\" and "
                                "\"segments\" must come before its results; give its whole output");
    return !nodes || nodes == (tasks + per_node - 1) / per_node ||
           error_set(error,
                     "IOR's tasks must fill the nodes evenly, and %" PRId64 " do not fill %d "
                     "nodes with %" PRId64 " each",
                     tasks, nodes, per_node);
}

static bool check_options(const struct ior_run *run, GError **error)
{
    if (!is_posix(run) && g_ascii_strcasecmp(option(run, "api"), "MPIIO") != 0)
        return error_set(error, "IOR's api must be POSIX or MPIIO, not \"%s\"", option(run, "api"));
    if (run->command.refusal)
        return error_set(error, "the run cannot be used, as %s", run->command.refusal);
    if (g_str_equal(option(run, "ordering in a file"), "random"))
        return error_set(error, "IOR runs with random offsets cannot be used");
    if (run->command.view && !is_posix(run) && !is_collective(run))
        return error_set(error,
                         "the run cannot be used, as IOR's useFileView is modelled only with -c");
    if (strchr(option(run, "test filename"), '@'))
        return error_set(error,
                         "the run cannot be used, as @ spreads its files over several places");
    return is_posix(run) || !run->has_hints ||
           error_set(error, "the run cannot be used, as IOR was given hints");
}

static int deadline_of(const struct ior_run *run)
{
    return MAX(count_option(run, "stonewallingTime"),
               (int)CLAMP(run->command.deadline, 0, G_MAXINT));
}

/* Whether tasks may have stopped before the end of their blocks. */
static bool may_stop_early(const struct ior_run *run)
{
    return deadline_of(run) || run->command.status_file || run->command.most_transfers > 0;
}

static bool is_direct(const struct ior_run *run)
{
    return run->command.direct && is_posix(run);
}

static bool is_flushed(const struct ior_run *run)
{
    return run->command.sync || run->command.sync_each || is_direct(run);
}

static bool reads_other_node(const struct ior_run *run)
{
    int nodes = (count_option(run, "tasks") - 1) / count_option(run, "clients per node") + 1;
    return count_option(run, "task offset") % nodes != 0;
}

/* Whether a later iteration finds the file of the one before it. */
static bool is_again(const struct ior_run *run, const struct ior_result *result)
{
    const struct ior_command *command = &run->command;
    return !result->is_first && command->keeps && !command->many_files &&
           (command->existing || (result->is_read && !command->writes));
}

static double bytes_moved(const struct ior_result *result)
{
    return result->bytes_per_second * result->seconds;
}

/* The probe writes only as much as it reads, which matters unless the caches are out of play. */
static bool reads_part_of_cached(const struct ior_run *run, const struct ior_result *result)
{
    return may_stop_early(run) && bytes_moved(result) < (1 - IOR_ROUNDING) * run->bytes_written &&
           !is_direct(run) && !(is_flushed(run) && reads_other_node(run));
}

static const char *refusal_of_read(const struct ior_run *run, const struct ior_result *result)
{
    const struct ior_command *command = &run->command;
    bool is_check_slight =
        may_stop_early(run) &&
        result->bytes_per_second <= MOST_CHECKED_RATE * count_option(run, "tasks");
    if (command->checks_reads && !is_check_slight)
        return "IOR's -R times the comparison of the data too";
    if (command->reorders_at_random ||
        g_str_has_prefix(option(run, "ordering inter file"), "random"))
        return "IOR's -Z reads from tasks chosen at random; use -C";
    if (command->checks_writes && count_option(run, "task offset") > 1)
        return "IOR's releases differ in what -W reads with -Q";
    if (command->status_file && !command->writes && !reads_other_node(run) && !is_direct(run))
        return "each node read what it had written in an earlier run, and may still have cached";
    if (reads_part_of_cached(run, result))
        return "the deadline stopped a read of data that may have been cached; use -e and -C";
    return NULL;
}

/* NULL if this result can be modelled. The run's others may be, even if it cannot. */
static const char *refusal_of(const struct ior_run *run, const struct ior_result *result)
{
    const struct ior_command *command = &run->command;
    if (!result->is_first && command->writes && command->many_files && command->keeps &&
        !is_flushed(run))
        return "with -m -k and no -e, the caches still hold the earlier iterations' files";
    bool reads =
        result->is_read || (is_again(run, result) && (command->reads || command->checks_writes));
    if (reads && run->wrote_unevenly)
        return "the deadline left the tasks with unequal data to read; use "
               "-O stoneWallingWearOut=1";
    return result->is_read ? refusal_of_read(run, result) : NULL;
}

/* Whether a part of the work runs at the rate of the whole, as it would not if caches held it. */
static bool has_steady_rate(const struct ior_run *run, const struct ior_result *result,
                            bool stopped)
{
    if (is_again(run, result) || (result->is_read && run->command.checks_writes))
        return false;
    if (!result->is_read)
        return is_flushed(run);
    return !run->command.writes || (is_flushed(run) && reads_other_node(run) && stopped &&
                                    deadline_of(run) >= OUTLASTS_CACHES);
}

static char *variant_of(const struct ior_run *run, const struct ior_result *result,
                        const struct ior_size *size)
{
    const struct ior_command *command = &run->command;
    bool posix = is_posix(run), is_read = result->is_read, again = is_again(run, result);
    bool writes = !is_read || (command->writes && !size->is_part);
    bool follows = (is_read && !size->is_part) || again;
    bool existing = command->existing && (run->found_file || run->release < 4);
    GString *variant = g_string_new(size->own_files ? "own" : "shared");
    rows_add_word(variant, "posix", posix);
    rows_add_word(variant, "direct", is_direct(run));
    rows_add_word(variant, "collective", is_collective(run));
    rows_add_word(variant, "truncate", !posix && writes && run->release >= 4);
    rows_add_word(variant, "sync", writes && command->sync);
    rows_add_word(variant, "sync_each", writes && command->sync_each);
    rows_add_word(variant, "barriers", command->barriers != 0);
    rows_add_word(variant, "existing",
                  writes && existing && (result->is_first || command->many_files));
    rows_add_word(variant, "cold", !writes);
    rows_add_word(variant, "again", again);
    rows_add_word(variant, "read_back", again && command->reads && !is_read);
    rows_add_word(variant, "verify", follows && command->checks_writes);
    rows_add_word(variant, "shift", follows ? count_option(run, "task offset") : 0);
    rows_add_word(variant, "pause", follows ? command->pause : 0);
    rows_add_word(variant, "steady", size->is_part);
    rows_add_word(variant, "deadline", size->deadline_milliseconds);
    return g_string_free(variant, FALSE);
}

static char **options_of(const struct ior_run *run)
{
    const struct ior_command *command = &run->command;
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_autofree char *count = g_strdup_printf("fs.stripe_count=%" PRId64, MAX(command->stripes, 0));
    g_autofree char *size = g_strdup_printf("fs.stripe_size=%" PRId64, command->stripe_size);
    if (is_posix(run) && command->stripes != 0)
        g_strv_builder_add_many(options, "--set", count, NULL);
    if (is_posix(run) && command->stripe_size > 0)
        g_strv_builder_add_many(options, "--set", size, NULL);
    g_auto(GStrv) striping = g_strv_builder_end(options);
    return WORDS_JOIN(run->row_options, striping);
}

/* What to simulate for the transfers that the tasks really made. */
static struct ior_size size_of(struct ior_run *run, const struct ior_result *result)
{
    struct ior_size size = {.own_files = g_str_equal(option(run, "access"), "file-per-process"),
                            .tasks = count_option(run, "tasks"),
                            .transfer = (int)lround(result->transfer),
                            .count = (int)lround(result->block / result->transfer),
                            .segments = count_option(run, "segments"),
                            .scale = 1};
    if (!may_stop_early(run))
        return size;
    bool stopped = ior_size_stop_at(&size, bytes_moved(result));
    bool wears_out = run->command.wears_out || count_option(run, "stoneWallingWearOut");
    bool is_uneven = stopped && deadline_of(run) && !wears_out && !is_collective(run);
    if (has_steady_rate(run, result, stopped) && result->moving_seconds > 0)
        ior_size_take_part(&size);
    if (is_uneven)
        size.deadline_milliseconds =
            (int)CLAMP(1e3 * MIN(deadline_of(run), result->seconds) / size.scale, 1, G_MAXINT);
    if (size.is_part)
        size.scale *= result->seconds / result->moving_seconds;
    if (!result->is_read) {
        run->wrote_unevenly = is_uneven;
        run->bytes_written = bytes_moved(result);
    }
    return size;
}

static bool check_sizes(const struct ior_run *run, const struct ior_result *result, GError **error)
{
    if (!(result->transfer >= 1 && result->transfer <= G_MAXINT &&
          result->block >= result->transfer && result->block / result->transfer <= G_MAXINT))
        return error_set(error, "the block and transfer sizes are out of range");
    double moved = bytes_moved(result);
    return !may_stop_early(run) || (moved > 0 && isfinite(moved)) ||
           error_set(error, "a run with a deadline needs a bandwidth and a time above 0");
}

bool ior_run_add_result(struct ior_run *run, const struct ior_result *result, const char *where,
                        struct rows *rows, GError **error)
{
    if (!check_placement(run, error) || !check_sizes(run, result, error) ||
        !check_options(run, error))
        return false;
    struct ior_size size = size_of(run, result);
    const char *refusal = refusal_of(run, result);
    if (refusal && may_stop_early(run)) {
        rows_leave_out(where, "this result", refusal);
        return true;
    }
    if (refusal)
        return error_set(error,
                         "this result cannot be used, as %s. Delete such lines to fit to the rest",
                         refusal);
    g_autofree char *variant = variant_of(run, result, &size);
    g_auto(GStrv) options = options_of(run);
    struct row row = {.seconds = result->seconds, .scale = size.scale, .fitted = true};
    struct probe_case probe = {.test = result->is_read ? "read" : "write",
                               .variant = variant,
                               .ranks = size.tasks,
                               .ranks_per_node = count_option(run, "clients per node"),
                               .writers = size.tasks,
                               .bytes = size.transfer,
                               .count = size.count,
                               .segments = size.segments};
    return rows_add_probe(rows, &row, options, &probe, where, error);
}

static void set_count(struct ior_run *run, const char *name, int64_t count)
{
    g_hash_table_insert(run->options, g_strdup(name), g_strdup_printf("%" PRId64, count));
}

bool ior_run_add_rate(const char *line, struct job_rate rate, char **row_options, const char *where,
                      struct rows *rows, GError **error)
{
    g_auto(ior_run) run = ior_run_new(row_options);
    ior_run_begin(&run, "4");
    ior_run_set_option(&run, "Command line", line);
    const struct ior_command *command = &run.command;
    int64_t segments = MAX(command->segments, 1);
    ior_run_set_option(&run, "api", command->api ? command->api : "POSIX");
    ior_run_set_option(&run, "access", command->own_files ? "file-per-process" : "");
    ior_run_set_option(&run, "type", command->collective ? "collective" : "");
    set_count(&run, "segments", segments);
    set_count(&run, "task offset", command->reorders ? command->offset : 0);
    set_count(&run, "tasks", rate.ranks);
    set_count(&run, "clients per node", MIN(rate.ranks_per_node, rate.ranks));
    double most_bytes = (double)command->block * (double)segments * rate.ranks;
    double seconds = MIN(rate.most_seconds, most_bytes / rate.per_second);
    struct ior_result result = {.is_read = !command->writes,
                                .is_first = true,
                                .block = (double)command->block,
                                .transfer = (double)command->transfer,
                                .bytes_per_second = rate.per_second,
                                .seconds = seconds,
                                .moving_seconds = seconds};
    return ior_run_add_result(&run, &result, where, rows, error);
}
