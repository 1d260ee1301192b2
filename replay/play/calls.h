/* Replays one MPI call. */
#pragma once

#include "replay/play/player.h"

/* Returns whether it was a poll that found something. May block. */
bool calls_play(struct player *player, const struct trace_record *record);

/* Frees what the rank's calls have left. */
void calls_forget(struct player *player);
