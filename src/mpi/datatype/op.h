/* Reduction operations. */
#pragma once

#include "mpi/core/callout.h"
#include "mpi/datatype/buffer.h"

/* How the C++ binding calls an operation of its program. */
typedef void op_proxy(const void *in, void *inout, int count, MPI_Datatype type,
                      void (*function)(void));

/* What MPI_Op_create makes. */
struct user_op {
    struct user_function function;
    op_proxy *proxy; /* or NULL */
    bool commutative;
};

/* A plain value, so a copy stays good after MPI_Op_free. */
struct op {
    MPI_Op handle;
    bool predefined, commutative;
    MPI_Datatype type;     /* what it was resolved for, which a user's function is told */
    struct process *owner; /* who resolved it */
    struct user_op user;
};

enum op_use {
    OP_FOR_REDUCE,     /* predefined and user operations */
    OP_FOR_ACCUMULATE, /* predefined ones and MPI_REPLACE, on the type's one element type */
    OP_FOR_FETCH,      /* those and MPI_NO_OP */
};

/* Fails with MPI_ERR_OP unless the handle is valid. */
int op_find(MPI_Op handle, struct op *op);

/* Fails with MPI_ERR_OP unless the operation is valid for that use and that type. */
int op_resolve(MPI_Op handle, MPI_Datatype type, enum op_use use, struct op *op);

/* inout = in op inout, on `count` elements of `type`, both packed in the simulator's memory. A user
 * operation gets them laid out by the type, with the memory of the rank that resolved `op` in
 * place. It may run in an event. Nothing happens in a replay. */
void op_combine(const struct op *op, const struct datatype *type, int64_t count, const void *in,
                void *inout);

/* inout = in op inout, on two buffers of the running rank with the same count and type. */
void op_reduce_local(const struct op *op, const struct buffer *in, const struct buffer *inout);

/* target = packed op target, for the first `bytes` of the target's data. `op` is predefined, and
 * has been resolved for the target's type. */
void op_accumulate(MPI_Op op, const struct buffer *target, const void *packed, int64_t bytes);

/* "MPI_SUM", or "a user operation", for messages. */
const char *op_describe(const struct op *op);
