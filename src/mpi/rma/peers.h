/* What an origin knows about each target that it is dealing with, and about no other. */
#pragma once

#include <stdint.h>

enum peer_lock {
    PEER_UNLOCKED,
    PEER_WANTED, /* the next message to reach the target asks for the lock */
    PEER_QUEUED,
    PEER_LOCKED,
    PEER_UNCHECKED, /* locked with MPI_MODE_NOCHECK, so the target knows nothing of it */
};

struct peer {
    int key; /* the rank plus 1; 0 in a free slot */
    uint8_t lock;
    uint8_t exclusive;
    uint8_t posts, completes;              /* notices that have arrived and not been used */
    struct rma_operation *last_accumulate; /* until the target has taken it in */
};

/* A hash table with open addressing. Adding or dropping a peer moves the others. */
struct peers {
    struct peer *slots;
    int count, capacity;
};

/* NULL if there is none. */
struct peer *peers_find(const struct peers *peers, int rank);

/* Where the search for it starts, for fetching that memory early. */
const void *peers_home(const struct peers *peers, int rank);

/* Adds it if there is none. */
struct peer *peers_get(struct peers *peers, int rank);

/* Drops the peer if it has nothing left to remember. */
void peers_tidy(struct peers *peers, struct peer *peer);

/* Marks a peer that there is as unlocked, and tidies it. */
void peers_forget_lock(struct peers *peers, int rank);

void peers_clear(struct peers *peers);
