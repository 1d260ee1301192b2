/* What a trace keeps of each MPI call, worked out from the call table, and its other records.
 *
 * Files name operations by text and list their fields by position, so a field may be added only at
 * the end, and none may be removed. */
#pragma once

#include "event/call.h"
#include "event/posix.h"

/* An operation is an enum call_id, or one of these. */
enum {
    TRACE_COMPUTE = CALL_ID_COUNT,
    TRACE_SLEEP,
    TRACE_LOOP,
    TRACE_EXIT,
    TRACE_CHILD, /* the records up to the next are the steps of the rank's next child */
    TRACE_POSIX, /* plus an enum posix_op */
    TRACE_OP_COUNT = TRACE_POSIX + POSIX_OP_COUNT
};

/* The values of a TRACE_COMPUTE. */
enum {
    COMPUTE_TIME,
    COMPUTE_SPEED,
    COMPUTE_FLOPS,
    COMPUTE_MEMORY_TIME,
    COMPUTE_TRAFFIC,
    COMPUTE_WORKING_SET,
    COMPUTE_PAGES,
    COMPUTE_VALUES
};

/* The members of struct posix_call, which stand for a POSIX operation's parameters. */
enum {
    TRACE_POSIX_FILE,
    TRACE_POSIX_FLAGS,
    TRACE_POSIX_OFFSET,
    TRACE_POSIX_BYTES,
    TRACE_POSIX_REQUEST,
    TRACE_POSIX_PATH,
    TRACE_POSIX_NEW_PATH,
};

enum { TRACE_MOST_FIELDS = CALL_MOST_PARAMETERS + 1 };

enum trace_type {
    TRACE_NUMBER,
    TRACE_TIME,    /* picoseconds */
    TRACE_HANDLE,  /* above 0, the number of one of the rank's objects; otherwise predefined */
    TRACE_BUFFER,  /* two values: an allocation's number, and an offset */
    TRACE_NUMBERS, /* these three are lists: a length, and that many values */
    TRACE_HANDLES,
    TRACE_TEXT,
};

/* Allocation numbers that name no allocation. A plain target displacement is an unnamed one. */
enum { TRACE_UNNAMED = 0, TRACE_BOTTOM = -1, TRACE_IN_PLACE = -2 };
enum { TRACE_MOST_ALLOCATIONS = 1 << 21, TRACE_OFFSET_BITS = 40 };

/* The kinds of object, numbered as in MPICH's handles. A message is a request there. */
enum trace_object {
    TRACE_COMM = 1,
    TRACE_GROUP = 2,
    TRACE_DATATYPE = 3,
    TRACE_FILE = 4,
    TRACE_OP = 6,
    TRACE_INFO = 7,
    TRACE_WIN = 8,
    TRACE_REQUEST = 11,
};

/* The results that a trace keeps. */
enum trace_role {
    TRACE_INPUT,
    TRACE_CREATED,   /* new objects */
    TRACE_ALLOCATED, /* new memory */
    TRACE_FLAG,      /* whether a poll found something */
    TRACE_INDEX,     /* which request completed */
    TRACE_INDICES,
    TRACE_MATCHED, /* the source and tag that a wildcard matched, if the program looked */
    TRACE_HOST,    /* what the host's file system told MPI-IO */
};

struct trace_field {
    const char *name;
    enum trace_type type;
    enum trace_role role;
    enum trace_object object;
    bool by_reference;   /* the call takes a pointer to the handle, and may change it */
    int parameter;       /* in the call table, or -1 */
    enum call_kind kind; /* of that parameter */
};

struct trace_op {
    const char *name; /* NULL for a call that is left out, as it neither costs nor makes anything */
    bool poll;
    int input_count, field_count; /* inputs come first */
    struct trace_field fields[TRACE_MOST_FIELDS];
};

/* Indexed by operation. */
const struct trace_op *trace_ops(void);

/* They return -1 if there is none. */
int trace_op_named(const char *name);
int trace_field_named(const struct trace_op *op, const char *name);
int trace_field_of_kind(const struct trace_op *op, enum call_kind kind);

static inline bool trace_type_is_list(enum trace_type type)
{
    return type >= TRACE_NUMBERS;
}

/* A predefined handle keeps the bits that MPICH's binary interface gives it. Null is 0. */
static inline int64_t trace_predefined(int handle)
{
    return -(int64_t)(((unsigned)handle & 0x3ffffff) << 2 | (unsigned)handle >> 30);
}

static inline int trace_predefined_handle(enum trace_object object, int64_t value)
{
    unsigned bits = 0U - (unsigned)value;
    return object == TRACE_FILE ? 0 : (int)(bits << 30 | object << 26 | (bits >> 2 & 0x3ffffff));
}
