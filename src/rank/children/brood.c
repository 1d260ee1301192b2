#include "rank/children/brood.h"

#include "base/message.h"
#include "rank/children/supervision.h"

#include <sys/resource.h>
#include <unistd.h>

enum { BYTES_OF_CHILD = 1 << 20 }; /* that it may take of the host's memory */

struct all_broods all_broods;

struct child *brood_find(const struct brood *brood, pid_t id)
{
    return g_hash_table_lookup(brood->by_id, GINT_TO_POINTER(id));
}

struct posix_call impulse_follow(struct impulse *cause)
{
    cause->is_followed = true;
    return offspring_follow_call(cause->leader, cause->leader->done + 1);
}

struct posix_call child_follow_to_last_step(const struct child *child)
{
    return offspring_follow_call(child->life, child->life->steps->len);
}

/* What a child does after it was blocked comes after the step that woke it. */
static void tie_to_cause(struct child *child, struct impulse *cause)
{
    if (!child->follows_cause && !cause->leader)
        offspring_count_idle_time(child->life);
    else if (!child->follows_cause && cause->leader != child->life)
        offspring_add(child->life, (struct offspring_step){.call = impulse_follow(cause)});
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
    if (!brood->is_script && all_broods.living >= most_living())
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
    *child = (struct child){id,
                            offspring_new(brood->rank, parent ? parent->life->site : brood->site),
                            .files.calls = g_array_new(FALSE, FALSE, sizeof(struct posix_call)),
                            .brood = brood,
                            .is_ranks_own = !parent,
                            .follows_cause = true};
    offspring_add(child->life,
                  (struct offspring_step){.call = parent ? child_follow_to_last_step(parent)
                                                         : impulse_follow(cause)});
    g_ptr_array_add(brood->living, child);
    g_hash_table_insert(brood->by_id, GINT_TO_POINTER(id), child);
    all_broods.living++;
    if (parent)
        return;
    g_queue_push_tail(&brood->unreaped, GINT_TO_POINTER(id));
    brood->youngest = id;
    all_broods.unreaped++;
    all_broods.parents->note_birth();
}

static struct offspring_step sleep_of(sim_time duration)
{
    return (struct offspring_step){.burst = {.kind = BURST_SLEEP, .duration = duration}};
}

bool brood_waits_for_time(const struct brood *brood)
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
               brood_waits_for_time(child->brood)) {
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
    struct posix_call now = cause->leader ? impulse_follow(cause)
                                          : offspring_follow_call(child->life, child->life->done);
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
        offspring_cut_sleep(child->life, impulse_follow(cause));
    else if (child->is_asleep)
        offspring_cut_sleep(child->life, offspring_follow_call(child->life, 0));
    child->is_asleep = child->is_held = false;
}

/* Those that have ended are reaped in the order of their ends. */
static void move_to_ended(struct brood *brood, pid_t id)
{
    g_queue_remove(&brood->unreaped, GINT_TO_POINTER(id));
    GList *link = brood->unreaped.head;
    while (link && brood_find(brood, GPOINTER_TO_INT(link->data))->has_ended)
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
    all_broods.parents->note_end(brood->rank, info);
}

static void note_reaping(struct brood *brood, struct child *child, pid_t id, struct impulse *cause)
{
    const struct child *reaped = brood_find(brood, id);
    if (reaped)
        add_step(child, cause, (struct offspring_step){.call = child_follow_to_last_step(reaped)});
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
        child->outside = (enum deed_outside)deed.detail;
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
void brood_listen(struct brood *brood, pid_t released, struct impulse *cause)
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
        all_broods.living--;
    }
}
