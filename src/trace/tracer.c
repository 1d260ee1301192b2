/* --trace: writes what each rank does as it does it. */
#include "base/output.h"
#include "engine/engine.h"
#include "event/io.h"
#include "event/rank.h"
#include "event/rma.h"
#include "rank/offspring.h"
#include "summary/observer.h"
#include "trace/capture/capture.h"
#include "trace/capture/polls.h"
#include "trace/codec/writer.h"
#include "trace/wildcards.h"

#include <math.h>

/* A call that has begun. */
struct open_call {
    struct trace_record record;
    bool kept;
    struct open_call *outer;
};

struct traced_rank {
    struct capture capture;
    struct open_call call;
    struct open_call *inner; /* the innermost call from a callback, or NULL */
    struct poll_loop *loop;
    struct skip_event skip; /* of the running call */
    struct wildcards *wildcards;
    char *host; /* the note of the running call */
};

static struct {
    const struct run_description *run;
    const struct trace_op *ops;
    struct output *output;
    struct trace_writer *writer;
    struct traced_rank *ranks;
    bool measured;
    GArray *site_numbers; /* by site_id */
    GArray *sites;        /* by number, less one */
    struct trace_record spare;
} tracer;

static void write_record(const struct trace_record *record, void *rank)
{
    trace_writer_add(tracer.writer, GPOINTER_TO_INT(rank), record);
}

static void hold_for_wildcards(const struct trace_record *record, void *rank)
{
    wildcards_add(&tracer.ranks[GPOINTER_TO_INT(rank)].wildcards, record,
                  (struct record_sink){write_record, rank});
}

static struct record_sink sink_of(int rank)
{
    return (struct record_sink){hold_for_wildcards, GINT_TO_POINTER(rank)};
}

static void put(int rank, const struct trace_record *record)
{
    polls_add(&tracer.ranks[rank].loop, record, sink_of(rank));
}

/* Turns of RMA operations that were skipped become a sleep. */
static void put_call(int rank, const struct trace_record *record)
{
    struct traced_rank *traced = &tracer.ranks[rank];
    struct skip_event *skip = &traced->skip;
    if (skip->polls > 0)
        polls_add_repeated(&traced->loop, record, skip->polls, skip->lone_polls, sink_of(rank));
    else
        put(rank, record);
    if (skip->polls == 0 && skip->duration > 0)
        put(rank, &(struct trace_record){.op = TRACE_SLEEP, .values = &skip->duration, .count = 1});
    *skip = (struct skip_event){0};
}

static void on_skip(const struct skip_event *event, void *context)
{
    (void)context;
    tracer.ranks[event->rank].skip = *event;
}

/* Sites get their text at the end: reading debug information needs more stack than a rank has. */
static uint32_t number_of_site(site_id site)
{
    if (site >= tracer.site_numbers->len)
        g_array_set_size(tracer.site_numbers, site + 1);
    uint32_t *number = &g_array_index(tracer.site_numbers, uint32_t, site);
    if (!*number && site != SITE_UNKNOWN)
        *number = g_array_append_val(tracer.sites, site)->len;
    return *number;
}

static void set_times(struct trace_record *record, sim_time start, sim_time end)
{
    record->start = start / TIME_NANOSECOND;
    record->duration = end / TIME_NANOSECOND - record->start;
}

static void begin(int rank, const struct call *call, struct open_call *open)
{
    open->kept = tracer.ops[call->id].name != NULL;
    if (!open->kept)
        return;
    capture_begin(&tracer.ranks[rank].capture, call, &open->record);
    open->record.site = number_of_site(call->site);
    set_times(&open->record, engine_now(), engine_now());
}

static void end(int rank, const struct call *call, int result, struct open_call *open)
{
    struct traced_rank *traced = &tracer.ranks[rank];
    if (!open->kept)
        return;
    open->kept = false;
    open->record.duration = engine_now() / TIME_NANOSECOND - open->record.start;
    if (capture_end(&traced->capture, call, result, traced->host, &open->record)) {
        if (traced->wildcards)
            completions_visit(call, &open->record, wildcards_settle, traced->wildcards);
        put_call(rank, &open->record);
    }
    g_clear_pointer(&traced->host, g_free);
}

static void on_call_begin(const struct call_begin_event *event, void *context)
{
    (void)context;
    begin(event->rank, event->call, &tracer.ranks[event->rank].call);
}

static void on_call_end(const struct call_end_event *event, void *context)
{
    (void)context;
    end(event->rank, event->call, event->result, &tracer.ranks[event->rank].call);
}

