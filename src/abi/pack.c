/* Packing and unpacking, natively and in "external32". */
#include "abi/abi.h"
#include "models/node/node.h"
#include "mpi/datatype/buffer.h"

#include <inttypes.h>

/* Finds the next `bytes` of a packed buffer, and moves the position past them. */
static int advance(const void *packed, int64_t size, struct numbers position, int64_t bytes,
                   int overflow_class, char **at)
{
    int64_t start = numbers_get(position, 0);
    if (size < 0 || start < 0)
        return mpi_error(MPI_ERR_ARG,
                         "was given position %" PRId64 " in a buffer of %" PRId64 " bytes", start,
                         size);
    if (bytes > 0 && !packed)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer as its packed buffer");
    if (bytes > 0 && bytes > size - start)
        return mpi_error(overflow_class,
                         "goes past the end of its packed buffer\n"
                         "  it needs %" PRId64 " bytes from position %" PRId64
                         "; the buffer has %" PRId64,
                         bytes, start, size);
    numbers_set(position, start + bytes, MPI_UNDEFINED);
    *at = (char *)packed + start;
    return MPI_SUCCESS;
}

/* The rank's own core does the work, so it counts as computing. */
static void charge_copy(const struct buffer *buffer)
{
    rank_owe_time(node_copy_time(buffer_size(buffer), datatype_runs(buffer->type, buffer->count)));
}

int abi_pack(const void *inbuf, MPI_Count incount, MPI_Datatype datatype, void *outbuf,
             MPI_Count outsize, struct numbers position, struct comm *comm)
{
    (void)comm; /* every rank has the same representation */
    struct buffer from;
    char *at = NULL;
    MPI_TRY(buffer_resolve(inbuf, incount, datatype, &from));
    MPI_TRY(advance(outbuf, outsize, position, buffer_size(&from), MPI_ERR_ARG, &at));
    buffer_pack(&from, (struct range){0, buffer_size(&from)}, at);
    charge_copy(&from);
    return MPI_SUCCESS;
}

int abi_unpack(const void *inbuf, MPI_Count insize, struct numbers position, void *outbuf,
               MPI_Count outcount, MPI_Datatype datatype, struct comm *comm)
{
    (void)comm;
    struct buffer to;
    char *at = NULL;
    MPI_TRY(buffer_resolve(outbuf, outcount, datatype, &to));
    MPI_TRY(advance(inbuf, insize, position, buffer_size(&to), MPI_ERR_TRUNCATE, &at));
    buffer_unpack(&to, (struct range){0, buffer_size(&to)}, at);
    charge_copy(&to);
    return MPI_SUCCESS;
}

static int give_size(int64_t count, int64_t each, struct numbers size)
{
    int64_t bytes;
    if (count < 0)
        return mpi_error(MPI_ERR_COUNT, "was given the negative count %" PRId64, count);
    numbers_set(size, __builtin_mul_overflow(count, each, &bytes) ? MPI_UNDEFINED : bytes,
                MPI_UNDEFINED);
    return MPI_SUCCESS;
}

int abi_pack_size(MPI_Count incount, MPI_Datatype datatype, struct comm *comm, struct numbers size)
{
    (void)comm;
    struct datatype *type;
    MPI_TRY(datatype_resolve(datatype, &type));
    return give_size(incount, type->size, size);
}

static int check_datarep(const char *datarep)
{
    if (g_strcmp0(datarep, "external32") != 0)
        return mpi_error(MPI_ERR_UNSUPPORTED_DATAREP, "takes only \"external32\", not \"%s\"",
                         datarep ? datarep : "");
    return MPI_SUCCESS;
}

int abi_pack_external(const char *datarep, const void *inbuf, MPI_Count incount,
                      MPI_Datatype datatype, void *outbuf, MPI_Count outsize,
                      struct numbers position)
{
    struct buffer from;
    char *at = NULL;
    MPI_TRY(check_datarep(datarep));
    MPI_TRY(buffer_resolve(inbuf, incount, datatype, &from));
    MPI_TRY(
        advance(outbuf, outsize, position, incount * from.type->external_size, MPI_ERR_ARG, &at));
    g_autofree void *packed = buffer_snapshot(&from);
    datatype_to_external(from.type, incount, packed, at);
    charge_copy(&from);
    return MPI_SUCCESS;
}

int abi_unpack_external(const char *datarep, const void *inbuf, MPI_Count insize,
                        struct numbers position, void *outbuf, MPI_Count outcount,
                        MPI_Datatype datatype)
{
    struct buffer to;
    char *at = NULL;
    MPI_TRY(check_datarep(datarep));
    MPI_TRY(buffer_resolve(outbuf, outcount, datatype, &to));
    MPI_TRY(
        advance(inbuf, insize, position, outcount * to.type->external_size, MPI_ERR_TRUNCATE, &at));
    g_autofree void *packed = mpi.payload ? g_malloc((size_t)buffer_size(&to)) : NULL;
    datatype_from_external(to.type, outcount, at, packed);
    buffer_unpack(&to, (struct range){0, buffer_size(&to)}, packed);
    charge_copy(&to);
    return MPI_SUCCESS;
}

int abi_pack_external_size(const char *datarep, MPI_Count incount, MPI_Datatype datatype,
                           struct numbers size)
{
    struct datatype *type;
    MPI_TRY(check_datarep(datarep));
    MPI_TRY(datatype_find(datatype, &type));
    return give_size(incount, type->external_size, size);
}
