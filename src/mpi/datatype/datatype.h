/* Datatypes. A type stays in strided form: its runs are visited, and never listed. Types are
 * immutable and counted, so any rank's operation may hold one. */
#pragma once

#include "base/range.h"
#include "mpi/core/handle.h"

/* Where a type's bytes are, in the order of its type map. What can be merged is merged when a type
 * is made: a dense type is one RUN, and the rows of a subarray are REPEATs of one. Empty parts are
 * dropped, and an empty type is a RUN of 0 bytes. */
struct layout {
    enum { LAYOUT_RUN, LAYOUT_REPEAT, LAYOUT_LIST } kind;
    int64_t offset;                     /* added to everything in it */
    int64_t size;                       /* bytes of data */
    int64_t runs;                       /* how many RUNs a walk meets */
    struct range bounds;                /* of its data, `offset` included */
    bool ascending;                     /* no run starts before the previous one ends */
    int64_t count;                      /* REPEAT: copies of `child`. LIST: entries */
    int64_t stride;                     /* REPEAT */
    const struct layout *child;         /* REPEAT */
    const struct layout_entry *entries; /* LIST */
};

struct layout_entry {
    int64_t offset;
    int64_t size_before; /* bytes of data in earlier entries */
    const struct layout *layout;
};

/* A part of a type's signature: `count` elements of `type`. */
struct datatype_member {
    struct datatype *type;
    int64_t count;
};

struct datatype {
    int64_t size;
    int64_t lower_bound, extent;
    struct range true_bounds;
    const struct layout *layout;
    MPI_Datatype element; /* the one predefined type that it consists of, or MPI_DATATYPE_NULL */
    bool dense;           /* any count of it is one run, which starts at true_bounds.begin */
    bool predefined;      /* and named: see datatype_is_derived */
    bool committed;
    int references;

    int alignment;
    int depth;             /* how many constructors lie between it and a predefined type */
    int64_t basic_count;   /* of elements in its signature, where a pair counts as two */
    int64_t external_size; /* in "external32" */
    int64_t member_count;  /* the types that it was made from; 0 for a basic type */
    struct datatype_member *members;
    MPI_Datatype handle;   /* the only one of a Fortran 90 type, once it has it */
    struct recipe *recipe; /* NULL for a predefined type */
    GSList *layouts;       /* the memory of the layouts that it does not share with its members */
};

/* NULL if the handle is not valid. */
struct datatype *datatype_of(MPI_Datatype handle);

/* Fails with MPI_ERR_TYPE unless the handle is valid. */
int datatype_find(MPI_Datatype handle, struct datatype **type);

/* Fails with MPI_ERR_TYPE unless the handle is valid and committed. */
int datatype_resolve(MPI_Datatype handle, struct datatype **type);

/* The types of MPI_Type_create_f90_real and its kin are not: the standard calls them predefined,
 * though here they are made like any other. */
static inline bool datatype_is_derived(const struct datatype *type)
{
    return type->depth > 0;
}

void datatype_destroy(struct datatype *type);

/* They may be called in an event. */
static inline struct datatype *datatype_hold(struct datatype *type)
{
    if (!type->predefined)
        type->references++;
    return type;
}

static inline void datatype_release(struct datatype *type)
{
    if (!type->predefined && --type->references == 0)
        datatype_destroy(type);
}

/* A handle for the program to free, or the predefined one. The handle has a hold of its own. */
MPI_Datatype datatype_publish(struct datatype *type);

/* The bytes that `count` elements lie within, from their base. */
struct range datatype_span(const struct datatype *type, int64_t count);

/* How many runs `count` elements have. */
int64_t datatype_runs(const struct datatype *type, int64_t count);

/* `count` runs of `length` bytes, `stride` apart, from `offset`. */
struct strided {
    int64_t offset, length, stride, count;
};

/* Visits, in order, the runs that hold bytes [data.begin, data.end) of the data of elements laid
 * one extent apart. Finding the start costs the type's depth, not its size. Stops and returns false
 * if `visit` does. */
bool datatype_walk(const struct datatype *type, struct range data,
                   bool (*visit)(struct strided runs, void *context), void *context);

/* The offset of byte `position` of the data, with elements laid one extent apart. */
int64_t datatype_offset_of(const struct datatype *type, int64_t position);

/* Its inverse, for a type whose runs ascend: how many bytes of data lie below `offset`. */
int64_t datatype_position_of(const struct datatype *type, int64_t offset);

/* The size of the type's data in "external32", and conversion of `count` packed elements. */
int64_t datatype_external_size(const struct datatype *type);
void datatype_to_external(const struct datatype *type, int64_t count, const void *packed,
                          void *external);
void datatype_from_external(const struct datatype *type, int64_t count, const void *external,
                            void *packed);

/* The type as it lies in an "external32" file, held for the caller. What its constructors counted
 * in elements scales with them, and what they counted in bytes stays. */
struct datatype *datatype_in_external32(struct datatype *type);

/* How many basic elements `bytes` of data hold, or -1 if the bytes end inside one. */
int64_t datatype_elements_in(const struct datatype *type, int64_t bytes);

/* "MPI_DOUBLE", or "a derived type", for messages. */
const char *datatype_describe(const struct datatype *type);
