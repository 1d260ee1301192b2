/* Reads and writes. Each is a request that events carry out, so a nonblocking one goes on while its
 * rank computes. */
#pragma once

#include "mpi/datatype/buffer.h"
#include "mpi/io/sieve.h"
#include "mpi/io/syscall.h"
#include "mpi/request/request.h"

/* Which call it is. */
enum access_flags {
    ACCESS_READ = 0,
    ACCESS_WRITE = 1,
    ACCESS_AT = 2,     /* at an explicit offset, and not at the individual pointer */
    ACCESS_SHARED = 4, /* at the shared pointer */
    ACCESS_ALL = 8,    /* collective */
    ACCESS_SPLIT = 16,
};

struct access_call {
    unsigned flags;
    int64_t offset;
    struct buffer buffer;
    MPI_Request *request; /* NULL unless it is nonblocking */
    MPI_Status *status;
};

/* Blocks unless the call is nonblocking or split, or while it moves the shared pointer. */
int file_access(struct file *file, const struct access_call *call);

/* Ends the split call that has those flags. Blocks. */
int file_access_end(struct file *file, unsigned flags, MPI_Status *status);

struct io_operation {
    struct request request;
    GList in_queue;
    struct file *file; /* until it is complete */
    const char *path;
    unsigned flags;
    bool write;
    bool nonblocking;     /* as the library carries it out */
    struct buffer memory; /* the program's */
    struct buffer buffer; /* as it is in the file: `memory`, or a copy in external32 */
    bool converted;
    struct footprint footprint;
    int64_t pieces;
    int error; /* an errno */

    sim_time start;
    struct io_times times;
    int64_t plan_id;
    struct io_collective *collective;

    /* When it is carried out independently. */
    struct sieve sieve;
    struct sieve_step step;
    struct syscall call;
    sim_time lock_asked;
};

/* These never block. Each ends in io_operation_conclude, in a later event. */
void io_independent_start(struct io_operation *operation);
void io_collective_start(struct io_operation *operation);

void io_operation_conclude(struct io_operation *operation);

/* Its positions that move: all of a write's, and those of a read that lie inside the file. */
struct range io_operation_movable(const struct io_operation *operation);

static inline sim_time io_operation_call_time(const struct io_operation *operation)
{
    return mpi.settings->io_call_time + operation->pieces * mpi.settings->io_flatten_time;
}

/* The time that the library takes to pack or unpack. */
sim_time io_copy_time(int64_t bytes, int64_t pieces);

/* How many runs of memory hold `bytes` of its data, on average; 0 if its memory is contiguous. */
int64_t io_operation_memory_runs(const struct io_operation *operation, int64_t bytes);
