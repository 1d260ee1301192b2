#include "rank/children/children.h"

#include "base/message.h"
#include "rank/children/child_files.h"
#include "rank/children/supervision.h"
#include "rank/posix_io.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    NANOSECONDS = 1000000000,
    /* Of processor time with nothing else done, after which a child may be one that never ends. */
    PATIENCE_SECONDS = 3,
    MEASURED_PATIENCE_SECONDS = 20,
    BYTES_OF_CHILD = 1 << 20, /* that it may take of the host's memory */
};

struct child {
    pid_t id;
    struct offspring *life;
    struct offspring *alarm; /* a second life, which sleeps until its next timer or timeout */
    struct child_files files;
    bool is_asleep, has_alarm, awaits_outside;
    bool is_ranks_own, is_held, is_set_aside, has_ended, follows_cause;
    int64_t only_computed; /* in nanoseconds, since its last other step */
    int64_t free_work;     /* how much more it may compute for nothing, in nanoseconds */
    bool is_program;       /* an MPI program of a script */
    sim_time until;        /* that it has reported */
    struct engine_mark reported;
    bool is_marked;
    uint64_t turn; /* of its last release */
};

struct brood {
    struct rank *rank;
    GPtrArray *living; /* by number */
    GHashTable *by_id; /* those that live, or have not been reaped */
    GQueue unreaped;
    site_id site; /* of the last start */
    pid_t youngest;
    bool is_script, is_dismissed;
};

/* The step that has set things going: that of a child which has been released, or a cue of the
 * rank's. `leader` is NULL if it was another rank's doing. */
struct impulse {
    const struct offspring *leader;
    bool is_followed, has_effect;
};

static const struct children_parents *parents;
static struct brood **broods; /* by rank */
static int living, unreaped;

static struct brood *brood_of(const struct rank *rank)
{
    return broods && rank ? broods[rank->place.rank] : NULL;
}

static struct child *find_child(const struct brood *brood, pid_t id)
{
    return g_hash_table_lookup(brood->by_id, GINT_TO_POINTER(id));
}

static struct posix_call follow_cause(struct impulse *cause)
{
    cause->is_followed = true;
    return offspring_follow_call(cause->leader, cause->leader->done + 1);
}

static struct posix_call follow_to_last_step(const struct child *child)
{
    return offspring_follow_call(child->life, child->life->steps->len);
}

/* What a child does after it was blocked comes after the step that woke it. */
static void tie_to_cause(struct child *child, struct impulse *cause)
{
    if (!child->follows_cause && !cause->leader)
        offspring_count_idle_time(child->life);
    else if (!child->follows_cause && cause->leader != child->life)
        offspring_add(child->life, (struct offspring_step){.call = follow_cause(cause)});
    child->follows_cause = true;
}

static void add_step(struct child *child, struct impulse *cause, struct offspring_step step)
{
    tie_to_cause(child, cause);
    if (step.burst.flops == 0)
        child->free_work = child->only_computed = 0;
    offspring_add(child->life, step);
}

static void add_file_calls(struct child *child, struct impulse *cause)
{
    GArray *calls = child->files.calls;
    for (unsigned i = 0; i < calls->len; i++)
        add_step(child, cause,
                 (struct offspring_step){.call = g_array_index(calls, struct posix_call, i)});
    g_array_set_size(calls, 0);
}

/* The user's other processes need some too. */
static int most_living(void)
{
    static int most;
    if (most)
        return most;
    struct rlimit processes;
    getrlimit(RLIMIT_NPROC, &processes);
    g_autofree char *ids = NULL;
    if (g_file_get_contents("/proc/sys/kernel/pid_max", &ids, NULL, NULL))
        processes.rlim_cur = MIN(processes.rlim_cur, strtoul(ids, NULL, 10));
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return most = (int)MAX(MIN(processes.rlim_cur / 2, memory / BYTES_OF_CHILD), 1);
}

/* Each has to live until its simulated end, so none can make room for the next. */
static void check_room(const struct brood *brood)
{
    if (!brood->is_script && living >= most_living())
        message_fatal("%s: the ranks would have over %d child processes at once, which is the most "
                      "for this machine's memory, process ids and ulimit -u\n  start them from "
                      "fewer ranks, or leave their time out with --set rank.time_children=off",
                      site_describe(brood->site), most_living());
}

