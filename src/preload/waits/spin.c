/* A rank that has made no call since the last tick is sampled in a quick burst. If its registers
 * and the top of its stack keep coming back to the same values, and its memory stays as it is, it
 * is spinning. */
#include "preload/waits/spin.h"

#include "base/checksum.h"
#include "base/message.h"
#include "preload/loader/interpose.h"
#include "preload/loader/per_rank.h"
#include "preload/loader/private.h"
#include "preload/waits/context.h"
#include "preload/waits/notices.h"
#include "preload/waits/stall.h"
#include "preload/waits/threads.h"
#include "rank/backoff.h"
#include "rank/children/children.h"
#include "rank/footprint.h"
#include "rank/state.h"

#include <errno.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

enum {
    TICK_NS = 10000000,     /* of the processor's time */
    QUICK_TICK_NS = 300000, /* for programs that are known to spin */
    SAMPLE_NS = 25000,
    BURST = 32,
    REPEATS = 6,
    RED_ZONE = 128,
    LONGEST_ROUND = 1000, /* in instructions */
    IDLE_TURNS = 50,
    SUSPICIOUS_SECONDS = 3,
    SUSPICIOUS_SECONDS_WITH_CHILDREN = 30, /* most of those share nothing with their rank */
};

#define LONG_SPIN (10 * TIME_SECOND)

static const struct backoff spinning = {256, TIME_MICROSECOND, TIME_SECOND};

struct samples {
    uint64_t states[BURST];
    int count;
};

struct spinner {
    struct samples states; /* of the loop in which it last spun */
    sim_time waited;       /* in this spin */
    uint64_t entries_when_blocked;
};

static struct per_rank spinners = PER_RANK(struct spinner);
static PER_PROCESS timer_t tick_timer, sample_timer;
static PER_PROCESS uint64_t known_entries;
static PER_PROCESS int64_t quiet_since, sampled_at;
static PER_PROCESS struct samples burst;
static bool any_has_spun;
static PER_PROCESS bool sampling, just_resumed, looks_again;
static uint64_t sleepers, idle_turns;
static uint64_t spinning_events; /* of those that have run, the ones that only spun */

/* The running rank's memory when its registers were first seen to repeat. */
static PER_PROCESS struct {
    bool is_open; /* it is yet to be compared */
    struct footprint round;
    const char *stack;
    uint64_t hash;
} suspect;

