/* The latest tick that is known of each rank, as a tree by rank. Trees never change, and share the
 * parts that they have in common. So joining two costs time and memory only where they differ. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A stretch of one rank's life, between two of its releases. They count from 1. */
struct tick {
    int rank;
    uint32_t count;
};

/* Counted. NULL is no knowledge. */
struct knowledge;

void knowledge_start(int ranks);

struct knowledge *knowledge_hold(struct knowledge *known);
void knowledge_release(struct knowledge *known);

/* These replace `*known` with what is known afterwards. */
void knowledge_learn(struct knowledge **known, struct knowledge *news);
void knowledge_learn_tick(struct knowledge **known, struct tick tick);

bool knowledge_has(const struct knowledge *known, struct tick tick);
bool knowledge_covers(struct knowledge *known, struct knowledge *other);
