/* The executor of collective plans.
 *
 * Each rank works through its own steps, one for each round that it has a part in:
 *
 *   write:  sort, read if there are holes | pack   | messages | unpack | write
 *   read:   read                          | pack   | messages | unpack
 *
 * A step, and what follows its messages, begin only when the library has the rank's processor.
 * Rounds are unfolded just before an aggregator needs them, so memory does not grow with the size
 * of the call. */
#include "mpi/io/collective.h"

#include "base/time_sum.h"
#include "mpi/io/kept.h"
#include "mpi/io/lock_mode.h"
#include "mpi/transport/transport.h"

enum {
    WINDOWS_AHEAD = 2,       /* of each aggregator, so that ranks pack while it writes */
    MOST_MESSAGES = 1 << 19, /* unfolded and not finished, unless one round has more */
};

struct io_message {
    struct parcel parcel;
    struct io_message *next; /* of its step */
    struct step *step;       /* of the rank whose data it is; in a write, gone once it is sent */
    struct io_window *window;
    int missing; /* of its envelope and its receive */
};

struct io_window {
    struct window_plan plan;
    struct step *step; /* of its aggregator */
    struct io_message *messages;
    int message_count;
    GArray *runs;     /* what to access, if that is not the whole range */
    bool spans_holes; /* what is accessed does */
    unsigned runs_done;
    struct syscall call;
    callback_function *accessed; /* is given the step */
};

struct step {
    struct step *next;
    struct party *party;
    struct io_round *round;
    struct io_message *messages;
    struct io_window *window; /* or NULL */
    int pending;              /* messages, at either end */
    sim_time before, after;   /* processor time around them */
};

struct io_round {
    struct executor *executor;
    int64_t index;
    struct share *shares;
    struct io_window *windows;
    struct io_message *messages;
    int window_count, message_count;
    int unfinished; /* steps and overlapped writes */
    int unread;     /* windows */
};

struct party {
    struct file *file;
    struct place place;
    struct step *first, *last;
    int windows;           /* among its steps */
    int64_t bytes_to_come; /* in its windows that are not yet unfolded */
    bool writing;          /* in the background */
    bool waits_for_write;
    sim_time storage_time;
};

struct executor {
    struct io_collective *collective;
    const struct plan *plan;
    struct party *parties;
    GPtrArray *idle; /* parties of the newest round that have yet to be started */
    int hungry;      /* aggregators that are short of windows */
    int open_rounds;
    int64_t open_messages;
    int64_t last_index;
    struct callback done;
};

static struct pool steps = POOL_OF(struct step);

static void feed(struct executor *executor, struct party *party, int windows, int64_t bytes);
static void unfold(struct executor *executor);
static bool unfold_round(struct executor *executor);
static void unfold_window(struct io_round *round, const struct window_plan *plan);
static void post_receives(struct step *step);
static void leave_round(struct io_round *round);
static void access_window(struct io_window *window, bool write, callback_function *then);
static void move_payload(const struct io_window *window);
static callback_function start_idle, start_step, prepare_window, finish_read, pack_all, pack,
    exchange, match, count_sent, count_received, unpack, write_out, finish_overlapped_write,
    finish_step, access_next_run;

static const struct parcel_type parcels = {match, count_sent, count_received, NULL};

static bool is_write(const struct step *step)
{
    return step->round->executor->collective->write;
}

static void spend(sim_time time, callback_function *then, void *arg)
{
    if (time > 0)
        engine_after(time, CAUSE_EXCHANGE, CALLBACK(then, arg));
    else
        then(arg);
}

static void on_progress(struct step *step, callback_function *then)
{
    transport_on_progress(step->party->place.rank, CALLBACK(then, step));
}

static struct step *sending_step(const struct io_message *message)
{
    return is_write(message->window->step) ? message->step : message->window->step;
}

static struct step *receiving_step(const struct io_message *message)
{
    return is_write(message->window->step) ? message->window->step : message->step;
}

void rounds_run(struct io_collective *collective, struct callback done)
{
    struct executor *executor = g_new(struct executor, 1);
    *executor = (struct executor){.collective = collective,
                                  .plan = &collective->plan,
                                  .parties = g_new0(struct party, collective->size),
                                  .idle = g_ptr_array_new(),
                                  .last_index = -1,
                                  .done = done};
    for (int member = 0; member < collective->size; member++) {
        executor->parties[member].file = collective->shared->members[member];
        executor->parties[member].place = file_place(collective->shared->members[member]);
    }
    const struct io_aggregator_load *loads = schedule_loads(collective->schedule);
    for (int i = 0; i < collective->plan.aggregator_count; i++)
        feed(executor, &executor->parties[loads[i].rank], 0, loads[i].bytes);
    unfold(executor);
}

