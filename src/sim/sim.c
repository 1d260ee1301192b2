#include "sim/sim.h"

#include "base/message.h"
#include "base/output.h"
#include "base/units.h"
#include "event/rank.h"
#include "models/network/network.h"
#include "mpi/core/describe.h"
#include "overlay/overlay.h"
#include "sim/aftermath.h"
#include "sim/closing.h"
#include "sim/files.h"
#include "sim/progress.h"
#include "sim/seat.h"
#include "sim/setup.h"
#include "sim/stop_report.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct run_description run;
static struct {
    const struct sim_request *request;
    bool quiet;
    int running; /* ranks that have not ended */
    sim_time *job_ends;
    int status;             /* of the first rank that failed */
    char *failure;          /* how it did */
    struct engine_mark end; /* of the last rank */
    struct run_durability durability;
    bool closing;
} state = {.durability.time = TIME_NEVER};

static void note_failure(int status, char *text)
{
    if (state.failure) {
        g_free(text);
        return;
    }
    state.status = status;
    state.failure = text;
}

static void publish_end(void)
{
    seat_end();
    if (state.request->end)
        *state.request->end = engine_now();
}

/* The run is over. The engine goes on, unobserved, only to learn when the data is durable. */
static void on_last_rank_end(void)
{
    home_move(PROCESS_HOME);
    publish_end();
    state.end = engine_mark();
    state.durability.backlog = storage_backlog();
    event_channels_close();
    bool anyone_is_told = !state.quiet || run.summary_path || run.report_path || run.trace_path;
    if (anyone_is_told)
        aftermath_begin(&state.durability);
    else
        engine_stop();
}

/* The others go on after a rank fails, as far as they can, so that their output is complete. */
static void on_rank_end(const struct rank_end_event *event, void *context)
{
    (void)context;
    const struct process *process = process_at(event->rank);
    int job = run.job_count - 1, rank = describe_rank(event->rank);
    while (run.jobs[job].first_rank > event->rank)
        job--;
    state.job_ends[job] = event->time;
    bool unfinished = process->stage == PROCESS_INITIALIZED;
    if (event->status != 0)
        note_failure(event->status,
                     g_strdup_printf("rank %d exited with status %d%s", rank, event->status,
                                     unfinished ? " before MPI_Finalize" : ""));
    else if (unfinished)
        note_failure(EXIT_FAILURE,
                     g_strdup_printf("rank %d exited without calling MPI_Finalize", rank));
    if (--state.running == 0)
        on_last_rank_end();
}

static bool leave_view(void)
{
    g_autoptr(GError) error = NULL;
    if (!overlay_leave(&error))
        message_print("%s", error->message);
    return !error;
}

static int close_run(struct ending ending, int status)
{
    state.closing = true;
    if (state.running == 0)
        engine_rewind(state.end);
    else
        state.durability.backlog = storage_backlog();
    publish_end();
    ending.time = engine_now();
    ending.durability = state.durability;
    ending.critical_path = engine.path;
    ending.ran_to_end = state.running == 0;
    ending.quiet = state.quiet;
    ending.job_ends = state.job_ends;
    for (int job = 0; state.running > 0 && job < run.job_count; job++)
        state.job_ends[job] = MAX(state.job_ends[job], MAX(engine_now(), run.jobs[job].start));
    g_autoptr(GError) error = NULL;
    if (!state.request->only_keeps_time && !overlay_join_nodes(&error)) {
        message_print("%s", error->message);
        ending.outcome = ending.error ? ending.outcome : "failed";
        ending.error = ending.error ? ending.error : error->message;
    }
    bool reported = closing_report(&run, &ending);
    return leave_view() && reported ? EXIT_SUCCESS : status & 0xff ? status & 0xff : EXIT_FAILURE;
}

