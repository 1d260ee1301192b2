/* The bytes of a file that one access touches, in strided form.
 *
 * An offset is a place in the file. A position counts the bytes that a view shows, from its start.
 */
#pragma once

#include "mpi/datatype/datatype.h"

struct footprint {
    const struct datatype *type; /* laid end to end from `displacement` */
    int64_t displacement;
    struct range data; /* positions */
    struct range span; /* offsets; if there is no data it is empty, at the access's place */
    bool contiguous;   /* the view has no gaps */
    bool ordered;      /* offsets rise with positions; not so if the view overlaps itself */
    bool periodic;     /* each copy of the type ends before the next begins */
};

/* Whether ROMIO takes any count of the type for one run at its start. */
static inline bool type_is_contiguous(const struct datatype *type)
{
    return type->dense && type->true_bounds.begin == 0;
}

/* The positions of the run that holds `position`. As in ROMIO's flattened types, a run does not go
 * on into the next element unless the type is contiguous. */
struct range type_run_at(const struct datatype *type, int64_t position);

struct footprint footprint_make(const struct datatype *type, int64_t displacement,
                                struct range data);

static inline int64_t footprint_offset_of(const struct footprint *footprint, int64_t position)
{
    if (footprint->contiguous)
        return footprint->displacement + position;
    return footprint->displacement + datatype_offset_of(footprint->type, position);
}

/* The first position of its data that lies at or after `offset`, or the end of its data. */
int64_t footprint_position_of(const struct footprint *footprint, int64_t offset);

/* Visits the runs that hold those positions, with offsets in the file. */
bool footprint_walk(const struct footprint *footprint, struct range data,
                    bool (*visit)(struct strided runs, void *context), void *context);

/* How many contiguous pieces of the file hold those positions. */
int64_t footprint_pieces(const struct footprint *footprint, struct range data);

/* Orders struct range by `begin`, for sorting. */
static inline int range_compare_begins(const void *a, const void *b)
{
    const struct range *first = a, *second = b;
    return (first->begin > second->begin) - (first->begin < second->begin);
}
