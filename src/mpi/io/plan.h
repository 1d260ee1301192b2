/* Plans for collective reads and writes, and the strategies that make them. Planning is pure: it
 * takes no simulated time, sends nothing, and touches no file. */
#pragma once

#include "base/settings.h"
#include "event/io.h"
#include "mpi/io/footprint.h"
#include "mpi/io/hints.h"
#include "mpi/io/sieve.h"
#include "mpi/io/team.h"

struct plan_input {
    bool write;
    const struct team *team;
    const struct footprint *footprints; /* one for each member, all ordered */
    const struct hints *hints;
    const struct strategy *driver; /* what the library would use on the file's file system */
    int64_t stripe_size;           /* of the file; 0 if it is not striped */
    int stripe_count;
    int local_aggregators; /* io.local_aggregators */
};

struct plan {
    int *aggregators; /* members */
    int aggregator_count;

    /* Who has which bytes: either ascending, disjoint domains, or cells of `cycle` bytes that are
     * dealt to the aggregators in turn from offset 0, one to each in a round, or else all the
     * bytes of a member, whose aggregator is in `groups`. */
    struct io_domain *domains;
    int domain_count;
    int64_t cycle;
    int *groups; /* only with window_is_data */

    int64_t window;        /* how much of a domain one round takes */
    bool window_is_data;   /* that counts requested bytes, through all of an aggregator's */
    bool skips_holes;      /* each run is accessed alone, with no read-modify-write */
    bool joins_close_runs; /* but for those that sieve_join_runs joins */
    bool lockstep;         /* all ranks meet in an alltoall in every round */
    bool overlaps_writes;  /* an aggregator goes on to the next exchange while it writes */
    bool always_packs;     /* even contiguous data goes through a send buffer */
    bool shares_all_lists; /* lists of pieces go to every rank, not only to their aggregators */
    int *proxies;          /* if not NULL, who takes each member's data and exchanges it instead */
};

struct strategy {
    const char *name;
    /* "auto" picks it under this library, on this type of file system or, if NULL, on any other. */
    bool is_driver;
    enum io_library_choice library;
    const char *file_system;

    /* If it names no hints, the file has those of its driver, and does all as that but plan. */
    struct hint_rules hints;
    /* Changes ROMIO's default hints; optional. */
    void (*set_defaults)(struct hints *hints);
    /* Picks among the aggregators that cb_config_list allows. If NULL, cb_nodes cuts that list. */
    void (*choose_aggregators)(struct team *team, struct hints *hints, int stripe_count);
    /* Fills a zeroed plan, or returns false to have each rank go its own way. If it is NULL they
     * always do, and do not even meet. */
    bool (*plan)(const struct plan_input *input, struct plan *plan);
    const struct strategy *nonblocking; /* plans such calls in its place, unless it is NULL */
    bool splits_are_nonblocking;
    enum sieve_style sieving; /* of independent accesses */
    enum {
        SYNC_EACH,          /* each rank that has written syncs */
        SYNC_AFTER_BARRIER, /* the same, once all have come */
        SYNC_BY_ONE,        /* once all have come, the first rank syncs for all */
    } sync;
    bool locks_whole_file; /* on NFS, and not only the bytes of each call */
};

extern const struct strategy strategy_romio, strategy_independent;

/* NULL for "auto". */
const struct strategy *strategy_chosen(enum io_strategy_choice choice);

/* What the library uses on that type of file system. */
const struct strategy *strategy_of_library(enum io_library_choice library, const char *type);

void plan_clear(struct plan *plan);

/* Parts for strategies to build from. */

#define HINTS_OF_SIEVING "romio_ds_read", "romio_ds_write", "ind_rd_buffer_size"
#define HINTS_OF_BUFFERING "romio_cb_read", "romio_cb_write", "romio_no_indep_rw"
#define HINTS_OF_AGGREGATORS "cb_nodes", "cb_config_list"
#define HINTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The file's stripe size; if it has none, that of the hints, or else `otherwise`. */
int64_t plan_stripe_size(const struct plan_input *input, int64_t otherwise);

/* From the first byte that anyone asks for to the last. */
struct range plan_span(const struct plan_input *input);

/* The same as ROMIO sees it, with the places of ranks that ask for nothing. */
struct range plan_announced_span(const struct plan_input *input);

/* Whether the hint for collective buffering says "enable". */
bool plan_is_forced(const struct plan_input *input);

/* ROMIO's test for whether two phases are worth it: a rank starts before the previous one ends. */
bool plan_is_interleaved(const struct plan_input *input);

/* Takes the first `count` of the aggregators that the hints chose. */
void plan_take_aggregators(struct plan *plan, const struct team *team, int count);

/* Gives the aggregator the bytes from the end of the last domain, or from span.begin, to `end`. */
void plan_add_domain(struct plan *plan, struct range span, int64_t end, int aggregator);

/* ROMIO's generic plan, with domains aligned to `unit` unless that is 0. */
bool plan_generic(const struct plan_input *input, int64_t unit, struct plan *plan);

static inline int64_t divide_up(int64_t total, int64_t part)
{
    return (total + part - 1) / part;
}
