#include "rank/aside.h"

#include "models/work/work.h"
#include "rank/baton.h"
#include "rank/cores.h"
#include "rank/internal.h"
#include "rank/measure/host.h"
#include "rank/measure/stopwatch.h"
#include "rank/stretch.h"

#include <stdatomic.h>

/* In nanoseconds. */
enum {
    WORTH_IT = 200000,    /* a stretch for which three more hand-overs are little */
    LOOK_PAUSE = 2000000, /* for stretches that were not expected to be long */
    SHORTEST_WAIT = 50000
};

/* The engine goes this part of a rank's computing so far past its start. What is taken out of it as
 * noise, or what a faster memory saves, is less than the rest. */
enum { LEAD_PART = 16 };

/* An offer is the rank's index, and above that a count of its offers. */
enum { COUNT_SHIFT = 32 };

struct absence {
    struct rank *rank;
    struct engine_mark mark;
    clockid_t clock;
    int64_t wall_then, own_then;
    double usual;
};

bool aside_is_on;
PER_PROCESS bool aside_is_offered;

static int cores;
static GArray *absences;
static atomic_bool *has_returned; /* by rank */
static sim_time absence_began;    /* of the rank that is being resumed */
static atomic_bool home_waits;    /* with the baton */
static atomic_int away, returned;
static _Atomic uint64_t offer;
static _Atomic double usual_time; /* of the offer's stretch */
static PER_PROCESS uint64_t own_offer;

void aside_init(void)
{
    cores = cores_count();
    aside_is_on = compute_is_measured() && cores > 1 && ranks_count() > 1;
    absences = g_array_new(FALSE, FALSE, sizeof(struct absence));
    has_returned = g_new0(atomic_bool, (size_t)ranks_count());
}

static bool baton_is_wanted(void)
{
    return returned > 0 || away + 1 < cores;
}

/* The start of a stretch is spent before its end is known. That is only the same as spending it
 * whole if the rank has a modelled core to itself, and no noise is drawn for it. */
static bool can_be_cut(struct place place)
{
    return !work_is_shared(place, &(struct work){0}) && !work_has_noise(place);
}

void aside_offer(void)
{
    static PER_PROCESS uint32_t offers;
    if (engine.events_pending == 0 || !can_be_cut(rank_current->place))
        return;
    bool is_long = stretch_usual_time() >= WORTH_IT;
    atomic_store_explicit(&usual_time, is_long ? stretch_usual_time() : 0, memory_order_relaxed);
    own_offer = (uint64_t)(++offers | 1U << 31) << COUNT_SHIFT | (uint64_t)baton_here;
    aside_is_offered = true;
    offer = own_offer;
    if (is_long && baton_is_wanted()) {
        cores_release(PROCESS_HOME);
        baton_nudge_home();
        stopwatch_start(); /* that was none of its computing */
    }
}

static void announce_return(void *rank)
{
    away--;
    has_returned[((struct rank *)rank)->place.rank] = true;
    returned++;
    if (baton_holder() != PROCESS_HOME || home_waits)
        cores_bring_here(PROCESS_HOME);
    baton_nudge_home();
}

void aside_withdraw(void)
{
    aside_is_offered = false;
    uint64_t expected = own_offer;
    if (atomic_compare_exchange_strong(&offer, &expected, 0))
        return;
    struct rank *rank = rank_current;
    baton_rejoin(rank, CALLBACK(announce_return, rank));
    compute_prepay(absence_began);
}

int64_t aside_pause(void)
{
    return aside_is_on ? LOOK_PAUSE : 0;
}

static void take_baton(struct rank *rank, double usual)
{
    struct absence absence = {rank, engine_mark(), .wall_then = host_nanoseconds(CLOCK_MONOTONIC),
                              .usual = usual};
    clock_getcpuclockid(rank_process_id(rank), &absence.clock);
    absence.own_then = host_nanoseconds(absence.clock);
    g_array_append_val(absences, absence);
    engine.events_pending++; /* so that a rank which polls for it is not taken for deadlocked */
    cores_release(rank->place.rank);
    baton_take_from(rank);
}

void aside_consider(void)
{
    static uint64_t last_seen;
    static int64_t seen_at;
    uint64_t seen = offer;
    int64_t now = host_nanoseconds(CLOCK_MONOTONIC);
    double usual = usual_time;
    seen_at = seen == last_seen ? seen_at : now;
    last_seen = seen;
    if (seen && (usual > 0 || now - seen_at >= WORTH_IT) && baton_is_wanted() &&
        atomic_compare_exchange_strong(&offer, &seen, 0)) {
        away++;
        take_baton(rank_at((int)(uint32_t)seen), usual);
    }
}

static void take_back(unsigned index)
{
    struct absence absence = g_array_index(absences, struct absence, index);
    g_array_remove_index_fast(absences, index);
    has_returned[absence.rank->place.rank] = false;
    returned--;
    engine.events_pending--;
    engine_mark_resume(absence.mark, CAUSE_COMPUTE);
    absence_began = absence.mark.time;
    baton_restore(absence.rank);
    rank_resume(absence.rank);
}

/* The nanoseconds that the rank has yet to compute before the engine may go to that time. Linux
 * tells another process's time only by the tick, so a habit counts as well. */
static double computing_needed(const struct absence *absence, sim_time next)
{
    if (next == TIME_NEVER)
        return G_MAXDOUBLE;
    double needed = time_to_seconds(next - absence->mark.time) * 1e9 * LEAD_PART *
                    rank_host(absence->rank)->speed / ranks_host_speed();
    double wall = (double)(host_nanoseconds(CLOCK_MONOTONIC) - absence->wall_then);
    if (needed > wall || needed <= absence->usual)
        return needed - wall;
    return needed - (double)(host_nanoseconds(absence->clock) - absence->own_then);
}

static void await_return(int64_t nanoseconds)
{
    home_waits = true;
    baton_await(nanoseconds);
    home_waits = false;
}

bool aside_holds_back(sim_time next)
{
    double wait = away >= cores ? G_MAXDOUBLE : 0;
    for (unsigned i = 0; i < absences->len; i++) {
        const struct absence *absence = &g_array_index(absences, struct absence, i);
        if (has_returned[absence->rank->place.rank]) {
            take_back(i);
            return true;
        }
        if (next != engine_now())
            wait = MAX(wait, computing_needed(absence, next));
    }
    if (wait <= 0)
        return false;
    if (baton_here != PROCESS_HOME)
        baton_move(PROCESS_HOME); /* that may have used up a nudge, so look again */
    else
        await_return((int64_t)CLAMP(wait, SHORTEST_WAIT, 50 * LOOK_PAUSE));
    return true;
}
