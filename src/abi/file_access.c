/* MPI-IO's reads and writes. They differ only in where they start and in how they end. */
#include "abi/abi.h"
#include "mpi/io/operation.h"

static int start(struct file *file, const void *buf, MPI_Count count, MPI_Datatype datatype,
                 struct access_call call)
{
    MPI_TRY(buffer_resolve(buf, count, datatype, &call.buffer));
    return file_access(file, &call);
}

#define DATA(buffer_type) buffer_type buf, MPI_Count count, MPI_Datatype datatype
#define START(...) \
    { \
        return start(fh, buf, count, datatype, (struct access_call){__VA_ARGS__}); \
    }

/* Each defines the blocking and nonblocking, or the split, forms of one call. */
#define AT_OFFSET(name, buffer_type, how) \
    int abi_file_##name(struct file *fh, MPI_Offset offset, DATA(buffer_type), MPI_Status *status) \
        START(.flags = (how) | ACCESS_AT, .offset = offset, \
              .status = status) int abi_file_i##name(struct file *fh, MPI_Offset offset, \
                                                     DATA(buffer_type), MPI_Request *request) \
            START(.flags = (how) | ACCESS_AT, .offset = offset, .request = request)

#define BLOCKING(name, buffer_type, how) \
    int abi_file_##name(struct file *fh, DATA(buffer_type), MPI_Status *status) \
        START(.flags = (how), .status = status)

#define AT_POINTER(name, buffer_type, how) \
    BLOCKING(name, buffer_type, how) \
    int abi_file_i##name(struct file *fh, DATA(buffer_type), MPI_Request *request) \
        START(.flags = (how), .request = request)

#define SPLIT_END(name, buffer_type, how) \
    int abi_file_##name##_end(struct file *fh, buffer_type buf, MPI_Status *status) \
    { \
        (void)buf; \
        return file_access_end(fh, how, status); \
    }

#define SPLIT_AT_POINTER(name, buffer_type, how) \
    int abi_file_##name##_begin(struct file *fh, DATA(buffer_type)) \
        START(.flags = (how) | ACCESS_SPLIT) SPLIT_END(name, buffer_type, how)

#define SPLIT_AT_OFFSET(name, buffer_type, how) \
    int abi_file_##name##_begin(struct file *fh, MPI_Offset offset, DATA(buffer_type)) \
        START(.flags = (how) | ACCESS_AT | ACCESS_SPLIT, .offset = offset) \
            SPLIT_END(name, buffer_type, how)

#define EVERY_FORM(verb, buffer_type, how) \
    AT_OFFSET(verb##_at, buffer_type, how) \
    AT_OFFSET(verb##_at_all, buffer_type, (how) | ACCESS_ALL) \
    AT_POINTER(verb, buffer_type, how) \
    AT_POINTER(verb##_all, buffer_type, (how) | ACCESS_ALL) \
    AT_POINTER(verb##_shared, buffer_type, (how) | ACCESS_SHARED) \
    BLOCKING(verb##_ordered, buffer_type, (how) | ACCESS_SHARED | ACCESS_ALL) \
    SPLIT_AT_OFFSET(verb##_at_all, buffer_type, (how) | ACCESS_ALL) \
    SPLIT_AT_POINTER(verb##_all, buffer_type, (how) | ACCESS_ALL) \
    SPLIT_AT_POINTER(verb##_ordered, buffer_type, (how) | ACCESS_SHARED | ACCESS_ALL)

EVERY_FORM(read, void *, ACCESS_READ)
EVERY_FORM(write, const void *, ACCESS_WRITE)
