/* MPI-IO's reads and writes. They differ only in where they start and in how they end. */
#include "abi/abi.h"
#include "mpi/io/operation.h"

static int start(struct file *file, const void *buf, MPI_Count count, MPI_Datatype datatype,
                 struct access_call call)
{
    MPI_TRY(buffer_resolve(buf, count, datatype, &call.buffer));
    return file_access(file, &call);
}

#define DATA(buffer) buffer buf, MPI_Count count, MPI_Datatype datatype
#define START(...) start(fh, buf, count, datatype, (struct access_call){__VA_ARGS__})

/* The seven signatures. Each line below them defines one function. */
#define BLOCKING(function, buffer, how) \
    int function(struct file *fh, DATA(buffer), MPI_Status *status) \
    { \
        return START(.flags = (how), .status = status); \
    }
#define BLOCKING_AT(function, buffer, how) \
    int function(struct file *fh, MPI_Offset offset, DATA(buffer), MPI_Status *status) \
    { \
        return START(.flags = (how) | ACCESS_AT, .offset = offset, .status = status); \
    }
#define NONBLOCKING(function, buffer, how) \
    int function(struct file *fh, DATA(buffer), MPI_Request *request) \
    { \
        return START(.flags = (how), .request = request); \
    }
#define NONBLOCKING_AT(function, buffer, how) \
    int function(struct file *fh, MPI_Offset offset, DATA(buffer), MPI_Request *request) \
    { \
        return START(.flags = (how) | ACCESS_AT, .offset = offset, .request = request); \
    }
#define BEGIN(function, buffer, how) \
    int function(struct file *fh, DATA(buffer)) \
    { \
        return START(.flags = (how) | ACCESS_SPLIT); \
    }
#define BEGIN_AT(function, buffer, how) \
    int function(struct file *fh, MPI_Offset offset, DATA(buffer)) \
    { \
        return START(.flags = (how) | ACCESS_AT | ACCESS_SPLIT, .offset = offset); \
    }
#define END(function, buffer, how) \
    int function(struct file *fh, G_GNUC_UNUSED buffer buf, MPI_Status *status) \
    { \
        return file_access_end(fh, how, status); \
    }

BLOCKING(abi_file_write, const void *, ACCESS_WRITE)
NONBLOCKING(abi_file_iwrite, const void *, ACCESS_WRITE)
BLOCKING(abi_file_write_all, const void *, ACCESS_WRITE | ACCESS_ALL)
NONBLOCKING(abi_file_iwrite_all, const void *, ACCESS_WRITE | ACCESS_ALL)
BEGIN(abi_file_write_all_begin, const void *, ACCESS_WRITE | ACCESS_ALL)
END(abi_file_write_all_end, const void *, ACCESS_WRITE | ACCESS_ALL)
BLOCKING_AT(abi_file_write_at, const void *, ACCESS_WRITE)
NONBLOCKING_AT(abi_file_iwrite_at, const void *, ACCESS_WRITE)
BLOCKING_AT(abi_file_write_at_all, const void *, ACCESS_WRITE | ACCESS_ALL)
NONBLOCKING_AT(abi_file_iwrite_at_all, const void *, ACCESS_WRITE | ACCESS_ALL)
BEGIN_AT(abi_file_write_at_all_begin, const void *, ACCESS_WRITE | ACCESS_ALL)
END(abi_file_write_at_all_end, const void *, ACCESS_WRITE | ACCESS_ALL)
BLOCKING(abi_file_write_shared, const void *, ACCESS_WRITE | ACCESS_SHARED)
NONBLOCKING(abi_file_iwrite_shared, const void *, ACCESS_WRITE | ACCESS_SHARED)
BLOCKING(abi_file_write_ordered, const void *, ACCESS_WRITE | ACCESS_SHARED | ACCESS_ALL)
BEGIN(abi_file_write_ordered_begin, const void *, ACCESS_WRITE | ACCESS_SHARED | ACCESS_ALL)
END(abi_file_write_ordered_end, const void *, ACCESS_WRITE | ACCESS_SHARED | ACCESS_ALL)

BLOCKING(abi_file_read, void *, ACCESS_READ)
NONBLOCKING(abi_file_iread, void *, ACCESS_READ)
BLOCKING(abi_file_read_all, void *, ACCESS_READ | ACCESS_ALL)
NONBLOCKING(abi_file_iread_all, void *, ACCESS_READ | ACCESS_ALL)
BEGIN(abi_file_read_all_begin, void *, ACCESS_READ | ACCESS_ALL)
END(abi_file_read_all_end, void *, ACCESS_READ | ACCESS_ALL)
BLOCKING_AT(abi_file_read_at, void *, ACCESS_READ)
NONBLOCKING_AT(abi_file_iread_at, void *, ACCESS_READ)
BLOCKING_AT(abi_file_read_at_all, void *, ACCESS_READ | ACCESS_ALL)
NONBLOCKING_AT(abi_file_iread_at_all, void *, ACCESS_READ | ACCESS_ALL)
BEGIN_AT(abi_file_read_at_all_begin, void *, ACCESS_READ | ACCESS_ALL)
END(abi_file_read_at_all_end, void *, ACCESS_READ | ACCESS_ALL)
BLOCKING(abi_file_read_shared, void *, ACCESS_READ | ACCESS_SHARED)
NONBLOCKING(abi_file_iread_shared, void *, ACCESS_READ | ACCESS_SHARED)
BLOCKING(abi_file_read_ordered, void *, ACCESS_READ | ACCESS_SHARED | ACCESS_ALL)
BEGIN(abi_file_read_ordered_begin, void *, ACCESS_READ | ACCESS_SHARED | ACCESS_ALL)
END(abi_file_read_ordered_end, void *, ACCESS_READ | ACCESS_SHARED | ACCESS_ALL)
