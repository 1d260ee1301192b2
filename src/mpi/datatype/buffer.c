#include "mpi/datatype/buffer.h"

#include "base/common.h"
#include "mpi/datatype/predefined.h"
#include "rank/first_touch.h"

#include <inttypes.h>
#include <string.h>

int buffer_resolve(const void *base, int64_t count, MPI_Datatype type, struct buffer *buffer)
{
    if (G_UNLIKELY(count < 0))
        return mpi_error(MPI_ERR_COUNT, "was given the negative count %" PRId64, count);
    *buffer = (struct buffer){rank_current, (char *)base, count, NULL};
    MPI_TRY(datatype_resolve(type, &buffer->type));
    int64_t size, reach;
    if (G_UNLIKELY(__builtin_mul_overflow(count, buffer->type->size, &size) ||
                   __builtin_mul_overflow(count, buffer->type->extent, &reach)))
        return mpi_error(MPI_ERR_COUNT, "was given %" PRId64 " x %s, which is over 2^63 bytes",
                         count, datatype_describe(buffer->type));
    /* MPI_BOTTOM is a null pointer too, but comes with a type that holds addresses. */
    if (G_UNLIKELY(!base) && size > 0 && buffer->type->true_bounds.begin == 0)
        return mpi_error(MPI_ERR_BUFFER, "was given a null pointer as a buffer of %" PRId64 " x %s",
                         count, datatype_describe(buffer->type));
    return MPI_SUCCESS;
}

struct buffer buffer_of_bytes(void *bytes, int64_t size)
{
    return (struct buffer){NULL, bytes, size, &predefined_at(MPI_BYTE)->type};
}

struct buffer_walker {
    const struct buffer *buffer;
    void (*visit)(char *first, struct strided runs, void *context);
    void *context;
};

static char *own_address(const struct buffer *buffer, int64_t offset)
{
    return (char *)((uintptr_t)buffer->base + (uintptr_t)offset);
}

bool buffer_is_far(const struct buffer *buffer)
{
    if (G_LIKELY(!ranks_are_processes) || !buffer->owner)
        return false;
    struct range span = datatype_span(buffer->type, buffer->count);
    return rank_memory_is_far(buffer->owner, own_address(buffer, span.begin),
                              own_address(buffer, span.end));
}

static bool visit_in_place(struct strided runs, void *context)
{
    const struct buffer_walker *walker = context;
    walker->visit(own_address(walker->buffer, runs.offset), runs, walker->context);
    return true;
}

static bool visit_translated(struct strided runs, void *context)
{
    const struct buffer_walker *walker = context;
    for (int64_t i = 0; i < runs.count; i++) {
        struct strided one = {runs.offset + i * runs.stride, 0, runs.stride, 1};
        for (int64_t left = runs.length; left > 0; left -= one.length, one.offset += one.length) {
            one.length = rank_memory_unbroken(own_address(walker->buffer, one.offset), left);
            walker->visit(buffer_at(walker->buffer, one.offset), one, walker->context);
        }
    }
    return true;
}

void buffer_walk(const struct buffer *buffer, struct range data,
                 void (*visit)(char *first, struct strided runs, void *context), void *context)
{
    IN_PROCESS(buffer_is_far(buffer) ? buffer->owner->place.rank : PROCESS_SAME);
    struct range span = datatype_span(buffer->type, buffer->count);
    bool in_place =
        !buffer->owner || rank_memory_is_in_place(buffer->owner, own_address(buffer, span.begin),
                                                  own_address(buffer, span.end));
    datatype_walk(buffer->type, data, in_place ? visit_in_place : visit_translated,
                  &(struct buffer_walker){buffer, visit, context});
}

#define COPY_RUNS(length) \
    for (int64_t i = 0; i < runs.count; i++) \
        memcpy(to + i * to_stride, from + i * from_stride, (size_t)(length)); \
    return

/* With a constant length, the compiler makes each copy one move. */
static inline void copy_runs(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                             struct strided runs)
{
    switch (runs.length) {
    case 1:
        COPY_RUNS(1);
    case 2:
        COPY_RUNS(2);
    case 4:
        COPY_RUNS(4);
    case 8:
        COPY_RUNS(8);
    case 16:
        COPY_RUNS(16);
    default:
        COPY_RUNS(runs.length);
    }
}

