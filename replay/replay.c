#include "replay/replay.h"

#include "base/huge_pages.h"
#include "base/message.h"
#include "base/shell.h"
#include "replay/play/player.h"
#include "replay/recorded.h"
#include "replay/slowdown.h"

static bool describe_job(const struct replay_job *job, const struct sim_options *options,
                         struct sim_job *described, GError **error)
{
    const struct source *source = &job->source;
    int ranks = trace_reader_ranks(source->reader);
    if (options->ranks && options->ranks != ranks)
        return error_set(error, "%s has %d rank%s, and cannot be replayed with %d", source->path,
                         ranks, ranks == 1 ? "" : "s", options->ranks);
    const char *outcome = trace_reader_value(source->reader, "outcome");
    bool cut_short = outcome && !g_str_equal(outcome, "ok");
    if (cut_short)
        message_warn_once(
            "%s: the recorded run did not end well (%s); the trace goes up to that point",
            source->path, outcome);
    *described = (struct sim_job){.name = source->path,
                                  .ranks = ranks,
                                  .first_host = job->first_host,
                                  .hostfile = job->hostfile,
                                  .recorded_outcome = cut_short ? outcome : NULL,
                                  .start = job->start,
                                  .program = player_program(source)};
    return true;
}

static void append_job_options(GString *command, const struct replay_request *request)
{
    bool any_start = false;
    for (int i = 0; i < request->job_count; i++)
        any_start |= request->jobs[i].start > 0;
    for (int i = 0; i < request->job_count; i++) {
        const struct replay_job *job = &request->jobs[i];
        if (any_start)
            g_string_append_printf(command, " --start=%" G_GINT64_FORMAT "ps", job->start);
        if (job->first_host >= 0)
            g_string_append_printf(command, " --nodes=%d", job->first_host);
        if (job->hostfile)
            shell_append(g_string_append(command, " --nodes"), job->hostfile);
    }
}

/* What follows the simulation's options in the command that repeats the replay. */
static char *describe_command_end(const struct replay_request *request)
{
    GString *command = g_string_new(request->fresh ? "--fresh" : NULL);
    append_job_options(command, request);
    for (int i = 0; i < request->job_count; i++) {
        const char *path = request->jobs[i].source.path;
        g_autofree char *operand = g_strconcat(*path == '-' ? "./" : "", path, NULL);
        shell_append(command, operand);
    }
    return g_strchug(g_string_free(command, FALSE));
}

int replay_run(const struct replay_request *request)
{
    g_autoptr(GError) error = NULL;
    struct sim_options options = *request->options;
    g_autofree struct sim_job *jobs = g_new(struct sim_job, (size_t)request->job_count);
    g_autofree char *command_end = describe_command_end(request);
    struct sim_request sim = {.options = &options,
                              .given_options = request->options,
                              .command_end = command_end,
                              .jobs = jobs,
                              .job_count = request->job_count};
    for (int i = 0; i < request->job_count && !error; i++)
        describe_job(&request->jobs[i], &options, &jobs[i], &error);
    if (error || (!request->fresh && !recorded_apply(request, &sim, &options, jobs, &error))) {
        message_print("%s", error->message);
        return EXIT_FAILURE;
    }
    huge_pages_for_heap(true);
    if (request->job_count > 1 && !slowdown_prepare(&sim))
        return EXIT_FAILURE;
    return sim_run(&sim);
}

int replay_file(const char *path, const struct sim_options *options)
{
    g_autoptr(GError) error = NULL;
    struct replay_job job = {.first_host = -1};
    if (!source_open(&job.source, path, &error)) {
        message_print("%s", error->message);
        return EXIT_FAILURE;
    }
    return replay_run(&(struct replay_request){.options = options, .jobs = &job, .job_count = 1});
}
