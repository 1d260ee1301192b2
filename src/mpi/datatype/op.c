#include "mpi/datatype/op.h"

#include "mpi/datatype/kernel.h"

#include <string.h>

/* The families that each operation applies to. As in MPICH, logic takes reals too. */
enum {
    ORDERED = 1 << FAMILY_INTEGER | 1 << FAMILY_REAL,
    NUMBERS = ORDERED | 1 << FAMILY_COMPLEX,
    TRUTHS = ORDERED | 1 << FAMILY_LOGICAL,
    BITS = 1 << FAMILY_INTEGER | 1 << FAMILY_BYTE,
    PAIRS = 1 << FAMILY_PAIR,
};

#define ROW(op, families) [KERNEL_SLOT(op)] = {#op, families}

static const struct {
    const char *name;
    int families;
} predefined_ops[KERNEL_SLOTS] = {
    ROW(MPI_MAX, ORDERED), ROW(MPI_MIN, ORDERED), ROW(MPI_SUM, NUMBERS),  ROW(MPI_PROD, NUMBERS),
    ROW(MPI_LAND, TRUTHS), ROW(MPI_LOR, TRUTHS),  ROW(MPI_LXOR, TRUTHS),  ROW(MPI_BAND, BITS),
    ROW(MPI_BOR, BITS),    ROW(MPI_BXOR, BITS),   ROW(MPI_MINLOC, PAIRS), ROW(MPI_MAXLOC, PAIRS),
    ROW(MPI_REPLACE, 0),   ROW(MPI_NO_OP, 0),
};

static kernel *kernel_for(MPI_Op op, const struct predefined *element)
{
    return kernels[element->format][KERNEL_SLOT(op)];
}

int op_find(MPI_Op handle, struct op *op)
{
    if (handle >= MPI_MAX && handle <= MPI_NO_OP) {
        *op = (struct op){.handle = handle, .predefined = true, .commutative = true};
        return MPI_SUCCESS;
    }
    const struct user_op *user = handle_lookup(HANDLE_OP, handle);
    if (handle == MPI_OP_NULL)
        return mpi_error(MPI_ERR_OP, "was given MPI_OP_NULL as its operation");
    if (!user)
        return mpi_error(MPI_ERR_OP, "was given 0x%x, which is no operation or has been freed",
                         (unsigned)handle);
    *op = (struct op){.handle = handle,
                      .commutative = user->commutative,
                      .owner = process_current(),
                      .user = *user};
    return MPI_SUCCESS;
}

static int check_arithmetic(const struct op *op, const struct datatype *type)
{
    if (type->element == MPI_DATATYPE_NULL)
        return type->size == 0 ? MPI_SUCCESS
                               : mpi_error(MPI_ERR_OP, "cannot apply %s to a mix of basic types",
                                           op_describe(op));
    const struct predefined *element = predefined_at(type->element);
    if (!(predefined_ops[KERNEL_SLOT(op->handle)].families & 1 << element->family) ||
        !kernel_for(op->handle, element))
        return mpi_error(MPI_ERR_OP, "cannot apply %s to %s", op_describe(op), element->name);
    return MPI_SUCCESS;
}

int op_resolve(MPI_Op handle, MPI_Datatype type, enum op_use use, struct op *op)
{
    MPI_TRY(op_find(handle, op));
    op->type = type;
    if (!op->predefined)
        return use == OP_FOR_REDUCE
                   ? MPI_SUCCESS
                   : mpi_error(MPI_ERR_OP, "takes only predefined operations, not a user's");
    if (handle == MPI_REPLACE || handle == MPI_NO_OP)
        return use >= (handle == MPI_REPLACE ? OP_FOR_ACCUMULATE : OP_FOR_FETCH)
                   ? MPI_SUCCESS
                   : mpi_error(MPI_ERR_OP, "does not take %s", op_describe(op));
    struct datatype *found;
    MPI_TRY(datatype_find(type, &found));
    if (use == OP_FOR_REDUCE && datatype_is_derived(found))
        return mpi_error(MPI_ERR_OP,
                         "cannot apply %s to a derived type\n"
                         "  use a predefined type, or an operation from MPI_Op_create",
                         op_describe(op));
    return check_arithmetic(op, found);
}

static void call_user(const struct op *op, const struct datatype *type, int64_t count, char *in,
                      char *inout, MPI_Datatype handle)
{
    void (*function)(void) = op->user.function.function;
    if (op->user.function.large) {
        ((MPI_User_function_c *)function)(in, inout, &(MPI_Count){count}, &handle);
        return;
    }
    for (int64_t done = 0; done < count; done += INT_MAX) {
        int part = (int)MIN(count - done, INT_MAX);
        int64_t offset = done * type->extent;
        if (op->user.proxy)
            op->user.proxy(in + offset, inout + offset, part, handle, function);
        else
            ((MPI_User_function *)function)(in + offset, inout + offset, &part, &handle);
    }
}

/* The function may ask MPI about its datatype, so its owner stands in as the running rank, in the
 * middle of a call. If the program has freed the type since, it gets a handle for the while. */