static void gather(char *first, struct strided runs, void *context)
{
    char **packed = context;
    copy_runs(*packed, runs.length, first, runs.stride, runs);
    *packed += runs.length * runs.count;
}

static void scatter(char *first, struct strided runs, void *context)
{
    const char **packed = context;
    copy_runs(first, runs.stride, *packed, runs.length, runs);
    *packed += runs.length * runs.count;
}

bool buffer_is_one_run(const struct buffer *buffer)
{
    const struct datatype *type = buffer->type;
    int64_t size = buffer_size(buffer);
    return (type->dense || (buffer->count == 1 && type->layout->kind == LAYOUT_RUN)) &&
           rank_memory_unbroken(own_address(buffer, type->true_bounds.begin), size) == size;
}

static char *run_at(const struct buffer *buffer, int64_t position)
{
    return buffer_at(buffer, buffer->type->true_bounds.begin + position);
}

/* If it comes to a move, the packed bytes must be where both processes have them. */
static void pack_far(const struct buffer *from, struct range data, void *packed)
{
    size_t size = (size_t)range_length(data);
    if (buffer_is_one_run(from) &&
        rank_memory_fetch(from->owner, run_at(from, data.begin), packed, size))
        return;
    g_autofree char *copy = common_holds(packed) ? NULL : g_malloc(size);
    buffer_walk(from, data, gather, &(char *){copy ? copy : packed});
    if (copy)
        memcpy(packed, copy, size);
}

static void unpack_far(const struct buffer *to, struct range data, const void *packed)
{
    size_t size = (size_t)range_length(data);
    if (buffer_is_one_run(to)) {
        FILLS_MEMORY(to->owner, range_length(data));
        if (rank_memory_store(to->owner, run_at(to, data.begin), packed, size))
            return;
    }
    g_autofree char *copy = common_holds(packed) ? NULL : g_memdup2(packed, size);
    IN_PROCESS(to->owner->place.rank);
    buffer_unpack(to, data, copy ? copy : packed);
}

void buffer_pack(const struct buffer *from, struct range data, void *packed)
{
    if (!mpi.payload || range_is_empty(data))
        return;
    if (buffer_is_far(from))
        pack_far(from, data, packed);
    else if (buffer_is_one_run(from))
        memmove(packed, run_at(from, data.begin), (size_t)(data.end - data.begin));
    else
        buffer_walk(from, data, gather, &packed);
}

void buffer_unpack(const struct buffer *to, struct range data, const void *packed)
{
    if (!mpi.payload || range_is_empty(data))
        return;
    if (buffer_is_far(to)) {
        unpack_far(to, data, packed);
        return;
    }
    FILLS_MEMORY(to->owner, range_length(data));
    if (buffer_is_one_run(to))
        memmove(run_at(to, data.begin), packed, (size_t)(data.end - data.begin));
    else
        buffer_walk(to, data, scatter, &packed);
}

void buffer_copy(const struct buffer *to, const struct buffer *from, int64_t bytes)
{
    /* Pieces stay in the first cache, unless each costs a system call. */
    static char staging[256 * 1024];
    int64_t piece = ranks_are_processes ? sizeof staging : 16 * 1024;
    if (!mpi.payload || bytes <= 0)
        return;
    if (buffer_is_one_run(from) && !buffer_is_far(from)) {
        buffer_unpack(to, (struct range){0, bytes}, run_at(from, 0));
    } else if (buffer_is_one_run(to) && !buffer_is_far(to)) {
        FILLS_MEMORY(to->owner, bytes);
        buffer_pack(from, (struct range){0, bytes}, run_at(to, 0));
    } else {
        for (int64_t done = 0; done < bytes; done += piece) {
            struct range part = {done, MIN(done + piece, bytes)};
            buffer_pack(from, part, staging);
            buffer_unpack(to, part, staging);
        }
    }
}

void *buffer_snapshot(const struct buffer *buffer)
{
    if (!mpi.payload)
        return NULL;
    void *packed = g_malloc((size_t)buffer_size(buffer));
    buffer_pack(buffer, (struct range){0, buffer_size(buffer)}, packed);
    return packed;
}
