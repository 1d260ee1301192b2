/* Tells a program's imbalance from the host's noise. Imbalance repeats: with the rank from step to
 * step, or with the step from rank to rank. Noise does not. So a stretch of computing is charged
 * its step's usual time, scaled by its rank's usual factor. */
#pragma once

#include <stdbool.h>

/* The stretches between one pair of calls. Each rank's nth is in step n. */
struct denoiser;

struct denoiser *denoiser_new(int ranks);
void denoiser_free(struct denoiser *denoiser);

/* What is known to have slowed a stretch. */
struct hindrance {
    int shared_ends; /* at 0, 1 or 2 of its ends, the host's core was shared with another thread */
    bool is_cold;    /* it found its data outside the cache, where others like it do not */
};

/* What to charge for a stretch that was measured to take so long. Both are in nanoseconds. */
double denoise(struct denoiser *denoiser, int rank, double measured, struct hindrance hindrance);
