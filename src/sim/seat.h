/* An MPI program's side of commons.h. Without a seat, none of these does anything. */
#pragma once

#include "sim/commons.h"

/* For the stand-in, before it starts the simulation, which begins at `start` on the script's clock.
 * The keeper lends the files at the stand-in's next report. */
void seat_take(const char *commons_name, sim_time start);

/* For the stand-in, if it finds that the keeper has gone. */
void seat_abandon(void);

/* For the simulation: before its first event, and at its end. */
void seat_begin(void);
void seat_end(void);

/* After that, children have written what is durable at this time of the simulation. */
void seat_note_durable(sim_time time);
