/* The timekeeper's side of sim/commons.h. */
#pragma once

#include "sim/commons.h"

/* Call it before any file is used. */
void seating_begin(struct commons *given);

/* Call it when no event is due, before a program's stand-in is released. It seats the programs,
 * lends and takes back the files, and says how far the programs may go. */
void seating_update(void);