static void note_birth(struct brood *brood, struct child *parent, pid_t id, struct impulse *cause)
{
    check_room(brood);
    if (parent)
        tie_to_cause(parent, cause);
    struct child *child = g_new(struct child, 1);
    *child =
        (struct child){id, offspring_new(brood->rank, parent ? parent->life->site : brood->site),
                       .files.calls = g_array_new(FALSE, FALSE, sizeof(struct posix_call)),
                       .is_ranks_own = !parent, .follows_cause = true};
    offspring_add(child->life, (struct offspring_step){.call = parent ? follow_to_last_step(parent)
                                                                      : follow_cause(cause)});
    g_ptr_array_add(brood->living, child);
    g_hash_table_insert(brood->by_id, GINT_TO_POINTER(id), child);
    living++;
    if (parent)
        return;
    g_queue_push_tail(&brood->unreaped, GINT_TO_POINTER(id));
    brood->youngest = id;
    unreaped++;
    parents->note_birth();
}

static struct offspring_step sleep_of(sim_time duration)
{
    return (struct offspring_step){.burst = {.kind = BURST_SLEEP, .duration = duration}};
}

static bool waits_for_time(const struct brood *brood)
{
    for (unsigned i = 0; brood && i < brood->living->len; i++) {
        const struct child *child = brood->living->pdata[i];
        if (child->is_asleep || child->has_alarm)
            return true;
    }
    return false;
}

/* Where computing is free, one that never ends would keep a timeout from ever stopping it. */
static void note_computing(struct child *child, struct deed deed, struct impulse *cause)
{
    bool measured = ranks_settings()->compute_mode == COMPUTE_MEASURED;
    int64_t only_computed = child->only_computed += deed.offset;
    int64_t excused = MIN(deed.amount, child->free_work);
    child->free_work -= excused;
    struct burst_event burst = rank_burst_of_flops(
        child->life->rank, (double)(deed.amount - excused) / NANOSECONDS * ranks_host_speed());
    if (measured && burst.duration > 0) {
        add_step(child, cause, (struct offspring_step){.burst = burst});
    } else if (!measured && deed.offset > 0 &&
               only_computed - deed.offset >= (int64_t)PATIENCE_SECONDS * NANOSECONDS &&
               waits_for_time(brood_of(child->life->rank))) {
        add_step(child, cause, sleep_of(deed.offset * TIME_NANOSECOND));
        child->only_computed = only_computed;
    }
}

/* `due` may be TIME_NEVER. */
static void set_alarm(struct child *child, sim_time due, struct impulse *cause)
{
    if (!child->has_alarm && due == TIME_NEVER)
        return;
    if (!child->alarm)
        child->alarm = offspring_new(child->life->rank, child->life->site);
    struct offspring *alarm = child->alarm;
    alarm->owner = child;
    child->has_alarm = due != TIME_NEVER;
    struct posix_call now =
        cause->leader ? follow_cause(cause) : offspring_follow_call(child->life, child->life->done);
    if (cause->leader != alarm && !offspring_cut_sleep(alarm, now) && child->has_alarm)
        offspring_add(alarm, (struct offspring_step){.call = now});
    if (child->has_alarm)
        offspring_add(alarm, sleep_of(MAX(due - engine_now(), 1)));
}

/* The critical path goes on from here when it is released. */
static void note_program(struct child *child, sim_time until)
{
    child->is_program = true;
    child->until = until;
    if (!child->is_marked)
        child->reported = engine_mark();
    child->is_marked = true;
}

static void end_sleep_early(struct child *child, struct impulse *cause)
{
    if (child->is_asleep && cause->leader && cause->leader != child->life)
        offspring_cut_sleep(child->life, follow_cause(cause));
    else if (child->is_asleep)
        offspring_cut_sleep(child->life, offspring_follow_call(child->life, 0));
    child->is_asleep = child->is_held = false;
}

/* Those that have ended are reaped in the order of their ends. */
static void move_to_ended(struct brood *brood, pid_t id)
{
    g_queue_remove(&brood->unreaped, GINT_TO_POINTER(id));
    GList *link = brood->unreaped.head;
    while (link && find_child(brood, GPOINTER_TO_INT(link->data))->has_ended)
        link = link->next;
    g_queue_insert_before(&brood->unreaped, link, GINT_TO_POINTER(id));
}

