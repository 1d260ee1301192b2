/* How a call's record becomes its arguments, worked out once for each call. */
#pragma once

#include "trace/codec/record.h"

enum plan_kind {
    PLAN_INT,
    PLAN_WIDE_NUMBER,
    PLAN_HANDLE,
    PLAN_BUFFER,
    PLAN_DISPLACEMENT, /* at a target */
    PLAN_LIST,
    PLAN_KINDS
};

struct plan_input {
    uint8_t field, parameter;
    int8_t position; /* of its first value, or -1 if it comes after a list */
};

struct plan {
    const struct trace_op *op;
    struct plan_input inputs[TRACE_MOST_FIELDS]; /* sorted by kind */
    uint8_t ends[PLAN_KINDS];                    /* of each kind there */
    uint8_t unset[CALL_MOST_PARAMETERS];         /* the parameters that no input gives whole */
    uint8_t unset_count;
    bool changes_objects;   /* it makes or changes a handle, or allocates memory */
    bool only_takes_values; /* numbers and names go in, and nothing comes back */
    bool makes_window;      /* in its last parameter */
};

const struct plan *plan_of(enum call_id id);

static inline const int64_t *plan_values(const struct plan_input *input,
                                         const struct trace_record *record)
{
    return input->position >= 0 ? record->values + input->position
                                : trace_record_field(record, input->field);
}
