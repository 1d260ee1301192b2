#include "rank/measure/denoise.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    OPEN_STEPS = 16, /* ranks that are further apart are not compared */
    STEP_SAMPLES = 32,
    PAST_STEPS = 5,
    PAST_RATIOS = 8,
    MOST_INTERRUPTS = 16, /* in a burst */
    MANY_RANKS = 128,
    RATIO_UNITS = 1024, /* in an octave */
};

/* In nanoseconds: a few misses of the cache; the least and the most that an interrupt adds, and the
 * least mean time between two. A virtual machine's are the longest. */
static const double JITTER = 300, SHORT_INTERRUPT = 2e3, LONG_INTERRUPT = 250e3,
                    INTERRUPTS_APART = 400e3;

/* Now and then a host stalls for longer, which it does not report. That takes at most this share of
 * the time, and all noise together at most the other. */
static const double LONG_STALL = 10e6, STALLED_SHARE = 0.03, NOISY_SHARE = 0.1;

/* Neighbours that go unnoticed slow a stretch up to twice. */
static const double NOISE_REACH = 2;

struct step {
    uint32_t number, count;
    uint32_t stride, kept; /* every stride-th sample is kept */
    float last, median;
    float samples[STEP_SAMPLES]; /* each over its rank's factor */
};

/* A stretch beyond NOISE_REACH. */
struct outlier {
    uint16_t step, gap; /* from the one before */
    int16_t ratio;
    uint16_t repeats; /* of that gap, in a row */
};

struct member {
    uint32_t steps;
    float last, factor;
    struct outlier outlier; /* its latest */
    int16_t known;
    int16_t ratios[PAST_RATIOS]; /* of its latest stretches to their steps, newest first */
};

struct denoiser {
    struct member *members;
    uint32_t joined, newest;
    struct step steps[OPEN_STEPS];
    float past[PAST_STEPS], usual; /* the medians of the last steps, and theirs */
    struct slowdown {
        double factor;
        uint32_t comparisons;
    } slowdowns[2][3];  /* of this code, by each hindrance */
    double last_free;   /* the latest sample that had none */
    uint32_t free_step; /* and its step */
    double least_free;  /* of the last few such samples */
    uint32_t pairs;
    double unlike;               /* the share of samples that differ from the one before */
    double upper;                /* nine in ten samples are shorter */
    double interrupts, stalling; /* how much more of each the host may have had by now */
    struct outlier stall;        /* the latest of that length, in any rank */
    double time, dismissed;      /* of all samples */
};

struct denoiser *denoiser_new(int ranks)
{
    struct denoiser *denoiser = g_new0(struct denoiser, 1);
    denoiser->members = g_new0(struct member, (gsize)ranks);
    denoiser->interrupts = MOST_INTERRUPTS / 4.0;
    return denoiser;
}

void denoiser_free(struct denoiser *denoiser)
{
    g_free(denoiser->members);
    g_free(denoiser);
}