static void note_end(struct brood *brood, struct child *child, struct deed deed,
                     struct impulse *cause)
{
    end_sleep_early(child, cause);
    set_alarm(child, TIME_NEVER, cause);
    child_files_close_all(&child->files);
    child->has_ended = true;
    if (!child->is_ranks_own)
        return;
    move_to_ended(brood, child->id);
    siginfo_t info = {.si_signo = SIGCHLD, .si_code = deed.detail};
    info.si_pid = child->id;
    info.si_uid = getuid();
    info.si_status = (int)deed.amount;
    parents->note_end(brood->rank, info);
}

static void note_reaping(struct brood *brood, struct child *child, pid_t id, struct impulse *cause)
{
    const struct child *reaped = find_child(brood, id);
    if (reaped)
        add_step(child, cause, (struct offspring_step){.call = follow_to_last_step(reaped)});
}

static void note_deed(struct brood *brood, struct child *child, const struct reported_deed *report,
                      struct impulse *cause)
{
    struct deed deed = report->deed;
    switch (deed.kind) {
    case DEED_SLEEP:
    case DEED_PAUSE:
        child->is_asleep |= deed.kind == DEED_SLEEP;
        add_step(child, cause, sleep_of(deed.amount));
        break;
    case DEED_ALARM:
        set_alarm(child, deed.amount, cause);
        break;
    case DEED_OUTSIDE:
        child->awaits_outside = deed.detail;
        break;
    case DEED_PROGRAM:
        note_program(child, deed.amount);
        break;
    case DEED_WAKE:
        end_sleep_early(child, cause);
        break;
    case DEED_COMPUTE:
        note_computing(child, deed, cause);
        break;
    case DEED_BIRTH:
        note_birth(brood, child, deed.detail, cause);
        break;
    case DEED_REAP:
        note_reaping(brood, child, deed.detail, cause);
        break;
    case DEED_EXIT:
        child_files_close_all(&child->files);
        break;
    case DEED_END:
        note_end(brood, child, deed, cause);
        break;
    case DEED_HELD:
        child->is_held = true;
        break;
    default:
        child_files_note(&child->files, brood->rank, deed, report->path, report->new_path);
    }
    add_file_calls(child, cause);
}

static void note_deeds_of(struct brood *brood, struct child *child, GHashTable *by_process,
                          struct impulse *cause)
{
    const GPtrArray *own = g_hash_table_lookup(by_process, GINT_TO_POINTER(child ? child->id : 0));
    for (unsigned i = 0; own && i < own->len; i++) {
        const struct reported_deed *report = own->pdata[i];
        if (child)
            note_deed(brood, child, report, cause);
        else
            note_birth(brood, NULL, report->deed.detail, cause);
    }
}

static GHashTable *sort_by_process(GArray *deeds)
{
    GHashTable *by_process =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < deeds->len; i++) {
        struct reported_deed *report = &g_array_index(deeds, struct reported_deed, i);
        void *id = GINT_TO_POINTER(report->deed.process);
        if (!g_hash_table_contains(by_process, id))
            g_hash_table_insert(by_process, id, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_process, id), report);
    }
    return by_process;
}

/* Children are taken by number, as the order of their deeds in real time varies. */
static void release_and_listen(struct brood *brood, pid_t released, struct impulse *cause)
{
    g_autoptr(GArray) deeds = supervision_ask(DEED_SETTLE, brood->rank->place.rank, released);
    g_autoptr(GHashTable) by_process = sort_by_process(deeds);
    cause->has_effect |= deeds->len > 0;
    note_deeds_of(brood, NULL, by_process, cause);
    for (unsigned i = 0; i < brood->living->len; i++)
        note_deeds_of(brood, brood->living->pdata[i], by_process, cause);
    for (unsigned i = brood->living->len; i-- > 0;) {
        struct child *child = brood->living->pdata[i];
        if (!child->has_ended)
            continue;
        g_array_unref(child->files.calls);
        g_ptr_array_remove_index(brood->living, i);
        living--;
    }
}

