/* What --check remembers about memory. Each rank has a space of addresses, and the memory of shared
 * windows is one more. */
#pragma once

#include "base/range_tree.h"
#include "check/order.h"
#include "check/pattern.h"
#include "event/call.h"

#include <glib.h>

enum hold { HOLD_NONE, HOLD_SHARED, HOLD_EXCLUSIVE };

/* The lock of one rank's part of a window. */
struct check_lock {
    enum hold own; /* how that rank itself holds it */
};

/* Memory that other ranks can reach: a window or an attached region. */
struct exposure {
    struct range_node node;
    int rank;
    site_id site;
    bool attached;
    const struct check_lock *lock;
};

/* One RMA operation, or the loads or stores of one line. */
struct deed {
    int references;
    int rank;
    site_id site;
    enum call_id call; /* CALL_ID_COUNT for loads and stores */
    /* When its buffers were free again, and when it was complete at its target. 0 until then. */
    struct tick local_end, remote_end;
    const void *target; /* stands for its window and target; NULL if it can complete by itself */
    int op, element;    /* of an atomic; an op of 0 goes with any other */
    bool ordered;       /* with its rank's other atomics */
    struct footprint *private_prints; /* in memory that only its rank can reach */
};

enum role {
    ROLE_LOAD,
    ROLE_STORE,
    ROLE_SOURCE,
    ROLE_RESULT,
    ROLE_GET, /* from here on, at the target */
    ROLE_PUT,
    ROLE_ATOMIC_READ,
    ROLE_ATOMIC_WRITE,
};

/* The deeds of many ranks, one of each, that touch the same bytes in the same way from one line.
 * They share a footprint, so that an access can pass over all of them at once. */
struct crowd {
    GHashTable *deeds; /* by rank */
    struct token ends; /* of all its deeds; empty until it has been worked out */
};

/* Bytes that a deed touches. */
struct footprint {
    struct range_node node;
    int64_t length, stride;
    struct deed *deed; /* beside a crowd, only an example */
    struct crowd *crowd;
    const struct check_lock *lock;
    struct footprint *next_private;
    enum role role : 8;
    enum hold hold : 8;
    bool is_private, forgotten;
};

struct space {
    struct range_node *exposures;
    struct range_node *reads, *writes; /* of struct footprint */
    struct range_node *signals;
    int64_t size,
        sweep_at; /* counted in footprints that are not private, deeds of crowds, and signals */
};

void spaces_start(int ranks);

/* The space that holds those addresses of a rank. NULL before spaces_start. */
struct space *space_of(int rank, struct range addresses);

void space_expose(const struct exposure *exposure, bool shared);
void space_conceal(int rank, struct range addresses, const struct check_lock *lock);

static inline bool role_writes(enum role role)
{
    return role == ROLE_STORE || role == ROLE_RESULT || role == ROLE_PUT ||
           role == ROLE_ATOMIC_WRITE;
}

static inline struct pattern footprint_pattern(const struct footprint *print)
{
    return (struct pattern){print->node.range, print->length, print->stride};
}

static inline struct tick footprint_end(const struct footprint *print)
{
    return print->role >= ROLE_GET ? print->deed->remote_end : print->deed->local_end;
}

/* The footprint of one deed of a crowd. */
static inline struct footprint footprint_with(const struct footprint *print, struct deed *deed)
{
    struct footprint one = *print;
    one.deed = deed;
    one.crowd = NULL;
    return one;
}

/* A copy that is held once. */
struct deed *deed_new(const struct deed *model);
void deed_release(struct deed *deed);

/* Its rank may use its buffers again. */
void deed_end_locally(struct deed *deed);

void space_remember(struct space *space, const struct footprint *print);
void space_forget(struct space *space, struct footprint *print);

/* Remembers a footprint as the first of a crowd, or adds its deed to one that has none of its rank.
 */
void space_found_crowd(struct space *space, const struct footprint *print);
void space_join_crowd(struct space *space, struct crowd *crowd, struct deed *deed);
void space_leave_crowd(struct space *space, struct crowd *crowd, int rank);

static inline struct deed *crowd_deed_of(const struct crowd *crowd, int rank)
{
    return g_hash_table_lookup(crowd->deeds, GINT_TO_POINTER(rank));
}

/* Atomics order ranks, as when they make a lock or a flag: one that writes leaves its origin's past
 * at its bytes, and one that fetches takes what has been left there. */
void space_signal(struct space *space, struct range bytes, struct moment moment);
void space_read_signals(struct space *space, struct range bytes, struct token *taken);
