#include "rank/loop.h"

#include "rank/footprint.h"
#include "rank/internal.h"
#include "rank/state.h"

/* In steps. A trial that fails is made again when the loop is twice as old. */
enum {
    FIRST_WATCHED = 64,
    FIRST_CLOCK_TRIAL = 8192,
    SIFTING_STEPS = 840,          /* a multiple of every short turn */
    BYTES_FOR_A_STEP = 512,       /* of state: hashing them takes about as long */
    STEPS_FOR_AN_INSTRUCTION = 2, /* that a trial may follow */
    MOST_LESSER_STEPS = 256,
};

/* These bound how late a loop sees what no news tells it of. */
static const struct backoff until_news = {16, 0, 3600 * TIME_SECOND};
static const struct backoff looking_around = {256, 0, 3600 * TIME_SECOND};
static const struct backoff reading_clock = {4096, 0, TIME_MICROSECOND};
const struct backoff loop_reading_window = {1024, 0, 3600 * TIME_SECOND};

#define LONGEST_TIMEOUT (86400 * TIME_SECOND)

/* The stages of a trial. A loop that reads the clock changes with it, so the clock that it sees
 * stands still from SETTLING to PROVING. Only such a loop has the stages that are marked. */
enum stage {
    RESTING,
    SIFTING,  /* clock: looks for a counter, so as not to disturb a loop that times its turns */
    SETTLING, /* clock: earlier readings leave the program's variables */
    SEEKING,  /* for the step at which the program is where it was */
    PROVING,  /* that one more turn changes nothing */
    LEARNING, /* clock: which words hold its readings */
    WAITING,
};

struct loop {
    enum loop_step kind;
    enum stage stage;
    int64_t steps, next; /* `next` is the step at which the stage has something to do */
    int64_t anchor_step, clock_step, period;
    int lesser_steps; /* in a row */
    bool reads_clock, looks_around;
    sim_time began, stopped_clock;

    struct glance anchor;
    uint64_t clock_words; /* a bit for each of the anchor's */
    uint64_t hash;
    struct footprint footprint; /* while PROVING */
    int64_t stretches;

    sim_time since, turn_began, worked, glanced;
    size_t hash_credit;
};

int loops_watched, loops_proving;
struct loop_hiccups loop_hiccups;
struct loop_bursts loop_bursts;

static void rest(struct loop *loop, int64_t until)
{
    loops_proving -= loop->stage == PROVING;
    loop->stage = RESTING;
    loop->next = until;
}

static void fail_trial(struct loop *loop)
{
    rest(loop, 2 * loop->steps);
}

static void begin_anew(struct loop *loop, enum loop_step kind)
{
    rest(loop, 0);
    *loop = (struct loop){.kind = kind, .next = LOOP_FIRST_TRIAL, .clock_step = -1, .began = -1};
}

void loop_forget(struct rank *rank)
{
    rest(rank->loop, 0);
    g_clear_pointer(&rank->loop, g_free);
    loops_watched--;
}

static void enter(struct loop *loop, enum stage stage, int64_t steps)
{
    loop->stage = stage;
    loop->next = loop->steps + steps;
}

static bool drop_anchor(struct loop *loop)
{
    loop->anchor_step = loop->steps;
    if (state_glance(&loop->anchor))
        return true;
    fail_trial(loop);
    return false;
}

/* A bit for each word that differs from the anchor's; all, if the program is somewhere else. */
static uint64_t changed_words(const struct loop *loop, struct glance *glance)
{
    if (!state_glance(glance) || glance->instruction != loop->anchor.instruction ||
        glance->stack != loop->anchor.stack)
        return UINT64_MAX;
    uint64_t changed = 0;
    for (int i = 0; i < GLANCE_WORDS; i++)
        changed |= (uint64_t)(glance->words[i] != loop->anchor.words[i]) << i;
    return changed;
}

static bool is_at_anchor(const struct loop *loop)
{
    return changed_words(loop, &(struct glance){0}) == 0;
}

/* How far one half of a word has moved since the anchor, up or down. */
static int64_t movement(const struct loop *loop, const struct glance *glance, int half)
{
    int shift = half % 2 * 32;
    uint32_t step = (uint32_t)(glance->words[half / 2] >> shift) -
                    (uint32_t)(loop->anchor.words[half / 2] >> shift);
    return MIN(step, 0U - step);
}

