/* The table of MPI calls, and the events that bracket each one.
 *
 * The rows are in calls/, one file per chapter of the standard:
 *
 *   CALL(Name, name, CLASS, (KIND, parameter), ...)    MPI_Name
 *   CALL_C(Name, name, CLASS, (KIND, parameter), ...)  MPI_Name and its large-count MPI_Name_c
 *   CALL_VOID(Name, name, CLASS)                       MPI_Name, which has no parameters
 *
 * The exported functions, their common argument checks, the trace and its replay all come from
 * these rows. call_kinds.h says what each KIND is. */
#pragma once

#include "base/simtime.h"
#include "event/call_kinds.h"
#include "event/channel.h"
#include "event/site.h"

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

enum call_id {
#define CALL_VOID(Name, ...) CALL_##Name,
#define CALL CALL_VOID
#define CALL_C CALL_VOID
#include "event/calls/all.def"
    CALL_ID_COUNT
};

enum { CALL_MOST_PARAMETERS = 13 };

struct call_parameter {
    enum call_kind kind;
    const char *name;
};

struct call_row {
    const char *name; /* "MPI_Send" */
    enum call_class class;
    bool has_large_form;
    int parameter_count;
    struct call_parameter parameters[CALL_MOST_PARAMETERS];
};

extern const struct call_row call_rows[CALL_ID_COUNT];

/* One call by one rank. */
struct call {
    enum call_id id;
    bool large; /* it is the _c form */
    site_id site;
    const intptr_t *arguments; /* as the program passed them; pointers are the rank's own */
};

static inline bool call_is_local(enum call_id id)
{
    return call_rows[id].class <= CALL_CLASS_LOCAL;
}

/* Both events are emitted on the rank's own fiber, with its memory in place. Calls that a callback
 * of the program makes from inside another call emit none. */
struct call_begin_event {
    int rank;
    const struct call *call;
    sim_time time;
};
EVENT_CHANNEL(call_begin);

struct call_end_event {
    int rank;
    const struct call *call;
    int result;            /* the MPI error code */
    enum call_class class; /* for a REQUEST call, that of the last request it waited for */
    sim_time start, end;
    sim_time waiting; /* the part in which other ranks had yet to reach their matching calls */
};
EVENT_CHANNEL(call_end);

/* A callback of the program begins or ends a call inside another. */
struct inner_call_event {
    int rank;
    const struct call *call;
    bool ended;
    int result;
};
EVENT_CHANNEL(inner_call);

/* What the lengths of a call's arrays depend on, besides its other arguments. */
struct call_comm_shape {
    int rank, size, remote_size;
    bool inter;
    int sources, destinations, dimensions; /* of its topology, if it has one */
};

/* Answers from the MPI library in use, about the running rank's handles. They raise no error: all
 * is 0 for a handle that is not valid. */
extern struct call_queries {
    struct call_comm_shape (*comm_shape)(int comm);
    int64_t (*type_parts)(int datatype); /* how many datatypes it was made from */
} call_queries;
