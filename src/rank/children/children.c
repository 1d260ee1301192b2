#include "rank/children/children.h"

#include "base/message.h"
#include "rank/children/brood.h"
#include "rank/children/supervision.h"
#include "rank/posix_io.h"

enum { MEASURED_PATIENCE_SECONDS = 20, NETWORK_GRACE_US = 3000000, NETWORK_PAUSE_US = 5000 };

static struct brood **broods; /* by rank */

static struct brood *brood_of(const struct rank *rank)
{
    return broods && rank ? broods[rank->place.rank] : NULL;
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
    brood_listen(brood, child->id, cause);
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
         (child->brood->is_script || all_broods.parents->is_waiting(child->life->rank))))
        return false;
    if (!all_broods.parents->is_waiting(child->life->rank))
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

static bool awaits_network(const struct brood *brood)
{
    for (unsigned i = 0; !brood->is_dismissed && i < brood->living->len; i++)
        if (((struct child *)brood->living->pdata[i])->outside == OUTSIDE_NETWORK)
            return brood_waits_for_time(brood);
    return false;
}

/* Ranks that do not wait may go faster than real time, and a server would then seem not to answer.
 * But a child that keeps a connection must not slow the whole run down. */
static bool wait_for_network(struct brood *brood, struct impulse *cause)
{
    static int64_t waited;
    if (waited >= NETWORK_GRACE_US || all_broods.parents->is_waiting(brood->rank) ||
        !awaits_network(brood))
        return false;
    waited += NETWORK_PAUSE_US;
    g_usleep(NETWORK_PAUSE_US);
    brood_listen(brood, 0, cause);
    return true;
}

/* Goes on until all are blocked, or have steps to take. */
static void settle(struct brood *brood, struct impulse *cause)
{
    do
        for (struct child *child; (child = next_to_release(brood, cause));)
            release(brood, child, cause);
    while (wait_for_network(brood, cause));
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
        needs_real_time |= child->outside != OUTSIDE_NOTHING || child->is_set_aside;
    }
    return !needs_real_time && brood_waits_for_time(brood);
}

/* If the ranks are in a deadlock, a child that goes on for ever must not hide it. */
static void drive(struct offspring *life)
{
    struct brood *brood = brood_of(life->rank);
    struct impulse cause = {.leader = life};
    if (offspring_have_company() || all_broods.parents->any_is_waiting()) {
        if (life->owner && !brood->is_dismissed)
            brood_listen(brood, 0, &cause);
        settle(brood, &cause);
    }
    all_broods.parents->tell(life->rank, impulse_follow(&cause), is_busy(brood, &cause));
}

void children_set_parents(const struct children_parents *given)
{
    all_broods.parents = given;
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
    brood_listen(brood, 0, &cause);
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
        brood_listen(broods[rank], 0, &cause);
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
    return all_broods.living > 0;
}

bool children_of(const struct rank *rank)
{
    return all_broods.living > 0 && brood_of(rank) && brood_of(rank)->living->len > 0;
}

bool children_are_busy(const struct rank *rank)
{
    return is_busy(brood_of(rank), NULL);
}

bool children_wait_for_time(const struct rank *rank)
{
    return brood_waits_for_time(brood_of(rank));
}

const GQueue *children_unreaped(const struct rank *rank)
{
    return brood_of(rank) ? &brood_of(rank)->unreaped : NULL;
}

bool children_are_unreaped(void)
{
    return all_broods.unreaped > 0;
}

struct posix_call children_forget(pid_t id)
{
    struct brood *brood = brood_of(rank_current);
    all_broods.unreaped -= g_queue_remove(&brood->unreaped, GINT_TO_POINTER(id));
    return child_follow_to_last_step(brood_find(brood, id));
}
