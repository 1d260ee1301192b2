/* Farside's probe: measures a machine for `farside calibrate`. It needs Linux, MPI 3, and C99 with
 * GNU's extensions.
 *
 *   mpicc -O2 probe.c -o probe
 *   mpiexec -n RANKS ./probe [--dir FOLDER] [--no-files] [--quick] [CASE...] > probe.csv
 *
 * Give it 2 to 8 nodes, filled in rank order. Files go in FOLDER, and are removed. With no CASE it
 * runs its whole suite. A CASE is a row of its output from `test` to `segments`. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for O_DIRECT */
#endif
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef O_DIRECT
#define O_DIRECT 0
#endif

enum { KIB = 1 << 10, MIB = 1 << 20, PAGE = 4096 };
enum { BATCHES = 5, FILE_BATCHES = 3 };
enum { WORD = 160, LINE = 4096 };

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

struct job {
    int rank, size, ranks_per_node;
    int quick; /* it is simulated, so that one short batch is enough */
    const char *folder;
};
extern struct job job;

void job_fail(const char *what, const char *detail);

/* One case: a row of the output. */
struct trial {
    char test[WORD], variant[WORD];
    int peer, writers, stripes, bytes, count, segments;
};

int trial_is(const struct trial *trial, const char *test);
int trial_has(const struct trial *trial, const char *word);
/* The number after a word of the variant, as in "shift2". It is 1 if there is none, and 0 without
 * the word. */
int trial_amount(const struct trial *trial, const char *word);
size_t trial_span(const struct trial *trial);
/* Times it, and prints its row. */
void trial_run(const struct trial *trial);

struct test {
    const char *name;
    int (*step)(const struct trial *trial); /* returns how many operations share its time */
    void (*operation)(const struct trial *trial, size_t at);
    unsigned shape;
};

/* Tests that are timed in the same way. */
struct family {
    const struct test *tests; /* the last has no name */
    int (*is_in_range)(const struct trial *trial, const struct test *test);
    double (*time)(const struct trial *trial, const struct test *test);
};
extern const struct family message_family, team_family, one_sided_family, file_family,
    metadata_family, core_family;

/* What the trial in hand sends and receives. */
struct data {
    char *outgoing, *incoming;
    MPI_Request *requests;
    MPI_Datatype element; /* of accumulates, atomics and reductions */
    int element_size;
};
extern struct data data;

void *data_allocate(size_t bytes);
void data_make(const struct trial *trial, size_t sent, size_t received, size_t requests);
void data_free(void);

/* A step adds to this the time that must not count. */
extern double time_left_out;

double time_median(double *times, int count);
/* A slow step is repeated only a few times. */
double time_steps(const struct trial *trial, int (*step)(const struct trial *trial), int is_slow);

/* The ranks that use files, which are spread evenly over the job. */
struct writers {
    MPI_Comm comm; /* MPI_COMM_NULL on the other ranks */
    int mine;
};

struct writers writers_join(const struct trial *trial);
void writers_leave(struct writers *writers);
/* The writer that is this many nodes further on. */
int writer_shifted(const struct trial *trial, int writer, long long nodes);

void suite_run(int files);