/* Such a call goes into the trace before the one that it is inside. */
static void on_inner_call(const struct inner_call_event *event, void *context)
{
    (void)context;
    struct traced_rank *traced = &tracer.ranks[event->rank];
    struct open_call *open = event->ended ? traced->inner : g_new0(struct open_call, 1);
    if (!event->ended) {
        open->outer = traced->inner;
        traced->inner = open;
        begin(event->rank, event->call, open);
        return;
    }
    end(event->rank, event->call, event->result, open);
    traced->inner = open->outer;
    trace_record_clear(&open->record);
    g_free(open);
}

static void on_io_note(const struct io_note_event *event, void *context)
{
    (void)context;
    g_free(tracer.ranks[event->rank].host);
    tracer.ranks[event->rank].host = g_strdup(event->text);
}

/* In a dynamic window the displacement is an address, which only the target can name. */
static void on_rma_address(const struct rma_address_event *event, void *context)
{
    (void)context;
    struct traced_rank *origin = &tracer.ranks[event->origin];
    struct trace_record *record = origin->inner ? &origin->inner->record : &origin->call.record;
    int field = trace_field_of_kind(&tracer.ops[record->op], CALL_KIND_TARGET_DISP);
    if (field < 0)
        return;
    struct memory_name name =
        memory_find(&tracer.ranks[event->target].capture.memory, (uintptr_t)event->address);
    int64_t *values = record->values + (trace_record_field(record, field) - record->values);
    values[0] = name.allocation;
    values[1] = name.offset;
}

static void put_burst(int rank, const struct burst_event *burst, struct record_sink sink)
{
    bool computing = burst->kind == BURST_COMPUTE;
    const struct run_description *run = tracer.run;
    double speed = platform_host(run->platform, run->places[rank].host)->speed;
    const struct work *work = &burst->work;
    int64_t values[COMPUTE_VALUES] = {[COMPUTE_TIME] = computing ? work->time : burst->duration,
                                      [COMPUTE_SPEED] = burst->flops > 0 ? llround(speed) : 0,
                                      [COMPUTE_MEMORY_TIME] = work->memory_time,
                                      [COMPUTE_TRAFFIC] = work->traffic,
                                      [COMPUTE_WORKING_SET] = work->working_set,
                                      [COMPUTE_PAGES] = work->pages};
    sink.put(&(struct trace_record){.op = computing ? TRACE_COMPUTE : TRACE_SLEEP,
                                    .values = values,
                                    .count = computing ? COMPUTE_VALUES : 1},
             sink.context);
}

static void put_own(const struct trace_record *record, void *rank)
{
    put(GPOINTER_TO_INT(rank), record);
}

static void on_burst(const struct burst_event *event, void *context)
{
    (void)context;
    if (event->kind != BURST_COMPUTE || !tracer.measured || !tracer.ranks[event->rank].loop ||
        event->duration >= POLL_PAUSE)
        put_burst(event->rank, event, (struct record_sink){put_own, GINT_TO_POINTER(event->rank)});
}

static void on_posix(const struct posix_event *event, void *context)
{
    (void)context;
    struct trace_record *record = &tracer.spare;
    trace_record_from_posix(record, event->call);
    record->site = number_of_site(event->site);
    set_times(record, event->start, event->end);
    put(event->rank, record);
}

static void on_rank_end(const struct rank_end_event *event, void *context)
{
    (void)context;
    put(event->rank,
        &(struct trace_record){.op = TRACE_EXIT, .values = &(int64_t){event->status}, .count = 1});
}

static void set_number(const char *key, int64_t value)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, value);
    trace_writer_set(tracer.writer, key, text);
}

/* One value for each run of ranks on consecutive cores of a host. */
static void describe_places(const struct run_description *run)
{
    const struct place *places = run->places;
    for (int first = 0, next = 1; first < run->ranks; first = next++) {
        while (next < run->ranks && places[next].host == places[first].host &&
               places[next].core == places[next - 1].core + 1)
            next++;
        g_autofree char *text =
            g_strdup_printf("%d %d %d", places[first].host, places[first].core, next - first);
        trace_writer_set(tracer.writer, "place", text);
    }
}

/* How the ranks were kept apart is no part of what they did. */
static bool is_about_host(const char *set)
{
    return g_regex_match_simple("^\\s*rank\\.(isolation|debug)\\s*=", set, 0, 0);
}

