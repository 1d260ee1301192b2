/* The server's side of extent locks: who may have what, how far a lock grows, and whom to call
 * back. Ranges are in the file, and conflict only within a domain. */
#pragma once

#include "models/storage/client.h"

/* The locks on one object or, for tokens, on the whole file. Those that are not leaving never
 * conflict, whether they are granted yet or not. */
struct lock_domain {
    struct file_object *object; /* whose server manages it */
    bool tokens;
    struct range_map writers;
    GQueue readers;
    GQueue leaving; /* called back, and not yet returned */
    int granted[2]; /* how many of all those are granted: for reading, and for writing */
    uint64_t requests;
};

/* One node in one domain. */
struct lock_owner {
    struct stream *stream;
    int object; /* or ALL_OBJECTS */
    struct lock_domain *domain;
    struct range_map usable[2]; /* of struct lock_entry: for reading, and for writing */
    struct extent_lock *asking; /* it asks for one token at a time */
};

/* The part of a lock, granted or asked for, by which its node finds it. */
struct lock_entry {
    struct range range;
    struct extent_lock *lock; /* NULL if it is in no map */
};

struct extent_lock {
    struct range range;
    struct lock_owner *owner;
    bool write;
    enum {
        LOCK_GROWING,
        LOCK_EXACT,
        LOCK_AHEAD,     /* exact, and refused if it conflicts */
        LOCK_AT_SERVER, /* it ends when it is granted, and `cleared` runs */
    } kind;

    /* At the server. */
    bool granted, leaving;
    uint64_t order;
    GList in_domain;
    struct wait_list blocked; /* requests that wait for it to be returned */
    struct callback cleared;
    struct {
        const struct lock_owner *rival;
        struct range wanted;
        sim_time start;
        int64_t flushed;
    } revocation;

    /* At the node. */
    bool arrived, recalled;
    int users;
    int64_t last_use; /* an offset */
    struct lock_entry entry;
    struct wait_list waiting; /* for it to arrive, each for a struct lock_need */
    GList in_client;          /* from when it arrives until it is called back */
};

/* Messages that have reached the server. Their argument is the lock. */
void lock_manager_request(void *arg);
void lock_manager_return(void *arg);

/* These enter a lock as granted, and forget a granted one that is not leaving, with no message. */
void lock_manager_adopt(struct extent_lock *lock);
void lock_manager_cancel(struct extent_lock *lock);

/* What the server needs of the nodes' side. The last three are messages that have reached the node.
 */
void extent_lock_free(struct extent_lock *lock);
/* Cuts `kept` off one end of a token that has arrived, and returns it as a token of its own. */
struct extent_lock *extent_lock_split(struct extent_lock *lock, struct range kept);
void extent_lock_granted(void *arg);
void extent_lock_refused(void *arg);
void extent_lock_recalled(void *arg);