/* Unfolding: the schedule's next round becomes steps and messages. */

/* Changes what an aggregator has in hand and to come, and keeps count of the hungry. */
static void feed(struct executor *executor, struct party *party, int windows, int64_t bytes)
{
    executor->hungry -= party->bytes_to_come > 0 && party->windows < WINDOWS_AHEAD;
    party->windows += windows;
    party->bytes_to_come += bytes;
    executor->hungry += party->bytes_to_come > 0 && party->windows < WINDOWS_AHEAD;
}

static bool wants_round(const struct executor *executor)
{
    if (executor->open_rounds == 0)
        return true;
    return !executor->plan->lockstep && executor->hungry > 0 &&
           executor->open_messages < MOST_MESSAGES;
}

static void unfold(struct executor *executor)
{
    struct io_collective *collective = executor->collective;
    while (!collective->error && wants_round(executor) && unfold_round(executor))
        continue;
    if (executor->open_rounds > 0)
        return;
    for (int member = 0; member < collective->size; member++)
        collective->storage_time =
            MAX(collective->storage_time, executor->parties[member].storage_time);
    struct callback done = executor->done;
    g_ptr_array_unref(executor->idle);
    g_free(executor->parties);
    g_free(executor);
    callback_run(done);
}

/* The time of the alltoalls up to this round's. Rounds with no data have theirs too. */
static sim_time take_alltoalls(struct io_round *round)
{
    struct executor *executor = round->executor;
    double rounds = (double)(round->index - executor->last_index);
    executor->last_index = round->index;
    return time_from_seconds(rounds * time_to_seconds(executor->collective->alltoall_time));
}

static bool unfold_round(struct executor *executor)
{
    struct round_plan plan;
    if (!schedule_next(executor->collective->schedule, &plan))
        return false;
    struct io_round *round = g_new(struct io_round, 1);
    *round = (struct io_round){
        .executor = executor,
        .index = plan.index,
        .shares = g_memdup2(plan.shares, (size_t)plan.share_count * sizeof *plan.shares),
        .windows = g_new(struct io_window, plan.window_count),
        .messages = g_new(struct io_message, plan.share_count),
        .unread = plan.window_count};
    for (int i = 0; i < plan.window_count; i++)
        unfold_window(round, &plan.windows[i]);
    executor->open_rounds++;
    executor->open_messages += round->message_count;
    bool meet_first = executor->plan->lockstep && executor->collective->write;
    spend(meet_first ? take_alltoalls(round) : 0, start_idle, executor);
    return true;
}

static struct step *step_of(struct io_round *round, int member)
{
    struct party *party = &round->executor->parties[member];
    if (party->first && party->last->round == round)
        return party->last;
    struct step *step = pool_take(&steps);
    *step = (struct step){.party = party, .round = round};
    if (party->first) {
        party->last->next = step;
    } else {
        party->first = step;
        g_ptr_array_add(round->executor->idle, party);
    }
    round->unfinished++;
    return party->last = step;
}

static void charge(sim_time *total, sim_time time)
{
    *total = time_sum(*total, time);
}

/* Adds the processor time of a message: packing and sending at one end, and the reverse. */
static void charge_message(struct io_message *message, int member)
{
    const struct executor *executor = message->step->round->executor;
    struct parcel *parcel = &message->parcel;
    struct step *sender = sending_step(message), *receiver = receiving_step(message);
    parcel->from = sender->party->place.rank;
    parcel->to = receiver->party->place.rank;
    parcel_classify(parcel);
    int64_t runs =
        io_operation_memory_runs(executor->collective->operations[member], parcel->bytes);
    sim_time copy =
        runs || executor->plan->always_packs ? io_copy_time(parcel->bytes, MAX(runs, 1)) : 0;
    charge(executor->collective->write ? &sender->before : &receiver->after, copy);
    charge(&sender->before, parcel_send_time(parcel, false));
    charge(&receiver->after, parcel_receive_time(parcel));
}

