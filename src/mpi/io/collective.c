/* A collective read or write: the ranks meet, a strategy plans, and all go through the stages. */
#include "mpi/io/collective.h"

#include "mpi/transport/transport.h"

enum { BYTES_PER_PIECE = 16 };

typedef void io_stage(struct io_collective *collective);

static callback_function share_starts, share_ends, follow_plan, next_stage;
static coll_work plan_together;
static io_stage share_counts, send_lists, agree_on_rounds, gather_at_proxies, run_rounds,
    scatter_from_proxies, finish, collective_free;

static const struct strategy *strategy_of(const struct io_operation *operation)
{
    const struct strategy *strategy = operation->file->shared->strategy;
    return operation->nonblocking && strategy->nonblocking ? strategy->nonblocking : strategy;
}

void io_collective_start(struct io_operation *operation)
{
    const struct file_shared *shared = operation->file->shared;
    int64_t buffering = operation->write ? shared->hints.cb_write : shared->hints.cb_read;
    if (!strategy_of(operation)->plan || buffering == HINT_DISABLE)
        io_independent_start(operation);
    else
        engine_after(io_operation_call_time(operation), CAUSE_EXCHANGE,
                     CALLBACK(share_starts, operation));
}

static struct coll_cost small(enum coll_pattern pattern, int64_t bytes)
{
    return (struct coll_cost){.pattern = pattern, .bytes = bytes, .for_io = true};
}

static void share_starts(void *arg)
{
    struct io_operation *operation = arg;
    coll_meet_async(operation->file->comm, small(COLL_ALLGATHER, sizeof(int64_t)), operation,
                    plan_together, CALLBACK(share_ends, operation));
}

static bool make_plan(struct io_collective *collective)
{
    const struct file_shared *shared = collective->shared;
    for (int member = 0; member < collective->size; member++) {
        const struct io_operation *operation = collective->operations[member];
        if (!operation->footprint.ordered || operation->write != collective->write)
            return false;
        collective->footprints[member] = operation->footprint;
    }
    const struct storage_layout *layout = storage_layout(shared->storage);
    struct plan_input input = {.write = collective->write,
                               .team = &shared->team,
                               .footprints = collective->footprints,
                               .hints = &shared->hints,
                               .driver = shared->driver,
                               .stripe_size = layout->stripe_size,
                               .stripe_count = layout->stripe_count,
                               .local_aggregators =
                                   (int)MIN(mpi.settings->io_local_aggregators, collective->size)};
    return strategy_of(collective->operations[0])->plan(&input, &collective->plan);
}

static void emit_plan(const struct io_collective *collective)
{
    const struct plan *plan = &collective->plan;
    const struct file_shared *shared = collective->shared;
    const struct storage_layout *layout = storage_layout(shared->storage);
    g_autofree struct io_aggregator_load *loads = g_memdup2(
        schedule_loads(collective->schedule), (size_t)plan->aggregator_count * sizeof *loads);
    for (int i = 0; i < plan->aggregator_count; i++)
        loads[i].rank = file_place(shared->members[loads[i].rank]).rank;
    io_plan_event_emit(&(struct io_plan_event){
        collective->id, shared->path, strategy_of(collective->operations[0])->name,
        collective->write, collective->size, loads, plan->aggregator_count, plan->domains,
        plan->domain_count, plan->cycle, layout->stripe_size, layout->stripe_count,
        layout->components, collective->operations[0]->request.site, engine_now()});
}

/* Runs once, when the last rank has come. */
static void plan_together(void **all, int count)
{
    static int64_t plans;
    const struct io_operation *first = all[0];
    struct io_collective *collective = g_new(struct io_collective, 1);
    *collective = (struct io_collective){.shared = first->file->shared,
                                         .write = first->write,
                                         .size = count,
                                         .operations = g_memdup2(all, (size_t)count * sizeof *all),
                                         .footprints = g_new(struct footprint, count),
                                         .stage.pending = count};
    sim_time last_start = 0;
    for (int member = 0; member < count; member++)
        last_start = MAX(last_start, collective->operations[member]->start);
    if (make_plan(collective)) {
        collective->id = ++plans;
        collective->schedule = schedule_new(&collective->plan, collective->footprints, count);
        emit_plan(collective);
        join_then(&collective->stage, CALLBACK(next_stage, collective));
    } else {
        g_clear_pointer(&collective, collective_free);
    }
    for (int member = 0; member < count; member++) {
        struct io_operation *operation = all[member];
        operation->collective = collective;
        operation->plan_id = collective ? collective->id : 0;
        operation->request.peers_ready = last_start;
        operation->times.waiting = last_start - operation->start;
    }
}

static void share_ends(void *arg)
{
    struct io_operation *operation = arg;
    coll_play(operation->file->comm, small(COLL_ALLGATHER, sizeof(int64_t)),
              CALLBACK(follow_plan, operation));
}

static void follow_plan(void *arg)
{
    struct io_operation *operation = arg;
    if (operation->collective) {
        join_arrive(&operation->collective->stage);
        return;
    }
    operation->times.planning = engine_now() - operation->request.peers_ready;
    operation->times.exchange = 0;
    io_independent_start(operation);
}

