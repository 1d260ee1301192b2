/* `farside replay`. */
#include "replay/replay.h"
#include "base/units.h"
#include "cli/command.h"
#include "sim/overwrite.h"

/* The nth of each belongs to the nth trace. */
struct job_options {
    char **starts, **nodes;
};

static bool describe_job(const struct job_options *options, unsigned index, struct replay_job *job,
                         GError **error)
{
    *job = (struct replay_job){.first_host = -1};
    double seconds = 0;
    if (options->starts && !units_parse(options->starts[index], UNIT_TIME, &seconds, error))
        return error_prefix(error, "--start: ");
    job->start = time_from_seconds(seconds);
    guint64 first;
    if (options->nodes &&
        g_ascii_string_to_unsigned(options->nodes[index], 10, 0, INT_MAX, &first, NULL))
        job->first_host = (int)first;
    else if (options->nodes)
        job->hostfile = options->nodes[index];
    return true;
}

static bool is_one_each(char **values, unsigned traces)
{
    return !values || g_strv_length(values) == traces;
}

int command_replay(int argc, char **argv)
{
    struct sim_options options = {0};
    struct job_options per_job = {0};
    gboolean fresh = FALSE;
    const GOptionEntry entries[] = {
        {"fresh", 0, 0, G_OPTION_ARG_NONE, &fresh,
         "Ignore the platform, settings, hints and placement of the recorded run", NULL},
        {"start", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &per_job.starts,
         "When a job starts; once for each trace", "TIME"},
        {"nodes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &per_job.nodes,
         "A job's first node, from 0, or its hostfile; once for each trace", "FIRST|FILE"},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser = command_parser(
        "replay", "TRACE...", "farside replay --set fs.type=lustre run.trace", false);
    sim_options_add(parser, &options);
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!command_parse(parser, &argc, &argv))
        return EXIT_USAGE;
    unsigned count = (unsigned)argc - 1;
    if (count == 0)
        return command_usage_error("no trace was given");
    if (!is_one_each(per_job.starts, count) || !is_one_each(per_job.nodes, count))
        return command_usage_error("give --start and --nodes once for each trace, or not at all");
    if (count > 1 && (options.trace || options.hostfile || options.smpi_placement))
        return command_usage_error("--trace, --hostfile and --smpi-placement take one job; "
                                   "--nodes places each of several");

    g_autoptr(GError) error = NULL;
    if (!overwrite_check(&options, per_job.nodes, NULL, &error))
        return command_fail(error);
    g_autofree struct replay_job *jobs = g_new(struct replay_job, count);
    for (unsigned i = 0; i < count; i++)
        if (!describe_job(&per_job, i, &jobs[i], &error) ||
            !source_open(&jobs[i].source, argv[i + 1], &error))
            return command_fail(error);
    return replay_run(&(struct replay_request){&options, fresh, jobs, (int)count});
}