static void unfold_window(struct io_round *round, const struct window_plan *plan)
{
    struct executor *executor = round->executor;
    struct io_window *window = &round->windows[round->window_count++];
    *window =
        (struct io_window){.plan = *plan,
                           .step = step_of(round, executor->plan->aggregators[plan->aggregator]),
                           .messages = &round->messages[round->message_count]};
    window->step->window = window;
    feed(executor, window->step->party, 1, -plan->bytes);
    charge(is_write(window->step) ? &window->step->after : &window->step->before,
           io_copy_time(plan->bytes, plan->pieces));

    const struct share *share = &round->shares[plan->first_share], *end = share + plan->share_count;
    window->spans_holes = plan->has_holes;
    if (plan->has_holes && executor->plan->skips_holes) {
        window->runs = schedule_runs(executor->collective->footprints, share, plan->share_count);
        window->spans_holes = executor->plan->joins_close_runs && sieve_join_runs(window->runs);
    }
    while (share < end) {
        int party = share->party;
        struct step *step = step_of(round, party);
        struct io_message *message = &round->messages[round->message_count++];
        *message = (struct io_message){
            {.type = &parcels, .footprint = FOOTPRINT_UNCACHED, .traffic = TRAFFIC_EXCHANGE},
            step->messages,
            step,
            window,
            2};
        for (; share < end && share->party == party; share++)
            message->parcel.bytes += range_length(share->data);
        step->messages = message;
        step->pending++;
        window->step->pending++;
        window->message_count++;
        charge_message(message, party);
    }
}

/* A step, from its start to its end. */

static void start_idle(void *arg)
{
    struct executor *executor = arg;
    for (unsigned i = 0; i < executor->idle->len; i++)
        on_progress(((struct party *)executor->idle->pdata[i])->first, start_step);
    g_ptr_array_set_size(executor->idle, 0);
}

sim_time rounds_sort_time(int64_t pieces, int senders)
{
    int levels = senders > 1 ? (int)g_bit_storage((unsigned)senders - 1) : 0;
    return time_product(pieces * levels, mpi.settings->io_sort_time);
}

static void start_step(void *arg)
{
    struct step *step = arg;
    struct io_window *window = step->window;
    if (!window) {
        pack(step);
        return;
    }
    sim_time time =
        time_product(step->round->executor->collective->size, mpi.settings->io_scan_time) +
        time_product(window->plan.pieces, mpi.settings->io_piece_time);
    if (is_write(step))
        time += rounds_sort_time(window->plan.pieces, window->message_count);
    spend(time, prepare_window, window);
}

static void prepare_window(void *arg)
{
    struct io_window *window = arg;
    const struct io_round *round = window->step->round;
    const struct io_collective *collective = round->executor->collective;
    bool read_first = collective->write && window->spans_holes;
    if (io_window_event_wanted())
        io_window_event_emit(&(struct io_window_event){
            window->step->party->place.rank, collective->shared->path, collective->write,
            collective->id, round->index, window->plan.range, window->plan.bytes,
            window->plan.share_count, read_first, collective->operations[0]->request.site,
            engine_now()});
    if (read_first || !collective->write)
        access_window(window, false, read_first ? pack : finish_read);
    else
        pack(window->step);
}

static void finish_read(void *arg)
{
    struct step *step = arg;
    struct io_round *round = step->round;
    move_payload(step->window);
    if (!round->executor->plan->lockstep)
        on_progress(step, pack);
    else if (--round->unread == 0)
        spend(take_alltoalls(round), pack_all, round);
}

static void pack_all(void *arg)
{
    struct io_round *round = arg;
    for (int i = 0; i < round->window_count; i++)
        on_progress(round->windows[i].step, pack);
}

static void pack(void *arg)
{
    struct step *step = arg;
    post_receives(step);
    spend(step->before, exchange, step);
}

/* Visits the messages that a step has as an aggregator, or else those of its own data. */
static void each_message(struct step *step, bool of_window, callback_function *visit)
{
    for (int i = 0; of_window && step->window && i < step->window->message_count; i++)
        visit(&step->window->messages[i]);
    for (struct io_message *message = step->messages; !of_window && message;
         message = message->next)
        visit(message);
}

static void match(void *arg)
{
    struct io_message *message = arg;
    if (--message->missing == 0)
        parcel_accept(&message->parcel, message->parcel.bytes);
}

