/* Descriptors that were opened for reading on a file from below. When a layer copies the file, they
 * would miss all later changes. So at its next system call, a process that has one first opens the
 * copy and puts that in its place. */
#pragma once

#include "overlay/supervisor/trap.h"

/* Notes the descriptor that the call is about to open. */
void readers_add(struct trap *trap, const struct spot *spot);

/* Handles dup and its kin. */
long readers_duplicate(struct trap *trap);

/* Call this when `layer` has just copied the file. */
void readers_move(const struct layer *layer, const struct layer_file *file);

/* Whether the thread must stop at its next system call, whatever that is. */
bool readers_have_work(const struct tracee *tracee);

/* At such a stop, has the thread make the next call of that work in place of its own. */
void readers_work(struct tracee *tracee);