static int64_t processor_time(void)
{
    struct timespec now;
    REAL(clock_gettime)(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void look_again_after(long nanoseconds)
{
    looks_again = true;
    REAL(timer_settime)(sample_timer, 0, &(struct itimerspec){.it_value = {0, nanoseconds}}, NULL);
}

static uint64_t state_of(struct registers registers)
{
    uint64_t hash = checksum_add(0, registers.general, registers.general_size);
    hash = checksum_add(hash, registers.vector, registers.vector_size);
    return checksum_add(hash, registers.stack - RED_ZONE, 2 * (size_t)RED_ZONE);
}

static int occurrences(const struct samples *samples, uint64_t state)
{
    int count = 0;
    for (int i = 0; i < samples->count; i++)
        count += samples->states[i] == state;
    return count;
}

/* The rank may have woken one by a call that is not replaced. */
static void wake_children(void)
{
    if (children_of(rank_current) && !children_are_busy(rank_current) && !children_catch_up())
        children_resume_set_aside();
}

/* The program is let look again when anything but spinning has happened, or when nothing else is
 * left to happen. */
static void wait_a_while(struct spinner *spinner, site_id site)
{
    enum { MOST_NAPS = 16 };
    rank_settle();
    wake_children();
    uint64_t other_events = engine.events_run - spinning_events;
    for (int naps = 1;; naps++, spinning_events++) {
        sim_time nap = backoff_pause(spinning, spinner->waited);
        if (spinner->waited < LONG_SPIN && spinner->waited + nap >= LONG_SPIN)
            message_warn_once("%s: a rank has been spinning here for %d simulated seconds",
                              site_describe(site), (int)(LONG_SPIN / TIME_SECOND));
        spinner->waited += nap;
        rank_sleep(nap);
        if (naps == MOST_NAPS || engine.events_run - spinning_events > other_events + 1 ||
            engine.events_pending < sleepers)
            return;
    }
}

static void yield(struct spinner *spinner, bool same_spin, site_id site)
{
    bool idle = same_spin && engine.events_pending == sleepers && !threads_exist() &&
                !children_of(rank_current);
    idle_turns = idle ? idle_turns + 1 : 0;
    if (idle_turns > IDLE_TURNS * (sleepers + 1))
        message_fatal("%s, %s: the rank spins on memory that no rank is left to change\n"
                      "  every other rank has ended, is blocked in MPI or spins too",
                      rank_describe(rank_current), site_describe(site));
    if (same_spin)
        spinning_events++;
    else
        spinner->waited = 0;
    sleepers++;
    wait_a_while(spinner, site);
    sleepers--;
}

static void begin_burst(void)
{
    sampling = true;
    burst.count = 0;
    sampled_at = processor_time();
    look_again_after(SAMPLE_NS);
}

void spin_mask_signal(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SPIN_SIGNAL);
    REAL(pthread_sigmask)(how, &signals, NULL);
}

/* Other ranks run before the handler returns, and they must be watched too. */
static void leave_program(void)
{
    rank_enter_simulator();
    spin_mask_signal(SIG_UNBLOCK);
}

static void return_to_handler(void)
{
    spin_mask_signal(SIG_BLOCK);
    known_entries = rank_simulator_entries;
    rank_enter_program();
}

static void watch_again(void)
{
    return_to_handler();
    just_resumed = true;
    begin_burst();
}

/* The loop may yet count in memory, where no register shows it. It runs on for a moment. */
static void suspect_spin(ucontext_t *context)
{
    struct samples found = burst;
    any_has_spun = true;
    leave_program();
    ((struct spinner *)per_rank_get(&spinners))->states = found;
    int64_t since = quiet_since;
    rank_settle();
    quiet_since = since;
    suspect.is_open = true;
    suspect.stack = context_registers(context).stack;
    suspect.hash = state_hash(suspect.stack);
    suspect.round = footprint_new(LONGEST_ROUND);
    watch_again();
    footprint_follow_round(&suspect.round, context);
}

/* Returns false if the loop has changed memory since it was suspected. */
static bool make_yield(const char *instruction)
{
    bool same_spin = !suspect.is_open;
    leave_program();
    bool counts = suspect.is_open && (!footprint_is_empty(&suspect.round) ||
                                      state_hash(suspect.stack) != suspect.hash);
    suspect.is_open = false;
    if (counts) {
        return_to_handler();
        return just_resumed = false;
    }
    rank_forget_computing();
    yield(per_rank_get(&spinners), same_spin, site_of_address(instruction + 1));
    suspect.is_open = false; /* another rank's, which then stopped spinning */
    quiet_since = processor_time();
    watch_again();
    return true;
}

void spin_yield_blocked(const char *instruction)
{
    struct spinner *spinner = per_rank_get(&spinners);
    bool same_spin = spinner->entries_when_blocked == rank_simulator_entries;
    leave_program();
    rank_forget_computing();
    yield(spinner, same_spin, site_of_address(rank_find_caller(instruction, private_holds)));
    return_to_handler();
    spinner->entries_when_blocked = rank_simulator_entries;
}

/* A loop that counts its turns cannot be told from work. The others run meanwhile: for as long as
 * it was measured to take, or, once the user has been told, a little at each look. */
static void let_others_run(const char *instruction)
{
    int seconds = ranks_share_memory() ? SUSPICIOUS_SECONDS : SUSPICIOUS_SECONDS_WITH_CHILDREN;
    bool measured = ranks_settings()->compute_mode == COMPUTE_MEASURED;
    bool suspicious = processor_time() - quiet_since > seconds * INT64_C(1000000000) &&
                      (ranks_share_memory() || !measured);
    static bool warned;
    int64_t since = quiet_since;
    leave_program();
    if (suspicious && !warned)
        message_warn_once("%s, %s: the rank shares memory and has made no MPI call for %d s\n"
                          "  if it waits for another rank here, call MPI_Win_sync in the loop%s",
                          rank_describe(rank_current),
                          site_describe(site_of_address(instruction + 1)), seconds,
                          measured ? "" : "; until it calls MPI, simulated time passes for it");
    warned |= suspicious;
    rank_settle();
    wake_children();
    if (suspicious && !measured && engine.events_pending > 0)
        rank_sleep(TIME_MILLISECOND);
    return_to_handler();
    quiet_since = since;
    sampling = false;
}

static int most_repeats(const struct samples *samples)
{
    int most = 0;
    for (int i = 0; i < samples->count; i++)
        most = MAX(most, occurrences(samples, samples->states[i]));
    return most;
}

/* A known loop is recognised by two samples. A new one takes a whole burst, which sees nearly all
 * of its states, so that how long ranks wait does not depend on chance. */
static void take_sample(ucontext_t *context)
{
    struct registers registers = context_registers(context);
    uint64_t state = state_of(registers);
    /* If the host has kept the rank from running, its state repeats for no reason of its own. */
    bool has_run = processor_time() - sampled_at > SAMPLE_NS / 2;
    if (has_run && burst.count < BURST)
        burst.states[burst.count++] = state;
    /* Shared libraries may hold locks, so it yields only from its own code. */
    bool may_yield = has_run && private_holds(registers.instruction);
    const struct spinner *spinner = per_rank_find(&spinners);
    bool known =
        just_resumed && occurrences(&spinner->states, state) > 0 && occurrences(&burst, state) > 1;
    if (may_yield && known) {
        if (!make_yield(registers.instruction))
            let_others_run(registers.instruction);
        return;
    }
    if (may_yield && burst.count == BURST && most_repeats(&burst) >= REPEATS) {
        suspect_spin(context);
        return;
    }
    sampled_at = processor_time();
    sampling = burst.count < BURST;
    just_resumed &= sampling;
    if (sampling)
        look_again_after(SAMPLE_NS);
    else if (may_yield)
        let_others_run(registers.instruction);
}

static void look(ucontext_t *context)
{
    looks_again = false;
    if (!rank_in_program || known_entries != rank_simulator_entries) {
        known_entries = rank_simulator_entries;
        quiet_since = processor_time();
        sampling = just_resumed = false;
        if (any_has_spun && rank_current == rank_of_thread())
            look_again_after(QUICK_TICK_NS);
    } else if (footprint_followed) {
        look_again_after(QUICK_TICK_NS);
    } else if (sampling) {
        take_sample(context);
    } else {
        begin_burst();
    }
}

/* Whether something other than the running rank may change its memory. */
static bool may_wait_on_memory(void)
{
    return ranks_share_memory() ||
           (rank_current && (children_of(rank_current) || notices_are_expected(rank_current) ||
                             notices_await_timer(rank_current)));
}

static void on_timer(int number, siginfo_t *info, void *context)
{
    (void)number;
    int own_errno = errno;
    if (!stall_take_signal(info, context) && may_wait_on_memory())
        look(context);
    errno = own_errno;
}

void spin_resume(void)
{
    if (any_has_spun && !looks_again)
        look_again_after(QUICK_TICK_NS);
}

void spin_make_timer(clockid_t clock, timer_t *timer)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SPIN_SIGNAL};
    event.sigev_value.sival_ptr = timer;
    event._sigev_un._tid = gettid();
    if (REAL(timer_create)(clock, &event, timer) != 0)
        message_fatal("cannot make a timer: %s", g_strerror(errno));
}

void spin_watch(void)
{
    /* The handler runs on the rank's stack, and may leave it for other ranks. */
    struct sigaction action = {.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SPIN_SIGNAL, &action, NULL);
    spin_make_timer(CLOCK_MONOTONIC, &sample_timer);
    spin_make_timer(CLOCK_THREAD_CPUTIME_ID, &tick_timer);
    REAL(timer_settime)(tick_timer, 0, &(struct itimerspec){{0, TICK_NS}, {0, TICK_NS}}, NULL);
}

INTERPOSE int sched_yield(void)
{
    if (!called_by_program() || threads_exist())
        return REAL(sched_yield)();
    if (!may_wait_on_memory())
        return 0;
    IN_SIMULATOR;
    rank_reach_call(rank_call_site(__builtin_return_address(0)));
    wake_children();
    rank_yield();
    return 0;
}