/* Readings in whole seconds or milliseconds change too seldom to be learnt beforehand. */
static bool has_only_seen_time_pass(const struct loop *loop, sim_time passed)
{
    struct glance now;
    if (changed_words(loop, &now) == UINT64_MAX)
        return false;
    for (int half = 0; half < 2 * GLANCE_WORDS; half++) {
        int64_t moved = loop->clock_words >> half / 2 & 1 ? 0 : movement(loop, &now, half);
        if (moved > 0 && ABS(moved - passed / TIME_MILLISECOND) > 1 &&
            ABS(moved - passed / TIME_SECOND) > 1)
            return false;
    }
    return true;
}

/* A longer turn is looked for only when the loop has cost enough to pay for the search. */
static int64_t longest_turn(const struct loop *loop)
{
    return loop->steps / (loop->reads_clock ? 1024 : 128);
}

static void begin_trial(struct loop *loop)
{
    loop->reads_clock = loop->clock_step >= loop->steps / 2;
    size_t size = state_size(__builtin_frame_address(0));
    int64_t due = MAX(loop->reads_clock ? FIRST_CLOCK_TRIAL : 0, (int64_t)size / BYTES_FOR_A_STEP);
    if (loop->steps < due)
        fail_trial(loop);
    else if (drop_anchor(loop))
        enter(loop, loop->reads_clock ? SIFTING : SEEKING, loop->reads_clock ? SIFTING_STEPS : 1);
}

static void sift(struct loop *loop)
{
    struct glance now;
    bool counts = false, same_place = changed_words(loop, &now) != UINT64_MAX;
    for (int half = 0; same_place && half < 2 * GLANCE_WORDS; half++) {
        int64_t turns = movement(loop, &now, half);
        counts |= turns >= SIFTING_STEPS / 4 && SIFTING_STEPS % turns == 0;
    }
    loop->stopped_clock = -1;
    if (counts)
        fail_trial(loop);
    else
        enter(loop, SETTLING, 2 * longest_turn(loop));
}

static void seek(struct loop *loop)
{
    loop->period = loop->steps - loop->anchor_step;
    if (is_at_anchor(loop)) {
        loop->hash = state_hash(loop->anchor.stack);
        loop->footprint = footprint_new(loop->steps / STEPS_FOR_AN_INSTRUCTION);
        loop->stretches = 0;
        loops_proving++;
        enter(loop, PROVING, loop->period);
    } else if (loop->period < longest_turn(loop)) {
        enter(loop, SEEKING, 1);
    } else {
        fail_trial(loop);
    }
}

void loop_enter_program(void)
{
    struct loop *loop = rank_current->loop;
    if (!loop || loop->stage != PROVING)
        return;
    if (++loop->stretches > 16 * loop->period || loop->footprint.is_lost)
        fail_trial(loop);
    else
        footprint_follow(&loop->footprint);
}

static void begin_waiting(struct loop *loop, sim_time now)
{
    loop->since = loop->turn_began = loop->glanced = now;
    loop->worked = 0;
    enter(loop, WAITING, loop->period);
}

static void prove(struct loop *loop, sim_time now)
{
    bool same = footprint_is_empty(&loop->footprint) && is_at_anchor(loop) &&
                loop->hash == state_hash(loop->anchor.stack);
    fail_trial(loop);
    if (!same)
        return;
    loop->looks_around = loop->reads_clock || loop->stretches > loop->period ||
                         ranks_share_memory() || compute_has_threads();
    begin_waiting(loop, now);
    if (loop->reads_clock)
        enter(loop, LEARNING, 3 * loop->period);
}

/* Clocks that count microseconds have moved by then too. */
static void learn(struct loop *loop, sim_time now)
{
    struct glance glance;
    if (now - loop->since <= TIME_MICROSECOND)
        enter(loop, LEARNING, loop->period);
    else if ((loop->clock_words = changed_words(loop, &glance)) == UINT64_MAX)
        fail_trial(loop);
    else
        begin_waiting(loop, now);
}

/* The program may have seen what it waited for, and be in another loop or a later one. */
static bool still_waits(struct loop *loop, sim_time now, sim_time turn)
{
    enum { FEWEST_TURNS = 64, BYTES_FOR_A_GLANCE = 16384 };
    if (now - loop->glanced < MAX((now - loop->since) / looking_around.part, FEWEST_TURNS * turn))
        return true;
    loop->glanced = now;
    if (loop->reads_clock)
        return loop->clock_step >= loop->steps - loop->period &&
               has_only_seen_time_pass(loop, now - loop->since);
    if (!is_at_anchor(loop))
        return false;
    loop->hash_credit += BYTES_FOR_A_GLANCE;
    if (loop->hash_credit < state_size(loop->anchor.stack))
        return true;
    loop->hash_credit = 0;
    return loop->hash == state_hash(loop->anchor.stack);
}