static void call_user_as_owner(const struct op *op, const struct buffer *in,
                               const struct buffer *inout)
{
    static const struct call reduction = {.id = CALL_Reduce_local};
    struct process *owner = op->owner;
    IN_PROCESS(owner->rank->place.rank);
    struct rank *running = rank_current, *in_place = rank_borrow_memory(owner->rank);
    const struct call *call = owner->call;
    rank_current = owner->rank;
    owner->call = call ? call : &reduction;
    bool freed = datatype_of(op->type) != in->type;
    MPI_Datatype handle = freed ? handle_create(HANDLE_DATATYPE, in->type) : op->type;
    call_user(op, in->type, in->count, in->base, inout->base, handle);
    if (freed)
        handle_free(handle);
    owner->call = call;
    rank_current = running;
    rank_borrow_memory(in_place);
}

/* New memory that holds `packed` as the type lays it out, with room for whole extents. */
static void *lay_out(struct buffer *buffer, const void *packed)
{
    const struct datatype *type = buffer->type;
    struct range room = range_hull(
        datatype_span(type, buffer->count),
        (struct range){type->lower_bound, type->lower_bound + buffer->count * type->extent});
    room.begin &= -(int64_t) _Alignof(max_align_t);
    char *memory = g_malloc0((size_t)range_length(room));
    buffer->base = memory - room.begin;
    buffer_unpack(buffer, (struct range){0, buffer_size(buffer)}, packed);
    return memory;
}

static void combine_by_user(const struct op *op, struct buffer in, struct buffer inout)
{
    const struct datatype *type = in.type;
    uintptr_t misaligned = ((uintptr_t)in.base | (uintptr_t)inout.base) % (size_t)type->alignment;
    if (type->dense && type->true_bounds.begin == 0 && !misaligned) {
        call_user_as_owner(op, &in, &inout);
        return;
    }
    void *result = inout.base;
    void *in_memory = lay_out(&in, in.base), *inout_memory = lay_out(&inout, result);
    call_user_as_owner(op, &in, &inout);
    buffer_pack(&inout, (struct range){0, buffer_size(&inout)}, result);
    g_free(in_memory);
    g_free(inout_memory);
}

void op_combine(const struct op *op, const struct datatype *type, int64_t count, const void *in,
                void *inout)
{
    int64_t bytes = count * type->size;
    if (!mpi.payload || bytes == 0 || op->handle == MPI_NO_OP)
        return;
    if (!op->predefined) {
        combine_by_user(op, (struct buffer){NULL, (char *)in, count, (struct datatype *)type},
                        (struct buffer){NULL, inout, count, (struct datatype *)type});
    } else if (op->handle == MPI_REPLACE) {
        memmove(inout, in, (size_t)bytes);
    } else {
        const struct predefined *element = predefined_at(type->element);
        kernel_for(op->handle, element)(in, inout,
                                        type->predefined ? count : bytes / element->type.size);
    }
}

void op_reduce_local(const struct op *op, const struct buffer *in, const struct buffer *inout)
{
    if (!mpi.payload || in->count == 0)
        return;
    if (!op->predefined) {
        CALL_OUT(call_user(op, in->type, in->count, in->base, inout->base, op->type));
    } else if (in->type->dense) {
        op_accumulate(op->handle, inout, in->base + in->type->true_bounds.begin, buffer_size(in));
    } else {
        g_autofree void *packed = buffer_snapshot(in);
        op_accumulate(op->handle, inout, packed, buffer_size(in));
    }
}

struct accumulation {
    kernel *apply;
    int64_t element_size;
    const char *packed;
};

static void accumulate_runs(char *first, struct strided runs, void *context)
{
    struct accumulation *state = context;
    int64_t elements = runs.length / state->element_size;
    for (int64_t i = 0; i < runs.count; i++, state->packed += runs.length)
        state->apply(state->packed, first + i * runs.stride, elements);
}

void op_accumulate(MPI_Op op, const struct buffer *target, const void *packed, int64_t bytes)
{
    struct range data = {0, bytes};
    if (!mpi.payload || bytes <= 0 || op == MPI_NO_OP)
        return;
    if (op == MPI_REPLACE) {
        buffer_unpack(target, data, packed);
        return;
    }
    const struct predefined *element = predefined_at(target->type->element);
    kernel *apply = kernel_for(op, element);
    int64_t size = element->type.size;
    bool is_near = !buffer_is_far(target);
    if (is_near && target->type->dense) {
        apply(packed, buffer_at(target, target->type->true_bounds.begin),
              bytes == size ? 1 : bytes / size);
    } else if (is_near && element->type.layout->kind == LAYOUT_RUN) {
        buffer_walk(target, data, accumulate_runs, &(struct accumulation){apply, size, packed});
    } else { /* a pair with a gap is in two runs */
        g_autofree void *values = g_malloc((size_t)bytes);
        buffer_pack(target, data, values);
        apply(packed, values, bytes / size);
        buffer_unpack(target, data, values);
    }
}

const char *op_describe(const struct op *op)
{
    return op->predefined ? predefined_ops[KERNEL_SLOT(op->handle)].name : "a user operation";
}
