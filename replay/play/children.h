/* The children of a replayed rank. Their records come after the rank's own, and are needed earlier.
 */
#pragma once

#include "replay/play/player.h"

/* Gives the running rank its children, unless it has them. */
void children_load(struct player *player);