static void post_receives(struct step *step)
{
    step->pending++; /* until it has also sent its own */
    each_message(step, is_write(step), match);
}

static void count_off(struct step *step)
{
    if (--step->pending == 0)
        on_progress(step, unpack);
}

static void count_sent(void *message)
{
    count_off(sending_step(message));
}

static void count_received(void *message)
{
    count_off(receiving_step(message));
}

static void launch(void *arg)
{
    struct io_message *message = arg;
    parcel_prepare(&message->parcel);
    parcel_launch(message);
    if (!message->parcel.holds_sender)
        count_sent(message);
}

static void exchange(void *step)
{
    each_message(step, !is_write(step), launch);
    count_off(step);
}

/* Always an event of its own, since the step may be the last of its round and free it. */
static void unpack(void *arg)
{
    struct step *step = arg;
    engine_after(step->after, CAUSE_EXCHANGE, CALLBACK(write_out, step));
}

static void write_out(void *arg)
{
    struct step *step = arg;
    struct party *party = step->party;
    if (!step->window || !is_write(step)) {
        finish_step(step);
        return;
    }
    party->waits_for_write = party->writing;
    if (party->waits_for_write)
        return;
    move_payload(step->window);
    lock_mode_look_ahead(party->file, step->round->executor->plan, step->window->plan.range.begin);
    if (!step->round->executor->plan->overlaps_writes) {
        access_window(step->window, true, finish_step);
        return;
    }
    party->writing = true;
    step->round->unfinished++;
    access_window(step->window, true, finish_overlapped_write);
    finish_step(step);
}

static void finish_overlapped_write(void *arg)
{
    struct step *step = arg;
    struct party *party = step->party;
    party->writing = false;
    if (party->waits_for_write)
        write_out(party->first);
    leave_round(step->round);
}

static void finish_step(void *arg)
{
    struct step *step = arg;
    struct party *party = step->party;
    struct io_round *round = step->round;
    party->first = step->next;
    if (step->window)
        feed(round->executor, party, -1, 0);
    else
        pool_give(&steps, step);
    if (party->first)
        on_progress(party->first, start_step);
    leave_round(round);
}

static void leave_round(struct io_round *round)
{
    struct executor *executor = round->executor;
    if (--round->unfinished == 0) {
        for (int i = 0; i < round->window_count; i++) {
            pool_give(&steps, round->windows[i].step);
            g_clear_pointer(&round->windows[i].runs, g_array_unref);
        }
        executor->open_rounds--;
        executor->open_messages -= round->message_count;
        g_free(round->shares);
        g_free(round->windows);
        g_free(round->messages);
        g_free(round);
    }
    unfold(executor);
}

/* The file system: first the real bytes, and then their time. */

static void move_payload(const struct io_window *window)
{
    const struct io_round *round = window->step->round;
    struct io_collective *collective = round->executor->collective;
    struct host_link *host = collective->shared->host;
    if (!host->file || collective->error)
        return;
    int count = window->plan.share_count;
    g_autofree struct payload_part *parts = g_new(struct payload_part, count);
    for (int i = 0; i < count; i++) {
        const struct share *share = &round->shares[window->plan.first_share + i];
        const struct io_operation *operation = collective->operations[share->member];
        parts[i] =
            (struct payload_part){&operation->buffer, &operation->footprint,
                                  range_intersect(share->data, io_operation_movable(operation))};
    }
    collective->error = kept_move(collective->write, host, parts, count, window->plan.tiled);
}

static void access_window(struct io_window *window, bool write, callback_function *then)
{
    window->call = (struct syscall){.file = window->step->party->file, .write = write};
    window->runs_done = 0;
    window->accessed = then;
    access_next_run(window);
}

static void access_next_run(void *arg)
{
    struct io_window *window = arg;
    struct io_collective *collective = window->step->round->executor->collective;
    if (!collective->error)
        collective->error = window->call.error;
    unsigned run = window->runs_done++;
    if (run == (window->runs ? window->runs->len : 1)) {
        window->step->party->storage_time += window->call.time;
        window->accessed(window->step);
    } else if (collective->error) {
        engine_soon(CALLBACK(access_next_run, window));
    } else {
        struct range range =
            window->runs ? g_array_index(window->runs, struct range, run) : window->plan.range;
        syscall_start(&window->call, window->call.write, range, CALLBACK(access_next_run, window));
    }
}
