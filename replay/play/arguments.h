/* Makes up the arguments of an MPI call from its record, and takes in the call's results. */
#pragma once

#include "replay/play/plan.h"
#include "replay/play/player.h"

struct arguments {
    const struct plan *plan;
    intptr_t words[CALL_MOST_PARAMETERS];
    int64_t cells[CALL_MOST_PARAMETERS]; /* what pointers to one value point to */
    GPtrArray *arrays;                   /* all that was allocated; may be NULL */
    const struct trace_field *unknown;   /* one that names an object which the rank does not have */
    int64_t unknown_number;
};

/* From now on calls get room for their statuses, for an observer to read. */
void arguments_want_statuses(void);

/* Returns false, for a call that failed when it was recorded, if it cannot be made safely. */
bool arguments_make(struct player *player, const struct trace_record *record,
                    struct arguments *arguments);

/* The part of that which sets numbers and names. It needs the arguments' plan. */
void arguments_set_values(const struct player *player, const struct trace_record *record,
                          struct arguments *arguments);

/* Zeroed memory that lasts as long as the arguments do. */
void *arguments_allocate(struct arguments *arguments, size_t count, size_t size);

/* Ends the run if the record names an unknown object. */
void arguments_refuse_unknown(const struct player *player, const struct arguments *arguments);

/* Notes the handles and memory that the call made or changed, and frees the arguments. */
void arguments_finish(struct player *player, const struct trace_record *record,
                      struct arguments *arguments);

/* Hides from the call all but those `indices` of an array of `length` requests. */
void arguments_keep_only(struct arguments *arguments, int parameter, int64_t length,
                         const int64_t *indices, int64_t count);
