/* How much of an IOR run is simulated, when a deadline decided how much it moved. */
#pragma once

#include <stdbool.h>

/* Of the product of a printed rate and time. */
#define IOR_ROUNDING 0.01

struct ior_size {
    bool own_files;
    int tasks, transfer;
    int count, segments; /* of transfers in a block, and of blocks for each task */
    double scale;        /* the real work over this */
    bool is_part;
    int deadline_milliseconds; /* 0 if all tasks move the same */
};

/* Cuts it to the bytes that all tasks moved. Returns false if they moved all of their blocks. */
bool ior_size_stop_at(struct ior_size *size, double bytes);

/* Cuts it to the least that shows the steady rate, unless it is hardly more than that. */
void ior_size_take_part(struct ior_size *size);