static void describe_run(const struct run_description *run)
{
    struct trace_writer *writer = tracer.writer;
    const char *xml = platform_xml(run->platform);
    trace_writer_set(writer, "name", run->jobs[0].name);
    trace_writer_set(writer, "compute", SETTING_WORD(run->settings, compute_mode));
    if (ranks_borrowed_speed() > 0)
        set_number("host_speed", llround(ranks_borrowed_speed()));
    if (run->platform_option)
        trace_writer_set(writer, "platform", run->platform_option);
    if (xml)
        trace_writer_set(writer, "platform_xml", xml);
    for (const char *const *set = run->sets; *set; set++)
        if (!is_about_host(*set))
            trace_writer_set(writer, "set", *set);
    for (const char *const *hint = run->hints; *hint; hint++)
        trace_writer_set(writer, "hint", *hint);
    if (run->ranks_per_node)
        set_number("ranks_per_node", run->ranks_per_node);
    if (!run->is_scattered) /* a replay draws the same places, or others with another seed */
        describe_places(run);
}

static bool start(const struct run_description *run, GError **error)
{
    if (!run->trace_path)
        return true;
    if (run->job_count > 1)
        return error_set(error, "--trace takes one job, not %d", run->job_count);
    if (!(tracer.output = output_open(run->trace_path, error)))
        return false;
    /* A child that the program forks must find nothing to flush. */
    setvbuf(tracer.output->stream, NULL, _IONBF, 0);
    tracer.run = run;
    tracer.ops = trace_ops();
    tracer.writer = trace_writer_new(tracer.output->stream);
    tracer.ranks = g_new0(struct traced_rank, (size_t)run->ranks);
    tracer.measured = run->settings->compute_mode == COMPUTE_MEASURED;
    tracer.site_numbers = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    tracer.sites = g_array_new(FALSE, FALSE, sizeof(site_id));
    describe_run(run);
    call_begin_event_observe(on_call_begin, NULL);
    call_end_event_observe(on_call_end, NULL);
    inner_call_event_observe(on_inner_call, NULL);
    io_note_event_observe(on_io_note, NULL);
    rma_address_event_observe(on_rma_address, NULL);
    burst_event_observe(on_burst, NULL);
    skip_event_observe(on_skip, NULL);
    posix_event_observe(on_posix, NULL);
    rank_end_event_observe(on_rank_end, NULL);
    return true;
}

/* A child may outlive its rank, so its steps are known only at the end. */
static void write_child(const struct offspring *child)
{
    int rank = child->rank->place.rank;
    struct record_sink sink = {write_record, GINT_TO_POINTER(rank)};
    write_record(&(struct trace_record){.op = TRACE_CHILD, .site = number_of_site(child->site)},
                 sink.context);
    struct trace_record record = {0};
    for (unsigned i = 0; i < child->steps->len; i++) {
        const struct offspring_step *step = &g_array_index(child->steps, struct offspring_step, i);
        if (step->burst.duration > 0) {
            put_burst(rank, &step->burst, sink);
        } else {
            trace_record_from_posix(&record, &step->call);
            write_record(&record, sink.context);
        }
    }
    trace_record_clear(&record);
}

/* The call that a rank was in when the run stopped shows what it waited for. */
static void close_rank(int rank)
{
    struct traced_rank *traced = &tracer.ranks[rank];
    struct open_call *open = traced->inner ? traced->inner : &traced->call;
    if (open->kept && capture_abandon(&open->record))
        put(rank, &open->record);
    polls_flush(&traced->loop, sink_of(rank));
    wildcards_flush(&traced->wildcards, (struct record_sink){write_record, GINT_TO_POINTER(rank)});
    for (int number = 1; number <= offspring_count(rank_at(rank)); number++)
        write_child(offspring_find(rank_at(rank), number));
}

static bool finish(const struct run_description *run, struct run_result *result, GError **error)
{
    if (!run->trace_path)
        return true;
    for (int rank = 0; rank < run->ranks; rank++)
        close_rank(rank);
    for (unsigned i = 0; i < tracer.sites->len; i++)
        trace_writer_add_site(tracer.writer,
                              site_describe(g_array_index(tracer.sites, site_id, i)));
    trace_writer_set(tracer.writer, "outcome", result->outcome);
    const char *failure = trace_writer_finish(tracer.writer, run->ranks);
    if (!failure)
        return output_commit(tracer.output, error);
    output_discard(tracer.output);
    return error_set(error, "cannot write %s: %s", run->trace_path, failure);
}

OBSERVER(tracer, 60, start, finish);
