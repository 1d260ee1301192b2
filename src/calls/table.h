/* The table of MPI calls. The exported functions, their common checks, the trace, its replay and
 * the recorder all come from its rows, which are in rows/, one file per chapter of the standard:
 *
 *   CALL(Name, name, CLASS, parameters...)     MPI_Name, which abi_name carries out
 *   CALL_C(Name, name, CLASS, parameters...)   the same, and its large-count MPI_Name_c
 *   CALL_VOID(Name, name, CLASS)               one with no parameters
 *   CALL_NO_REQUEST(CALL_C, Name, ...)         abi_name also takes a request, and gets NULL
 *   CALL_COLL(CALL_C, Name, Iname, name, ...)  the rows of MPI_Name, MPI_Iname and MPI_Name_init
 *
 * Traits follow the class, as in IO | CALL_COLLECTIVE. A parameter has a KIND from kinds.def:
 *
 *   (KIND, name)                               a value
 *   (KIND, name, DIRECTION)                    a pointer to one
 *   (KIND, name, DIRECTION, RULE, other)       an array, whose length follows from another one
 *   (KIND, name, DIRECTION, constant)          an array of that length
 *
 * The DIRECTION is IN, OUT or INOUT, or OLD_IN for an input that the standard does not make const.
 * Where a call has two sides, the one that sends, or the origin, comes first. */
#pragma once

#include <stdbool.h>

enum call_id {
#define CALL_VOID(Name, ...) CALL_##Name,
#define CALL CALL_VOID
#define CALL_C CALL_VOID
#include "calls/rows/all.def"
    CALL_ID_COUNT
};

enum call_class {
    CALL_CLASS_ANYTIME, /* local, and allowed before MPI_Init and after MPI_Finalize */
    CALL_CLASS_LOCAL,   /* never blocks, and makes no progress */
    CALL_CLASS_SETUP,   /* starts or ends MPI, or makes or frees a communicator */
    CALL_CLASS_P2P,
    CALL_CLASS_REQUEST, /* starts, tests or completes requests of any class */
    CALL_CLASS_COLL,
    CALL_CLASS_RMA,
    CALL_CLASS_IO,
    CALL_CLASS_COUNT
};

/* Their bits lie above those of a class. */
enum call_trait {
    CALL_PERSISTENT = 1 << 4, /* it makes a request for MPI_Start */
    CALL_COLLECTIVE = 1 << 5, /* among the ranks of a window or a file */
    CALL_BEGINS = 1 << 6,     /* the two halves of a split collective */
    CALL_ENDS = 1 << 7,
};

enum call_kind {
#define KIND(name, ...) CALL_KIND_##name,
#include "calls/kinds.def"
    CALL_KIND_TOTAL
};

enum call_family {
    CALL_FAMILY_NUMBER,
    CALL_FAMILY_HANDLE,
    CALL_FAMILY_DATA,
    CALL_FAMILY_TEXT,
    CALL_FAMILY_RECORD,
    CALL_FAMILY_OPAQUE, /* MPI passes it on, or ignores it */
    CALL_FAMILY_CALLBACK,
};

enum call_passing { CALL_VALUE, CALL_POINTER, CALL_ARRAY };
enum call_direction { CALL_IN, CALL_OUT, CALL_INOUT, CALL_OLD_IN = CALL_IN };

/* How an array's length follows from the parameter that is its basis. */
enum call_length {
    CALL_LENGTH_NONE,
    CALL_LENGTH_CONSTANT,
    CALL_LENGTH_GIVEN,    /* a number, or what the number that it points to is now */
    CALL_LENGTH_ONE_MORE, /* than a number, for a NUL */
    CALL_LENGTH_TRIPLES,  /* three ints for each of a number */
    CALL_LENGTH_SUM,      /* of an array */
    CALL_LENGTH_LAST,     /* element of an array */
    CALL_LENGTH_PARTS,    /* the datatypes that one was made from */
    CALL_LENGTH_MEMBERS,  /* of a communicator's own group */
    CALL_LENGTH_PEERS,    /* the same, but of the remote group if it has one */
    CALL_LENGTH_SOURCES,  /* these three are of a communicator's topology */
    CALL_LENGTH_DESTINATIONS,
    CALL_LENGTH_DIMENSIONS,
    CALL_LENGTH_PEERS_AT_ROOT,         /* none unless the rank is that root */
    CALL_LENGTH_PEERS_UNLESS_IN_PLACE, /* none if that buffer is MPI_IN_PLACE */
};

enum { CALL_MOST_PARAMETERS = 13 };

struct call_parameter {
    const char *name;
    enum call_kind kind : 8;
    enum call_passing passing : 8;
    enum call_direction direction : 8;
    enum call_length length : 8;
    int basis; /* the place of a parameter, or the constant */
};

extern const struct call_row {
    const char *name; /* "MPI_Send" */
    enum call_class class;
    unsigned traits;
    bool has_large_form;
    int parameter_count;
    struct call_parameter parameters[CALL_MOST_PARAMETERS];
} call_rows[CALL_ID_COUNT];

extern const struct call_kind_row {
    enum call_family family;
    unsigned sizes[2]; /* of its C type, and of that in a large-count call */
} call_kinds[CALL_KIND_TOTAL];

/* The place of a call's first or last parameter of a kind, or -1. */
int call_find(enum call_id id, enum call_kind kind);
int call_find_last(enum call_id id, enum call_kind kind);

/* The place of the handle of that kind which a call makes as its last parameter, or -1. */
int call_find_made(enum call_id id, enum call_kind kind);

static inline bool call_has(enum call_id id, enum call_kind kind)
{
    return call_find(id, kind) >= 0;
}

static inline bool call_is(enum call_id id, enum call_trait trait)
{
    return call_rows[id].traits & trait;
}

static inline bool call_is_local(enum call_id id)
{
    return call_rows[id].class <= CALL_CLASS_LOCAL;
}

/* Of a blocking collective. */
static inline enum call_id call_nonblocking_twin(enum call_id id)
{
    return id + 1;
}

/* Of a nonblocking collective. Any other call is its own. */
enum call_id call_blocking_twin(enum call_id id);
