/* How the library cuts one rank's independent access into calls to the file system. It is pure. */
#pragma once

#include "mpi/io/footprint.h"
#include "mpi/io/hints.h"

enum sieve_style {
    SIEVE_STYLE_ROMIO,
    SIEVE_STYLE_STRIPES, /* the same, but a write's window ends with its stripe */
    SIEVE_STYLE_OMPIO,   /* only blocking reads of close pieces are sieved, and nothing is locked */
};

struct sieve_input {
    const struct footprint *footprint;
    const struct datatype *memory_type;
    bool write, nonblocking;
    const struct hints *hints;
    enum sieve_style style;
};

struct sieve {
    struct sieve_input of;
    enum {
        SIEVE_WHOLE,   /* one call, straight to or from the program's memory */
        SIEVE_RUNS,    /* one such call for each run that is contiguous in both */
        SIEVE_VECTORS, /* the same, but runs that adjoin in the file share a call */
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

struct sieve sieve_make(struct sieve_input input);

/* Returns false when the access is complete. */
bool sieve_next(struct sieve *sieve, struct sieve_step *step);

/* Joins ascending runs, an array of struct range, if Open MPI would sieve them, and says so. */
bool sieve_join_runs(GArray *runs);
