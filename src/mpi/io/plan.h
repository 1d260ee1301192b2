/* Plans for collective reads and writes, and the strategies that make them. Planning is pure: it
 * takes no simulated time, sends nothing, and touches no file. */
#pragma once

#include "base/settings.h"
#include "event/io.h"
#include "mpi/io/footprint.h"
#include "mpi/io/hints.h"
#include "mpi/io/team.h"

struct plan_input {
    bool write;
    const struct team *team;
    const struct footprint *footprints; /* one for each member, all ordered */
    const struct hints *hints;
    const char *file_system; /* its type */
    int64_t stripe_size;     /* of the file; 0 if it is not striped */
    int stripe_count;
    int local_aggregators; /* io.local_aggregators */
};

struct plan {
    int *aggregators; /* members */
    int aggregator_count;

    /* Who has which bytes: either ascending, disjoint domains, or cells of `cycle` bytes that are
     * dealt to the aggregators in turn from offset 0, one to each in a round. */
    struct io_domain *domains;
    int domain_count;
    int64_t cycle;

    int64_t window;        /* how much of a domain one round takes */
    bool window_is_data;   /* that counts requested bytes, and not the span of the file */
    bool skips_holes;      /* each run is accessed alone, with no read-modify-write */
    bool lockstep;         /* all ranks meet in an alltoall in every round */
    bool overlaps_writes;  /* an aggregator goes on to the next exchange while it writes */
    bool always_packs;     /* even contiguous data goes through a send buffer */
    bool shares_all_lists; /* lists of pieces go to every rank, not only to their aggregators */
    int *proxies;          /* if not NULL, who takes each member's data and exchanges it instead */
};

struct strategy {
    const char *name;
    const char *file_system; /* the type, and file-name prefix, for which "auto" picks it */
    /* Changes ROMIO's default hints; optional. */
    void (*set_defaults)(struct hints *hints);
    /* Fills a zeroed plan, or returns false to have each rank go its own way. If it is NULL they
     * always do, and do not even meet. */
    bool (*plan)(const struct plan_input *input, struct plan *plan);
};

/* NULL for "auto". */
const struct strategy *strategy_chosen(enum io_strategy_choice choice);

/* What ROMIO uses on that type of file system. */
const struct strategy *strategy_for_file_system(const char *type);

void plan_clear(struct plan *plan);

/* Parts for strategies to build from. */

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
