#include "rank/offspring.h"

#include "base/message.h"
#include "rank/posix_io.h"

/* A sleep's event, which outlasts a sleep that is cut short. */
struct alarm {
    struct offspring *child;
    int64_t step;
};

struct brood {
    GPtrArray *members; /* by number */
    int on_files;       /* how many are in a file call */
    sim_time counted, time_on_files;
};

static struct brood *broods; /* by rank */
static void (*drive)(struct offspring *child);
static void (*note_late_step)(bool wrote);
static uint64_t working, alarms;

static struct offspring *add_to_brood(struct rank *rank, site_id site)
{
    GPtrArray *brood = broods[rank->place.rank].members;
    struct offspring *child = g_new(struct offspring, 1);
    *child = (struct offspring){rank, (int)brood->len, site,
                                .steps = g_array_new(FALSE, FALSE, sizeof(struct offspring_step))};
    g_ptr_array_add(brood, child);
    return child;
}

static GPtrArray *brood_of(struct rank *rank)
{
    if (!broods)
        broods = g_new0(struct brood, (size_t)ranks_count());
    if (!broods[rank->place.rank].members) {
        broods[rank->place.rank].members = g_ptr_array_new();
        add_to_brood(rank, SITE_UNKNOWN);
    }
    return broods[rank->place.rank].members;
}

struct offspring *offspring_new(struct rank *rank, site_id site)
{
    brood_of(rank);
    return add_to_brood(rank, site);
}

int offspring_count(const struct rank *rank)
{
    return broods && broods[rank->place.rank].members
               ? (int)broods[rank->place.rank].members->len - 1
               : 0;
}

struct offspring *offspring_find(struct rank *rank, int number)
{
    return number >= 0 && number <= offspring_count(rank) ? brood_of(rank)->pdata[number] : NULL;
}

static struct offspring_step *step_at(const struct offspring *child, int64_t index)
{
    return &g_array_index(child->steps, struct offspring_step, index);
}

static void set_state(struct offspring *child, enum offspring_state state)
{
    working -= child->state == OFFSPRING_WORKS;
    child->state = state;
    child->idle_since = engine_now();
    working += child->state == OFFSPRING_WORKS;
}

/* `follower` is NULL for the rank. */
static void follow(struct rank *rank, const struct offspring *follower,
                   const struct posix_call *call, struct callback done)
{
    struct offspring *leader = offspring_find(rank, call->file);
    if (!leader)
        message_fatal("rank %d, or a child of it, waits for its child %d, which does not exist",
                      rank->place.rank, call->file);
    if (leader->done >= call->request) {
        callback_run(done);
        return;
    }
    struct waiter *waiter = wait_list_add(&leader->followers, done);
    waiter->amount = call->request;
    waiter->subject = (void *)follower;
}

static int by_follower(const void *one, const void *other)
{
    const struct offspring *first = (*(struct waiter *const *)one)->subject;
    const struct offspring *second = (*(struct waiter *const *)other)->subject;
    return (first ? first->number : 0) - (second ? second->number : 0);
}

/* They go by number, as a replay's have been waiting for longer than those of a live run. */
static void count_step(struct offspring *leader)
{
    leader->done++;
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    for (struct waiter *each = wait_list_first(&leader->followers); each; each = waiter_next(each))
        if (each->amount <= leader->done)
            g_ptr_array_add(due, each);
    g_ptr_array_sort(due, by_follower);
    for (unsigned i = 0; i < due->len; i++)
        waiter_wake(due->pdata[i]);
}

void offspring_start(struct rank *rank, const struct posix_call *call, struct callback done)
{
    if (call->op == POSIX_FOLLOW) {
        follow(rank, NULL, call, done);
        return;
    }
    count_step(offspring_find(rank, 0));
    callback_run(done);
}

sim_time offspring_time_on_files(const struct rank *rank)
{
    const struct brood *brood = broods ? &broods[rank->place.rank] : &(struct brood){0};
    return brood->time_on_files + (brood->on_files > 0 ? engine_now() - brood->counted : 0);
}

static void count_on_files(const struct offspring *child, int change)
{
    struct brood *brood = &broods[child->rank->place.rank];
    brood->time_on_files = offspring_time_on_files(child->rank);
    brood->counted = engine_now();
    brood->on_files += change;
}

