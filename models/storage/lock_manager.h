/* The server's side of extent locks: who may have what, how far a lock grows, and whom to call
 * back. Ranges are in the file, and conflict only within a domain. */
#pragma once

#include "models/storage/client.h"

/* The locks on one object or, for tokens, on the whole file. Those that are not leaving never
 * conflict, whether they are granted yet or not. */
struct lock_domain {
    struct device *server;
    bool tokens;
    struct range_map writers;
    GQueue readers;
    GQueue leaving; /* called back, and not yet returned */
    uint64_t requests;
};

/* One node in one domain. */
struct lock_owner {
    struct file_view *view;
    int object; /* or ALL_OBJECTS */
    struct lock_domain *domain;
    GQueue locks;               /* those that it may use, the last used first */
    struct extent_lock *asking; /* it asks for one at a time */
    struct wait_list waiting;   /* each for a struct lock_need */
};

struct extent_lock {
    struct range range;
    struct lock_owner *owner;
    bool write;

    /* At the server. */
    bool leaving;
    uint64_t order;
    GList in_domain;
    struct wait_list blocked; /* requests that wait for it to be returned */
    struct {
        const struct lock_owner *rival;
        struct range wanted;
        sim_time start;
        int64_t flushed;
    } revocation;

    /* At the node. */
    bool listed, recalled;
    int users;
    int64_t last_use; /* an offset */
    GList in_owner;
};

/* Messages that have reached the server. Their argument is the lock. */
void lock_manager_request(void *arg);
void lock_manager_return(void *arg);

/* Forgets a lock that is not leaving, without a message. */
void lock_manager_cancel(struct extent_lock *lock);

/* What the server needs of the nodes' side. The last two are messages that have reached the node.
 */
struct extent_lock *extent_lock_new(struct lock_owner *owner, struct range range, bool write);
void extent_lock_free(struct extent_lock *lock);
void extent_lock_list(struct extent_lock *lock);
void extent_lock_granted(void *arg);
void extent_lock_recalled(void *arg);
