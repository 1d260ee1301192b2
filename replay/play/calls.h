/* Replays one MPI call. */
#pragma once

#include "replay/play/player.h"

/* Returns whether it was a poll that found something. May block. */
bool calls_play(struct player *player, const struct trace_record *record);

/* The same for a call that only takes values, as most do. The record need not outlast the start of
 * the call. Returns false, having done nothing, for any other. */
bool calls_play_plain(struct player *player, const struct trace_record *record);

/* Frees what the rank's calls have left. */
void calls_forget(struct player *player);
