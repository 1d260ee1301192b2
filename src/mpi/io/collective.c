/* The stages of a collective read or write around its rounds. */
#include "mpi/io/collective.h"

#include "models/network/network.h"

enum { BYTES_PER_PIECE = 16 };

static struct coll_cost small(enum coll_pattern pattern, int64_t bytes)
{
    return (struct coll_cost){.pattern = pattern, .bytes = bytes, .for_io = true};
}

static void count_down(void *arg)
{
    struct io_collective *collective = arg;
    if (--collective->pending == 0)
        collective->next(collective);
}

/* Starts a stage, which ends when count_down has run once, and once more for each `awaited`. */
static void begin_stage(struct io_collective *collective, void (*next)(struct io_collective *))
{
    collective->pending = 1;
    collective->next = next;
}

static struct callback awaited(struct io_collective *collective)
{
    collective->pending++;
    return CALLBACK(count_down, collective);
}

static void play_for_all(struct io_collective *collective, struct coll_cost cost,
                         void (*next)(struct io_collective *))
{
    begin_stage(collective, next);
    for (int member = 0; member < collective->size; member++)
        coll_play(collective->shared->members[member]->comm, cost, awaited(collective));
    count_down(collective);
}

static void send_between(struct io_collective *collective, int from, int to, int64_t bytes)
{
    network_send(&(struct transfer){.from = file_place(collective->shared->members[from]),
                                    .to = file_place(collective->shared->members[to]),
                                    .bytes = bytes,
                                    .traffic = TRAFFIC_EXCHANGE,
                                    .arrived = awaited(collective)});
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
    schedule_free(collective->schedule);
    plan_clear(&collective->plan);
    g_free(collective->operations);
    g_free(collective->footprints);
    g_free(collective);
}

/* Moves each member's data to or from its proxy, which merges the pieces meanwhile. */
static void visit_proxies(struct io_collective *collective, void (*next)(struct io_collective *))
{
    const int *proxies = collective->plan.proxies;
    g_autofree struct local_load {
        int64_t bytes, pieces;
        int members;
    } *loads = proxies ? g_new0(struct local_load, collective->size) : NULL;
    begin_stage(collective, next);
    for (int member = 0; proxies && member < collective->size; member++) {
        const struct io_operation *operation = collective->operations[member];
        int64_t bytes = range_length(operation->footprint.data);
        int proxy = proxies[member];
        loads[proxy].bytes += bytes;
        loads[proxy].pieces += operation->pieces;
        loads[proxy].members++;
        if (proxy != member && bytes)
            send_between(collective, collective->write ? member : proxy,
                         collective->write ? proxy : member,
                         bytes + operation->pieces * BYTES_PER_PIECE);
    }
    for (int proxy = 0; proxies && proxy < collective->size; proxy++)
        if (loads[proxy].members > 1)
            engine_after(rounds_sort_time(loads[proxy].pieces, loads[proxy].members) +
                             io_copy_time(loads[proxy].bytes, loads[proxy].pieces),
                         CAUSE_EXCHANGE, awaited(collective));
    count_down(collective);
}

static void after_rounds(void *arg)
{
    struct io_collective *collective = arg;
    if (collective->write)
        finish(collective);
    else
        visit_proxies(collective, finish);
}

static void run_rounds(struct io_collective *collective)
{
    rounds_run(collective, CALLBACK(after_rounds, collective));
}

static void begin_exchange(struct io_collective *collective)
{
    collective->exchange_start = engine_now();
    if (collective->write)
        visit_proxies(collective, run_rounds);
    else
        run_rounds(collective);
}

static void agree_on_rounds(struct io_collective *collective)
{
    play_for_all(collective, small(COLL_ALLREDUCE, sizeof(int)), begin_exchange);
}

