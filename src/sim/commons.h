/* What the simulations of one script have in common: a clock, and the file systems. It is memory
 * that they all map.
 *
 * The keeper simulates the script's commands, and holds the files and caches between programs. Each
 * MPI program has a seat, at which it borrows those, and gives them back at its end. No program
 * passes the keeper's next event, and the keeper stays behind them all. Among the programs, the
 * earliest has the servers' queues. */
#pragma once

#include "base/simtime.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { COMMONS_SEATS = 4096 };

/* Times are on the script's clock. */
struct seat {
    _Atomic GPid stand_in;     /* 0 if it is free */
    _Atomic sim_time reported; /* the program will do nothing before either of these */
    _Atomic sim_time asked;
    _Atomic sim_time end;    /* once it has given the files back, and else TIME_NEVER */
    _Atomic bool is_blocked; /* by something outside it, so nobody waits for it */
    _Atomic enum { SEAT_OFFERED, SEAT_WANTS_FILES, SEAT_HAS_FILES, SEAT_LEFT } stage;
    char files[64]; /* the path of the file in which they are handed over */
};

struct commons {
    _Atomic sim_time horizon; /* the programs may go as far as this */
    _Atomic bool is_closed;   /* the keeper has gone */
    _Atomic sim_time durable; /* of what children have written after their programs' ends */
    _Atomic int seats_used;
    struct seat seats[COMMONS_SEATS];
};

/* Makes the memory, and returns its name. NULL if the host has no room. */
char *commons_make(void);

/* Maps it. NULL if `name` is. */
struct commons *commons_open(const char *name);

/* Memory that all find under that name. It begins as zeros. */
void *commons_find(const char *name, size_t size);

/* To wait for a change, take the count, look, and then wait. That also ends at a signal, and after
 * a while. */
uint32_t commons_count_changes(void);
void commons_await_change(uint32_t count);
void commons_tell_of_change(void);

void commons_close(void);

/* The two directions of a hand-over. They end the run if the host has no room. */
void commons_put_files(const struct seat *seat, GByteArray *bytes);
void commons_take_files(const struct seat *seat);
