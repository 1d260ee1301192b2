/* Several simulations, each in a process of its own, that use the same file systems. They share the
 * queues of targets and metadata servers, and pass files and caches on to each other. */
#pragma once

#include "base/simtime.h"

#include <glib.h>
#include <stdbool.h>

struct storage_sharing {
    sim_time origin;   /* this simulation's time 0, on the clock of them all */
    int user;          /* its own number, above 0 */
    bool places_apart; /* its files do not change where those of the others go */
    /* Memory that they all find under that name. It begins as zeros. */
    void *(*find)(const char *name, size_t size);
    /* Waits in real time until no other can use the servers before now. Returns false if one may
     * have done so later already: the request then meets only this simulation's own. */
    bool (*await_turn)(void);
};

/* Call it before any file is used. NULL leaves the simulation to itself from now on. */
void storage_share(const struct storage_sharing *sharing);

/* For a simulation that begins: all files and caches. What is unwritten is no longer this one's. */
GByteArray *storage_lend(void);

/* For the lender, at the end: the files that were used or removed, and all work that is left. */
GByteArray *storage_give_back(void);

/* Takes in either. It replaces what is known of the same files. */
void storage_take_over(const void *bytes, size_t size);

/* The rest is for the models. */

extern struct storage_sharing storage_sharing; /* `user` is 0 if there is none */

struct volume;

/* Waits for the turn, and returns the record of that kind and number, which `*known` remembers.
 * NULL if there is no turn. */
void *sharing_take_turn(void **known, const struct volume *volume, const char *kind, int number,
                        size_t size);
