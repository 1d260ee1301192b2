/* What is known of the stretches of computing that lie between the same two calls: how long they
 * take when the host leaves them alone, and what memory they use. Times are in nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A shorter stretch is not asked about its memory. */
enum { HABIT_LONG = 10000 };

struct memory_sample {
    double time;              /* of the stretch; 0 if that says nothing of others */
    int64_t touched, written; /* bytes */
};

/* The habits that begin at one place. Which of them a stretch has shows only at its end. */
struct origin {
    struct habit *habits; /* the last used is first */
    uint64_t stretches;
    double time, touched; /* of its recent stretches */
    int samples;
    bool wants_sample;
};

struct habit {
    struct habit *next;
    uint32_t end;
    struct denoiser *denoiser;
    double last_time;
    int sample_count;
    struct memory_sample samples[8]; /* the latest */
    int64_t most_touched;
};

/* Places are small numbers. */
struct origin *origin_at(uint32_t place);
void origin_remember(struct origin *origin, double time, int64_t touched);

/* Or not yet known to be short. */
static inline bool origin_is_long(const struct origin *origin)
{
    return origin->stretches == 0 || origin->time >= HABIT_LONG;
}

struct habit *habit_of(struct origin *origin, uint32_t end);

void habit_add_sample(struct habit *habit, struct memory_sample sample);

/* The one that is nearest in time; all zeros if there is none. */
struct memory_sample habit_nearest_sample(const struct habit *habit, double time);

/* What all habits touch together, with memory that several share counted for each. */
int64_t habits_touched(void);