/* A stage only starts things, each as a branch of collective->stage. The next follows the last. */
static void next_stage(void *arg)
{
    static io_stage *const stages[] = {share_counts,      send_lists, agree_on_rounds,
                                       gather_at_proxies, run_rounds, scatter_from_proxies};
    struct io_collective *collective = arg;
    if (collective->stages_begun == G_N_ELEMENTS(stages)) {
        finish(collective);
        return;
    }
    stages[collective->stages_begun++](collective);
    join_then(&collective->stage, CALLBACK(next_stage, collective));
}

static void play_for_all(struct io_collective *collective, struct coll_cost cost)
{
    for (int member = 0; member < collective->size; member++)
        coll_play(collective->shared->members[member]->comm, cost, join_branch(&collective->stage));
}

/* This alltoall is played in full, and its time then stands for the one in each round. */
static void share_counts(struct io_collective *collective)
{
    collective->alltoall_time = -engine_now();
    play_for_all(collective, small(COLL_ALLTOALL, sizeof(int)));
}

static void send_between(struct io_collective *collective, int from, int to, int64_t bytes)
{
    struct file *const *members = collective->shared->members;
    transport_send(file_place(members[from]).rank, file_place(members[to]).rank, bytes,
                   TRAFFIC_EXCHANGE, join_branch(&collective->stage));
}

static void send_lists(struct io_collective *collective)
{
    const GArray *lists = schedule_lists(collective->schedule);
    collective->alltoall_time += engine_now();
    int64_t total = 0;
    for (unsigned i = 0; i < lists->len; i++) {
        const struct piece_list *list = &g_array_index(lists, struct piece_list, i);
        int aggregator = collective->plan.aggregators[list->aggregator];
        total += list->pieces * BYTES_PER_PIECE;
        if (!collective->plan.shares_all_lists && list->party != aggregator)
            send_between(collective, list->party, aggregator, list->pieces * BYTES_PER_PIECE);
    }
    if (collective->plan.shares_all_lists)
        play_for_all(collective, small(COLL_ALLGATHER, divide_up(total, collective->size)));
}

static void agree_on_rounds(struct io_collective *collective)
{
    play_for_all(collective, small(COLL_ALLREDUCE, sizeof(int)));
}

/* Moves each member's data to or from its proxy, which merges the pieces meanwhile. */
static void visit_proxies(struct io_collective *collective)
{
    g_autofree struct local_load {
        int64_t bytes, pieces;
        int members;
    } *loads = g_new0(struct local_load, collective->size);
    for (int member = 0; member < collective->size; member++) {
        const struct io_operation *operation = collective->operations[member];
        int64_t bytes = range_length(operation->footprint.data);
        int proxy = collective->plan.proxies[member];
        loads[proxy].bytes += bytes;
        loads[proxy].pieces += operation->pieces;
        loads[proxy].members++;
        if (proxy != member && bytes)
            send_between(collective, collective->write ? member : proxy,
                         collective->write ? proxy : member,
                         bytes + operation->pieces * BYTES_PER_PIECE);
    }
    for (int proxy = 0; proxy < collective->size; proxy++)
        if (loads[proxy].members > 1)
            engine_after(rounds_sort_time(loads[proxy].pieces, loads[proxy].members) +
                             io_copy_time(loads[proxy].bytes, loads[proxy].pieces),
                         CAUSE_EXCHANGE, join_branch(&collective->stage));
}

static void gather_at_proxies(struct io_collective *collective)
{
    collective->exchange_start = engine_now();
    if (collective->write && collective->plan.proxies)
        visit_proxies(collective);
}

static void run_rounds(struct io_collective *collective)
{
    rounds_run(collective, join_branch(&collective->stage));
}

static void scatter_from_proxies(struct io_collective *collective)
{
    if (!collective->write && collective->plan.proxies)
        visit_proxies(collective);
}

static void complete_member(void *arg)
{
    struct io_operation *operation = arg;
    struct io_times *times = &operation->times;
    times->exchange =
        engine_now() - operation->start - times->waiting - times->planning - times->storage;
    io_operation_conclude(operation);
}

static void finish(struct io_collective *collective)
{
    const struct plan *plan = &collective->plan;
    struct coll_cost error_code =
        small(plan->aggregator_count == 1 ? COLL_BCAST : COLL_ALLREDUCE, sizeof(int));
    error_code.root = plan->aggregator_count == 1 ? plan->aggregators[0] : 0;
    for (int member = 0; member < collective->size; member++) {
        struct io_operation *operation = collective->operations[member];
        operation->error = collective->error;
        operation->times.planning = collective->exchange_start - operation->request.peers_ready;
        operation->times.storage = collective->storage_time;
        if (collective->write)
            coll_play(operation->file->comm, error_code, CALLBACK(complete_member, operation));
        else
            engine_soon(CALLBACK(complete_member, operation));
    }
    collective_free(collective);
}

static void collective_free(struct io_collective *collective)
{
    g_clear_pointer(&collective->schedule, schedule_free);
    plan_clear(&collective->plan);
    g_free(collective->operations);
    g_free(collective->footprints);
    g_free(collective);
}