static void send_lists(struct io_collective *collective)
{
    const GArray *lists = schedule_lists(collective->schedule);
    collective->alltoall_time += engine_now();
    int64_t total = 0;
    begin_stage(collective, agree_on_rounds);
    for (unsigned i = 0; i < lists->len; i++) {
        const struct piece_list *list = &g_array_index(lists, struct piece_list, i);
        int aggregator = collective->plan.aggregators[list->aggregator];
        total += list->pieces * BYTES_PER_PIECE;
        if (!collective->plan.shares_all_lists && list->party != aggregator)
            send_between(collective, list->party, aggregator, list->pieces * BYTES_PER_PIECE);
    }
    if (collective->plan.shares_all_lists)
        play_for_all(collective, small(COLL_ALLGATHER, divide_up(total, collective->size)),
                     agree_on_rounds);
    else
        count_down(collective);
}

/* This alltoall is played in full, and its time then stands for the one in each round. */
static void share_counts(struct io_collective *collective)
{
    collective->alltoall_time = -engine_now();
    play_for_all(collective, small(COLL_ALLTOALL, sizeof(int)), send_lists);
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
        collective->id, shared->path, shared->strategy->name, collective->write, collective->size,
        loads, plan->aggregator_count, plan->domains, plan->domain_count, plan->cycle,
        layout->stripe_size, layout->stripe_count, collective->operations[0]->request.site,
        engine_now()});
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
                               .file_system = shared->driver,
                               .stripe_size = layout->stripe_size,
                               .stripe_count = layout->stripe_count,
                               .local_aggregators =
                                   (int)MIN(mpi.settings->io_local_aggregators, collective->size)};
    return shared->strategy->plan(&input, &collective->plan);
}

/* Runs once, when the last rank has come. */
static void plan_together(void **all, int count)
{
    static int64_t plans;
    struct io_operation *first = all[0];
    struct io_collective trial = {.shared = first->file->shared,
                                  .write = first->write,
                                  .size = count,
                                  .operations = (struct io_operation **)all,
                                  .footprints = g_new(struct footprint, count),
                                  .pending = count,
                                  .next = share_counts};
    sim_time last_start = 0;
    for (int member = 0; member < count; member++)
        last_start = MAX(last_start, trial.operations[member]->start);
    struct io_collective *collective = NULL;
    if (make_plan(&trial)) {
        collective = g_memdup2(&trial, sizeof trial);
        collective->id = ++plans;
        collective->operations = g_memdup2(all, (size_t)count * sizeof *all);
        collective->schedule = schedule_new(&collective->plan, collective->footprints, count);
        emit_plan(collective);
    } else {
        g_free(trial.footprints);
    }
    for (int member = 0; member < count; member++) {
        struct io_operation *operation = all[member];
        operation->collective = collective;
        operation->plan_id = collective ? collective->id : 0;
        operation->request.peers_ready = last_start;
        operation->times.waiting = last_start - operation->start;
    }
}

static void follow_plan(void *arg)
{
    struct io_operation *operation = arg;
    if (operation->collective) {
        count_down(operation->collective);
        return;
    }
    operation->times.planning = engine_now() - operation->request.peers_ready;
    operation->times.exchange = 0;
    io_independent_start(operation);
}

static void share_ends(void *arg)
{
    struct io_operation *operation = arg;
    coll_play(operation->file->comm, small(COLL_ALLGATHER, sizeof(int64_t)),
              CALLBACK(follow_plan, operation));
}

static void share_starts(void *arg)
{
    struct io_operation *operation = arg;
    coll_meet_async(operation->file->comm, small(COLL_ALLGATHER, sizeof(int64_t)), operation,
                    plan_together, CALLBACK(share_ends, operation));
}

void io_collective_start(struct io_operation *operation)
{
    const struct file_shared *shared = operation->file->shared;
    int64_t buffering = operation->write ? shared->hints.cb_write : shared->hints.cb_read;
    if (!shared->strategy->plan || buffering == HINT_DISABLE)
        io_independent_start(operation);
    else
        engine_after(mpi.settings->io_call_time + operation->pieces * mpi.settings->io_flatten_time,
                     CAUSE_EXCHANGE, CALLBACK(share_starts, operation));
}