static struct backoff backoff_of(const struct loop *loop)
{
    if (loop->kind == LOOP_READS_CLOCK)
        return reading_clock;
    if (loop->kind == LOOP_READS_WINDOW)
        return loop_reading_window;
    return loop->looks_around ? looking_around : until_news;
}

struct loop_skip loop_skip_within(sim_time pause, sim_time turn, int64_t steps_in_turn)
{
    int64_t turns = pause > 0 && ranks_settings()->mpi_skip_waits ? pause / turn : 0;
    return (struct loop_skip){turns * turn, turns * steps_in_turn, steps_in_turn};
}

/* A turn that mostly sleeps or computes is cheap enough, and does not poll for most of its time. */
static struct loop_skip end_turn(struct loop *loop, sim_time now, sim_time longest)
{
    sim_time turn = now - loop->turn_began;
    if (!still_waits(loop, now, turn)) {
        begin_anew(loop, loop->kind);
        return (struct loop_skip){0};
    }
    sim_time pause = MIN(longest, backoff_pause(backoff_of(loop), now - loop->since));
    struct loop_skip skip =
        loop_skip_within(turn > 2 * loop->worked ? pause : 0, turn, loop->period);
    loop->turn_began = now + skip.duration;
    loop->worked = 0;
    loop->next += loop->period;
    return skip;
}

static struct loop_skip advance(struct loop *loop, sim_time now, sim_time longest)
{
    switch (loop->stage) {
    case RESTING:
        begin_trial(loop);
        break;
    case SIFTING:
        sift(loop);
        break;
    case SETTLING:
        if (drop_anchor(loop))
            enter(loop, SEEKING, 1);
        break;
    case SEEKING:
        seek(loop);
        break;
    case PROVING:
        prove(loop, now);
        break;
    case LEARNING:
        learn(loop, now);
        break;
    case WAITING:
        return end_turn(loop, now, longest);
    }
    return (struct loop_skip){0};
}

void loop_note(enum loop_step step)
{
    struct loop *loop = rank_current->loop;
    if (loop && step > loop->kind)
        begin_anew(loop, step);
}

struct loop_skip loop_step(enum loop_step step, sim_time now, sim_time longest)
{
    struct rank *rank = rank_current;
    if (!rank->loop) {
        if (++rank->loop_steps < FIRST_WATCHED || !ranks_run_programs())
            return (struct loop_skip){0};
        begin_anew(rank->loop = g_new0(struct loop, 1), step);
        loops_watched++;
    }
    struct loop *loop = rank->loop;
    loop->lesser_steps = step < loop->kind ? loop->lesser_steps + 1 : 0;
    bool unexpected = step == LOOP_READS_CLOCK && loop->stage != RESTING && !loop->reads_clock;
    if (step > loop->kind || loop->lesser_steps > MOST_LESSER_STEPS)
        begin_anew(loop, step);
    else if (unexpected)
        fail_trial(loop);
    if (loop->began < 0)
        loop->began = now;
    if (step == LOOP_READS_CLOCK)
        loop->clock_step = loop->steps;
    bool due = step == loop->kind && ++loop->steps >= loop->next;
    return due ? advance(loop, now, longest) : (struct loop_skip){0};
}

sim_time loop_clock_reading(sim_time now)
{
    struct loop *loop = rank_current->loop;
    if (!loop || loop->stage < SETTLING || loop->stage > PROVING)
        return now;
    if (loop->stopped_clock < 0)
        loop->stopped_clock = now;
    if (now - loop->stopped_clock <= (now - loop->began) / looking_around.part)
        return loop->stopped_clock;
    fail_trial(loop);
    return now;
}

void loop_work(struct burst_event burst, void (*spend)(struct burst_event burst))
{
    struct loop *loop = rank_current->loop;
    bool hiccup = loop && burst.kind == BURST_COMPUTE && burst.duration < TIME_MILLISECOND;
    bool endless = hiccup && loop_is_endless();
    if (loop)
        loop->worked += burst.duration;
    loop_hiccups.all += hiccup;
    loop_hiccups.endless += endless;
    spend(burst);
    loop_hiccups.all -= hiccup;
    loop_hiccups.endless -= endless;
}

/* Reads of a window bring news in every turn, and their skips are short for that reason. */
void loop_take_news(void)
{
    if (rank_current->loop && rank_current->loop->kind != LOOP_READS_WINDOW)
        loop_end();
}

bool loop_only_waits(void)
{
    return rank_current->loop && rank_current->loop->stage >= LEARNING;
}

bool loop_is_endless(void)
{
    const struct loop *loop = rank_current->loop;
    return loop && loop->stage == WAITING &&
           (!loop->reads_clock || engine_now() - loop->since > LONGEST_TIMEOUT);
}