/* It would have computed while it was set aside. */
static void make_up_for_pause(struct child *child)
{
    struct burst_event second = rank_burst_of_flops(child->life->rank, ranks_host_speed());
    sim_time paused = engine_now() - child->life->idle_since;
    if (child->is_set_aside && second.duration > 0)
        child->free_work += (int64_t)((double)paused / (double)second.duration * NANOSECONDS);
}

static void release(struct brood *brood, struct child *child, struct impulse *cause)
{
    static uint64_t turns;
    child->turn = ++turns;
    make_up_for_pause(child);
    child->is_asleep = child->is_held = child->is_set_aside = false;
    release_and_listen(brood, child->id, cause);
}

static bool has_steps_left(const struct child *child, const struct impulse *cause)
{
    return child->life->done + (cause && cause->leader == child->life) < child->life->steps->len;
}

static bool may_never_end(const struct child *child)
{
    bool measured = ranks_settings()->compute_mode == COMPUTE_MEASURED;
    int seconds = measured ? MEASURED_PATIENCE_SECONDS : PATIENCE_SECONDS;
    if (child->only_computed < (int64_t)seconds * NANOSECONDS ||
        (measured &&
         (brood_of(child->life->rank)->is_script || parents->is_waiting(child->life->rank))))
        return false;
    if (!parents->is_waiting(child->life->rank))
        message_warn_once("%s: a child process has only computed for %d s, so it is stopped until "
                          "its rank waits for it",
                          site_describe(child->life->site), seconds);
    return true;
}

static struct child *next_to_release(const struct brood *brood, const struct impulse *cause)
{
    for (unsigned i = 0; !brood->is_dismissed && i < brood->living->len; i++) {
        struct child *child = brood->living->pdata[i];
        if (child->is_held && !child->is_set_aside && !child->is_program &&
            !has_steps_left(child, cause) && !(child->is_set_aside = may_never_end(child)))
            return child;
    }
    return NULL;
}

/* Goes on until all are blocked, or have steps to take. */
static void settle(struct brood *brood, struct impulse *cause)
{
    for (struct child *child; (child = next_to_release(brood, cause));)
        release(brood, child, cause);
    for (unsigned i = 0; i < brood->living->len; i++)
        ((struct child *)brood->living->pdata[i])->follows_cause = false;
}

/* Sleeps and timeouts must not overtake what comes in real time, so then they pass in that too. */
static bool is_busy(const struct brood *brood, const struct impulse *cause)
{
    bool needs_real_time = false;
    for (unsigned i = 0; brood && i < brood->living->len; i++) {
        const struct child *child = brood->living->pdata[i];
        if (!child->is_asleep && has_steps_left(child, cause))
            return true;
        needs_real_time |= child->awaits_outside || child->is_set_aside;
    }
    return !needs_real_time && waits_for_time(brood);
}

/* If the ranks are in a deadlock, a child that goes on for ever must not hide it. */
static void drive(struct offspring *life)
{
    struct brood *brood = brood_of(life->rank);
    struct impulse cause = {.leader = life};
    if (offspring_have_company() || parents->any_is_waiting()) {
        if (life->owner && !brood->is_dismissed)
            release_and_listen(brood, 0, &cause);
        settle(brood, &cause);
    }
    parents->tell(life->rank, follow_cause(&cause), is_busy(brood, &cause));
}

void children_set_parents(const struct children_parents *given)
{
    parents = given;
}

static struct brood *own_brood(site_id site)
{
    if (!broods)
        broods = g_new0(struct brood *, (size_t)ranks_count());
    struct brood **brood = &broods[rank_current->place.rank];
    if (!*brood)
        *brood = g_memdup2(
            &(struct brood){rank_current, g_ptr_array_new(), .by_id = g_hash_table_new(NULL, NULL)},
            sizeof **brood);
    (*brood)->site = site;
    offspring_set_driver(drive);
    return *brood;
}

void children_expect(enum deed_request_kind how, site_id site)
{
    if (!supervision_begin())
        return;
    own_brood(site);
    g_array_unref(supervision_ask(how, rank_current->place.rank, 0));
}

void children_take_script(void)
{
    supervision_take_script();
    own_brood(SITE_UNKNOWN)->is_script = true;
}