/* The lower one of an even count, since noise only adds. */
static float median_of(const float *values, uint32_t count)
{
    float sorted[STEP_SAMPLES] = {0};
    for (uint32_t i = 0, at; i < count; i++) {
        for (at = i; at > 0 && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }
    return sorted[(count - 1) / 2];
}

static double spread(double a, double b)
{
    return (MAX(a, b) + JITTER) / (MIN(a, b) + JITTER);
}

static int16_t as_ratio(double value)
{
    return (int16_t)CLAMP(log2(value) * RATIO_UNITS, -INT16_MAX, INT16_MAX);
}

/* The fewer stretches agree, the further all of them must lie from their steps. A rank's first
 * ones have no calmer past to contradict them. */
static double least_departure(const struct member *member, int count, double level)
{
    static const double in_a_row[PAST_RATIOS] = {INFINITY, 2.5, 1.8, 1.5, 1.5, 1.5, 1.5, 1.03};
    double from_start = 1.05 + LONG_INTERRUPT / (count * count) / level;
    return MIN(in_a_row[count - 1] + (count < 3 ? LONG_INTERRUPT : JITTER) / level,
               count == member->known ? from_start : INFINITY);
}

/* The median of the longest run of latest ratios that noise would not explain, or else 1. */
static float factor_of(const struct member *member, double level)
{
    float ratios[PAST_RATIOS], factor = 1;
    int least = INT16_MAX;
    for (int i = 0; i < member->known && member->ratios[i] * member->ratios[0] > 0; i++) {
        least = MIN(least, ABS(member->ratios[i]));
        ratios[i] = member->ratios[i];
        if (exp2((double)least / RATIO_UNITS) > least_departure(member, i + 1, level))
            factor = exp2f(median_of(ratios, (uint32_t)i + 1) / RATIO_UNITS);
    }
    return factor;
}

/* By now the other ranks have had their turn in the member's last step. */
static void learn_factor(struct denoiser *denoiser, struct member *member)
{
    const struct step *step = &denoiser->steps[(member->steps - 1) % OPEN_STEPS];
    if (step->number != member->steps - 1 || step->count < 2)
        return;
    memmove(member->ratios + 1, member->ratios, sizeof member->ratios - sizeof *member->ratios);
    member->ratios[0] = as_ratio(member->last / step->median);
    member->known = (int16_t)MIN(member->known + 1, PAST_RATIOS);
    member->factor = factor_of(member, step->median);
}

static struct step *step_numbered(struct denoiser *denoiser, uint32_t number)
{
    if (number > denoiser->newest) {
        denoiser->past[denoiser->newest % PAST_STEPS] =
            denoiser->steps[denoiser->newest % OPEN_STEPS].median;
        denoiser->newest = number;
        denoiser->usual = median_of(denoiser->past, MIN(number, PAST_STEPS));
    }
    struct step *step = &denoiser->steps[number % OPEN_STEPS];
    if (step->number != number || step->count == 0)
        *step = (struct step){.number = number, .stride = 1};
    return step;
}

/* The host's speed changes slowly, so most samples are like the one before. If they are not, the
 * work itself is irregular. */
static void compare_with_last(struct denoiser *denoiser, const struct step *step, double sample)
{
    enum { REMEMBERED_PAIRS = 512 };
    if (step->count == 0)
        return;
    denoiser->pairs = MIN(denoiser->pairs + 1, REMEMBERED_PAIRS);
    denoiser->unlike += ((spread(sample, step->last) > 1.15) - denoiser->unlike) / denoiser->pairs;
}

static void add_sample(struct step *step, double sample)
{
    step->last = (float)sample;
    if (step->count++ % step->stride != 0)
        return;
    if (step->kept == STEP_SAMPLES) {
        step->stride *= 2;
        step->kept /= 2;
        for (size_t i = 0; i < step->kept; i++)
            step->samples[i] = step->samples[2 * i];
    }
    step->samples[step->kept++] = step->last;
    step->median = median_of(step->samples, step->kept);
}

/* A small change must last for a good part of the step, as the host is slow in spells. */
static double level_of(const struct denoiser *denoiser, const struct step *step)
{
    double change = spread(step->median, denoiser->usual);
    uint32_t witnesses = change > NOISE_REACH ? 2 : MAX(2, denoiser->joined / 4);
    bool has_changed = change > 1.15 && step->count >= witnesses;
    return has_changed || denoiser->newest == 0 ? step->median : denoiser->usual;
}

/* Among many ranks, chance too makes a few repeats. */
static bool recurs(const struct denoiser *denoiser, struct outlier *last, uint32_t step,
                   int16_t ratio)
{
    uint16_t gap = last->ratio ? (uint16_t)(step - last->step) : 0;
    bool repeats = gap > 0 && gap == last->gap && ABS(ratio - last->ratio) < RATIO_UNITS / 4;
    *last = (struct outlier){(uint16_t)step, gap, ratio,
                             (uint16_t)(repeats ? MIN(last->repeats + 1, 2) : 0)};
    return last->repeats > (denoiser->joined > MANY_RANKS);
}

static bool take(double *allowance, double amount)
{
    bool covers = *allowance >= amount;
    *allowance -= covers ? amount : 0;
    return covers;
}

/* An outlier is work if its like comes at even intervals, or if the host would not delay so long
 * or so often. */
static bool is_host_delay(struct denoiser *denoiser, struct member *member, double measured,
                          double expected)
{
    int16_t ratio = as_ratio(measured / expected);
    double excess = measured - NOISE_REACH * expected;
    if (recurs(denoiser, &member->outlier, member->steps, ratio))
        return false;
    if (excess <= LONG_INTERRUPT)
        return take(&denoiser->interrupts, 1);
    return !recurs(denoiser, &denoiser->stall, member->steps, ratio) && excess <= LONG_STALL &&
           take(&denoiser->stalling, excess);
}

static double judge(struct denoiser *denoiser, struct member *member, double measured, double level)
{
    double expected = MIN(level * member->factor, MAX(measured, level));
    if (denoiser->joined < 2 || spread(measured, MAX(measured, expected)) > 1.25)
        return measured;
    bool is_irregular = denoiser->unlike > 0.55;
    if (is_irregular)
        expected = MAX(expected, denoiser->upper);
    if (measured <= NOISE_REACH * expected + SHORT_INTERRUPT) {
        bool is_news = member->known == 0 && measured > 1.05 * expected + LONG_INTERRUPT;
        return is_irregular || is_news ? measured : expected;
    }
    if (!is_host_delay(denoiser, member, measured, expected))
        return measured;
    denoiser->dismissed += measured - expected;
    return expected;
}

/* If more was dismissed than noise explains, it was work after all. It is spread over all ranks. */
static double surcharge(struct denoiser *denoiser)
{
    enum { SPREAD_OVER = 64 };
    double owed = denoiser->dismissed - NOISY_SHARE * denoiser->time - LONG_INTERRUPT;
    double part = MAX(owed, 0) / SPREAD_OVER / denoiser->joined;
    denoiser->dismissed -= part;
    return part;
}

static void allow_for_noise(struct denoiser *denoiser, double level)
{
    /* Reading the clock can be interrupted too. */
    double exposed = level + JITTER;
    denoiser->time += level;
    denoiser->interrupts = MIN(denoiser->interrupts + exposed / INTERRUPTS_APART, MOST_INTERRUPTS);
    denoiser->stalling = MIN(denoiser->stalling + exposed * STALLED_SHARE, 2 * LONG_STALL);
}

static void follow_upper(struct denoiser *denoiser, double sample)
{
    if (denoiser->pairs < PAST_RATIOS)
        denoiser->upper = MAX(denoiser->upper, sample);
    else
        denoiser->upper *= sample > denoiser->upper ? 1.18 : 0.98;
}

/* Not so where one timer brackets all the phases of a program. */
static bool steps_are_alike(const struct denoiser *denoiser)
{
    for (uint32_t i = 0; i < PAST_STEPS; i++)
        if (spread(denoiser->past[i], denoiser->usual) > NOISE_REACH)
            return false;
    return denoiser->newest >= PAST_STEPS;
}

/* How much a hindrance slows the code is the median ratio of such samples to the latest one that
 * had none. A rank that has few peers must look a step back for that. The ratio is rough at
 * first, so it takes no sample below what free ones have been. */
static double without_hindrance(struct denoiser *denoiser, const struct member *member,
                                double measured, struct hindrance hindrance)
{
    enum { FEW_RANKS = 8, MOST_SLOWDOWN = 4 };
    double sample = measured / member->factor;
    if (hindrance.shared_ends == 0 && !hindrance.is_cold) {
        denoiser->least_free =
            denoiser->last_free > 0 ? MIN(sample, 1.02 * denoiser->least_free) : sample;
        denoiser->last_free = sample;
        denoiser->free_step = member->steps;
        return measured;
    }
    struct slowdown *slowdown = &denoiser->slowdowns[hindrance.is_cold][hindrance.shared_ends];
    double factor = MAX(slowdown->factor, 1);
    bool looks_back = denoiser->joined < FEW_RANKS && steps_are_alike(denoiser);
    if (denoiser->last_free > 0 && member->steps - denoiser->free_step <= looks_back &&
        spread(sample, denoiser->last_free) < MOST_SLOWDOWN) {
        slowdown->comparisons++;
        double pace = 1 + MAX(0.5 / slowdown->comparisons, 0.005);
        factor *= sample > factor * denoiser->last_free ? pace : 1 / pace;
        slowdown->factor = factor = CLAMP(factor, 1, MOST_SLOWDOWN);
    }
    return MAX(measured / factor, MIN(sample, denoiser->least_free) * member->factor);
}

double denoise(struct denoiser *denoiser, int rank, double measured, struct hindrance hindrance)
{
    struct member *member = &denoiser->members[rank];
    if (member->steps == 0) {
        denoiser->joined++;
        member->factor = 1;
    } else {
        learn_factor(denoiser, member);
    }
    measured = without_hindrance(denoiser, member, measured, hindrance);
    member->last = (float)MAX(measured, 1);
    struct step *step = step_numbered(denoiser, member->steps++);
    compare_with_last(denoiser, step, member->last / member->factor);
    add_sample(step, member->last / member->factor);
    follow_upper(denoiser, member->last);
    allow_for_noise(denoiser, step->median);
    return judge(denoiser, member, measured, level_of(denoiser, step)) + surcharge(denoiser);
}
