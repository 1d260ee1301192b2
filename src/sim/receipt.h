/* The receipt: a file of the launcher's, in which each MPI program of a command notes its beginning
 * and its end. A script may run several, also side by side. */
#pragma once

#include "summary/observer.h"

/* Notes that this process begins a simulation. `path` is NULL if no launcher started it.
 * `start` is on the clock of the script around it, or -1. */
void receipt_sign(const char *path, sim_time start);

/* A program writes its outputs between these two, and no other does meanwhile. The first moves
 * those of the program before it out of the way, and returns false if it cannot. */
bool receipt_begin_outputs(const struct run_description *run);
void receipt_end_outputs(JsonObject *summary);

/* Where the earlier programs' outputs of this name go. The caller frees it. */
char *receipt_folder_for(const char *output);

struct receipt_entry {
    int process;
    JsonObject *summary; /* NULL for a beginning */
    sim_time start;      /* of a beginning */
};

/* The entries, in the order in which they were made. */
GArray *receipt_read(const char *path);