static int close_ended_run(int signal_number)
{
    if (signal_number && state.durability.time == TIME_NEVER) {
        const char *error = "interrupted after the last rank ended, while its data was written out";
        message_print("%s", error);
        return close_run((struct ending){.outcome = "interrupted", .error = error},
                         PROGRESS_SIGNAL_STATUS + signal_number);
    }
    if (state.failure)
        message_print("%s", state.failure);
    else
        storage_warn_of_stray_layouts();
    return close_run(
        (struct ending){.outcome = state.failure ? "failed" : "ok", .error = state.failure},
        state.status);
}

/* The program cannot see what goes wrong after its end, so that does not change its outcome. */
static int close_on_fatal(const char *message)
{
    if (sim_files_output_in_use())
        return EXIT_FAILURE;
    if (state.running > 0)
        return close_run((struct ending){.outcome = "failed", .error = message}, mpi.abort_status);
    state.durability.error = message;
    return close_ended_run(0);
}

/* It may run on a rank's stack, so it leaves by the system call and runs no exit handlers. */
static void exit_on_fatal(void *message)
{
    int status = EXIT_FAILURE;
    if (!state.closing) {
        progress_stop();
        ranks_flush_output();
        status = close_on_fatal(message);
    }
    output_discard_all();
    syscall(SYS_exit_group, status);
}

static void end_on_fatal(const char *message)
{
    if (!state.closing && rank_current) {
        rank_enter_simulator();
        ranks_flush_output();
    }
    ranks_abandon(CALLBACK(exit_on_fatal, (void *)message));
}

struct stop {
    GString *text;
    bool is_stuck;
    struct ending *ending;
};

static void describe_stop(void *arg)
{
    const struct stop *stop = arg;
    stop->ending->whereabouts = stop_report_describe(stop->text, stop->is_stuck);
}

static int close_stopped_run(int signal_number)
{
    struct ending ending = {.outcome = signal_number   ? "interrupted"
                                       : state.failure ? "failed"
                                                       : "deadlock"};
    struct units_text when = units_format(time_to_seconds(engine_now()), UNIT_TIME);
    g_autoptr(GString) text = g_string_new(NULL);
    if (signal_number)
        g_string_printf(text, "interrupted at %s", when.text);
    else if (state.failure)
        g_string_printf(text, "%s, and other ranks cannot go on", state.failure);
    else
        g_string_printf(text, "deadlock at %s: %s", when.text,
                        process_polls_are_stuck()
                            ? "ranks poll for something that will never come (mpi.poll_limit)"
                            : "no rank can go on");
    ranks_consult(CALLBACK(describe_stop, (&(struct stop){text, !signal_number, &ending})));
    ranks_finish();
    ending.error = text->str;
    message_print("%s", text->str);
    return close_run(ending, signal_number ? PROGRESS_SIGNAL_STATUS + signal_number : state.status);
}

static void start_ranks(const struct sim_request *request)
{
    state.running = run.ranks;
    state.job_ends = g_new0(sim_time, (size_t)run.job_count);
    rank_end_event_observe(on_rank_end, NULL);
    for (int i = 0; i < run.job_count; i++)
        for (int rank = 0; rank < run.jobs[i].ranks; rank++)
            rank_start(run.places[run.jobs[i].first_rank + rank], run.jobs[i].start,
                       request->jobs[i].program);
}

int sim_run(const struct sim_request *request)
{
    g_autoptr(GError) error = NULL;
    if (!sim_set_up(request, &run, &error) ||
        !platform_check_steady(run.platform, run.places, run.ranks, &error) ||
        !observers_start(&run, &error)) {
        message_print("%s", error->message);
        output_discard_all();
        return EXIT_FAILURE;
    }
    state.request = request;
    state.quiet = request->options->quiet;
    start_ranks(request);
    message_on_fatal(end_on_fatal);
    seat_begin();
    progress_start(!state.quiet);
    if (!ranks_launch(&error))
        message_fatal("%s", error->message);
    network_run_engine();
    int signal_number = progress_stop();
    ranks_flush_output();

    if (state.running > 0)
        return close_stopped_run(signal_number);
    ranks_finish();
    return close_ended_run(signal_number);
}
