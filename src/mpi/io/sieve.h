/* How ROMIO cuts one rank's independent access into calls to the file system. It is pure. */
#pragma once

#include "mpi/io/footprint.h"
#include "mpi/io/hints.h"

struct sieve {
    const struct footprint *footprint;
    const struct datatype *memory_type;
    bool write;
    enum {
        SIEVE_WHOLE,   /* one call, straight to or from the program's memory */
        SIEVE_RUNS,    /* one such call for each run that is contiguous in both */
        SIEVE_WINDOWS, /* through a buffer */
    } method;
    int64_t buffer_size;
    bool locks;       /* it holds a lock on its whole span even outside atomic mode */
    bool reads_first; /* each write is a read-modify-write */
    int64_t position; /* of the next byte */
    int64_t last_end; /* of the previous window */
};

struct sieve_step {
    struct range range; /* of the file */
    struct range data;  /* the positions that it serves */
};

struct sieve sieve_make(const struct footprint *footprint, const struct datatype *memory_type,
                        bool write, const struct hints *hints);

/* Returns false when the access is complete. */
bool sieve_next(struct sieve *sieve, struct sieve_step *step);