void children_dismiss(const struct rank *rank)
{
    brood_of(rank)->is_dismissed = true;
}

static bool finish_for_rank(struct brood *brood, struct impulse *cause)
{
    settle(brood, cause);
    if (cause->is_followed)
        posix_io_cue();
    return cause->has_effect;
}

bool children_catch_up(void)
{
    struct brood *brood = brood_of(rank_current);
    if (!brood)
        return false;
    struct impulse cause = {.leader = offspring_find(rank_current, 0)};
    release_and_listen(brood, 0, &cause);
    return finish_for_rank(brood, &cause);
}

static sim_time time_due(const struct child *child)
{
    return child && child->is_program && child->is_held && !has_steps_left(child, NULL)
               ? MAX(child->until, engine_now())
               : TIME_NEVER;
}

GArray *children_programs(void)
{
    GArray *programs = g_array_new(FALSE, FALSE, sizeof(struct children_program));
    const GPtrArray *all = brood_of(rank_current)->living;
    for (unsigned i = 0; i < all->len; i++) {
        const struct child *child = all->pdata[i];
        struct children_program program = {child->id, child->until, time_due(child) == engine_now(),
                                           !child->is_held};
        if (child->is_program)
            g_array_append_val(programs, program);
    }
    return programs;
}

/* One may take long to get any further, so those that are due take turns. */
static struct child *next_program(void)
{
    struct child *first = NULL;
    const GPtrArray *all = brood_of(rank_current)->living;
    for (unsigned i = 0; i < all->len; i++) {
        struct child *child = all->pdata[i];
        if (time_due(child) < time_due(first) ||
            (first && time_due(child) == time_due(first) && child->turn < first->turn))
            first = child;
    }
    return first;
}

sim_time children_next_program(void)
{
    return time_due(next_program());
}

void children_release_program(void)
{
    struct child *program = next_program();
    struct impulse cause = {.leader = offspring_find(rank_current, 0)};
    engine_mark_resume(program->reported, CAUSE_COMPUTE);
    program->is_marked = false;
    release(brood_of(rank_current), program, &cause);
    finish_for_rank(brood_of(rank_current), &cause);
}

bool children_of_others_catch_up(void)
{
    bool any = false;
    for (int rank = 0; broods && rank < ranks_count(); rank++) {
        if (rank_at(rank) == rank_current || !children_of(rank_at(rank)))
            continue;
        struct impulse cause = {0};
        release_and_listen(broods[rank], 0, &cause);
        settle(broods[rank], &cause);
        any |= cause.has_effect;
    }
    return any;
}

static bool release_early(bool only_set_aside)
{
    struct brood *brood = brood_of(rank_current);
    if (!brood)
        return false;
    struct impulse cause = {.leader = offspring_find(rank_current, 0)};
    bool any = false;
    for (unsigned i = 0; i < brood->living->len; i++) {
        struct child *child = brood->living->pdata[i];
        if (only_set_aside ? child->is_set_aside : child->is_held) {
            release(brood, child, &cause);
            any = true;
        }
    }
    finish_for_rank(brood, &cause);
    return any;
}

bool children_resume_set_aside(void)
{
    return release_early(true);
}

void children_run_ahead(void)
{
    if (!children_catch_up())
        release_early(false);
}

pid_t children_youngest(void)
{
    return brood_of(rank_current) ? brood_of(rank_current)->youngest : 0;
}

bool children_exist(void)
{
    return living > 0;
}

bool children_of(const struct rank *rank)
{
    return living > 0 && brood_of(rank) && brood_of(rank)->living->len > 0;
}

bool children_are_busy(const struct rank *rank)
{
    return is_busy(brood_of(rank), NULL);
}

bool children_wait_for_time(const struct rank *rank)
{
    return waits_for_time(brood_of(rank));
}

const GQueue *children_unreaped(const struct rank *rank)
{
    return brood_of(rank) ? &brood_of(rank)->unreaped : NULL;
}

bool children_are_unreaped(void)
{
    return unreaped > 0;
}

struct posix_call children_forget(pid_t id)
{
    struct brood *brood = brood_of(rank_current);
    unreaped -= g_queue_remove(&brood->unreaped, GINT_TO_POINTER(id));
    return follow_to_last_step(find_child(brood, id));
}
