/* What computing costs on a node: its cores, their caches, its memory and its noise. */
#pragma once

#include "engine/engine.h"
#include "event/rank.h"
#include "platform/platform.h"

void work_init(const struct platform *platform, int ranks);

/* Whether the platform's cores are those of whatever machine measured the work. */
bool work_is_like_host(void);

/* Each rank, before any computes. */
void work_add_rank(struct place place);

/* The share of a working set of that size that the rank's caches do not hold. */
double work_miss_share(struct place place, int64_t working_set);

/* With no other rank at work, and no noise. */
sim_time work_lone_time(struct place place, const struct work *work);

bool work_has_noise(struct place place);

/* Draws from the rank's own random numbers. */
sim_time work_with_noise(struct place place, sim_time time);

/* Whether other ranks can slow it, so that only work_start can tell when it ends. */
bool work_is_shared(struct place place, const struct work *work);

/* Runs `done` when a core has spent `time` on it, and its bytes have passed memory. */
void work_start(struct place place, const struct work *work, sim_time time, struct callback done);