static void take_step(struct offspring *child);

static void end_step(void *arg)
{
    struct offspring *child = arg;
    const struct offspring_step *step = step_at(child, child->done);
    bool wrote = step->burst.duration == 0 && step->call.op == POSIX_WRITE;
    set_state(child, OFFSPRING_WORKS);
    if (drive && child->done + 1 == child->steps->len)
        drive(child);
    count_step(child);
    take_step(child);
    if (note_late_step)
        note_late_step(wrote);
}

static void end_file_call(void *child)
{
    count_on_files(child, -1);
    end_step(child);
}

static void end_step_soon(void *child)
{
    set_state(child, OFFSPRING_WORKS);
    engine_soon(CALLBACK(end_step, child));
}

static void ring(void *arg)
{
    g_autofree struct alarm *alarm = arg;
    alarms--;
    if (!note_late_step && alarm->child->state == OFFSPRING_SLEEPS &&
        alarm->child->done == alarm->step)
        end_step(alarm->child);
}

/* A sleep that would outlast any run has no end. */
static void begin_sleep(struct offspring *child, sim_time duration)
{
    set_state(child, OFFSPRING_SLEEPS);
    if (duration >= TIME_LIMIT - engine_now())
        return;
    struct alarm alarm = {child, child->done};
    alarms++;
    engine_after(duration, CAUSE_COMPUTE, CALLBACK(ring, g_memdup2(&alarm, sizeof alarm)));
}

static void begin_step(struct offspring *child, const struct offspring_step *step)
{
    set_state(child, OFFSPRING_WORKS);
    if (step->burst.duration > 0 && step->burst.kind == BURST_SLEEP) {
        begin_sleep(child, step->burst.duration);
    } else if (step->burst.duration > 0) {
        engine_after(step->burst.duration, CAUSE_COMPUTE, CALLBACK(end_step, child));
    } else if (step->call.op == POSIX_FOLLOW) {
        set_state(child, OFFSPRING_FOLLOWS);
        follow(child->rank, child, &step->call, CALLBACK(end_step_soon, child));
    } else {
        struct join *join = join_open(CALLBACK(end_file_call, child));
        count_on_files(child, 1);
        posix_io_start(child->rank, &step->call, join);
        join_close(join);
    }
}

static void take_step(struct offspring *child)
{
    site_id site = engine.site;
    engine_set_site(child->site);
    if (child->done < child->steps->len)
        begin_step(child, step_at(child, child->done));
    else
        set_state(child, OFFSPRING_IDLE);
    engine_set_site(site);
}

void offspring_add(struct offspring *child, struct offspring_step step)
{
    step.call.path = g_intern_string(step.call.path);
    step.call.new_path = g_intern_string(step.call.new_path);
    g_array_append_val(child->steps, step);
    if (child->state == OFFSPRING_IDLE)
        take_step(child);
}

void offspring_count_idle_time(struct offspring *child)
{
    struct offspring_step step = {
        .burst = {.kind = BURST_SLEEP, .duration = engine_now() - child->idle_since}};
    if (child->state != OFFSPRING_IDLE || step.burst.duration == 0)
        return;
    g_array_append_val(child->steps, step);
    child->done++;
}

struct posix_call offspring_follow_call(const struct offspring *child, int64_t steps)
{
    return (struct posix_call){POSIX_FOLLOW, child->number, .request = steps};
}

bool offspring_cut_sleep(struct offspring *child, struct posix_call follow_call)
{
    for (int64_t index = child->steps->len; index-- > child->done;) {
        struct offspring_step *step = step_at(child, index);
        if (step->burst.duration == 0 || step->burst.kind != BURST_SLEEP ||
            (index == child->done && child->state != OFFSPRING_SLEEPS))
            continue;
        *step = (struct offspring_step){.call = follow_call};
        if (index == child->done)
            take_step(child);
        return true;
    }
    return false;
}

void offspring_set_driver(void (*driver)(struct offspring *child))
{
    drive = driver;
}

bool offspring_have_company(void)
{
    return note_late_step || engine.events_pending > alarms;
}

void offspring_outlive_ranks(void (*note)(bool wrote))
{
    note_late_step = note;
}

bool offspring_are_working(void)
{
    return working > 0;
}
