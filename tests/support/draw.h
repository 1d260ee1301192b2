/* Seeded numbers for the MPI test programs. Every rank draws the same ones, and so knows what the
 * others do. */
#pragma once

#include <stdint.h>

/* Set it to choose the sequence. */
static uint64_t draw_state = 1;

/* From 0 to limit - 1. */
static inline int draw(int limit)
{
    draw_state = draw_state * 6364136223846793005U + 1442695040888963407U;
    return (int)(draw_state >> 33) % limit;
}
