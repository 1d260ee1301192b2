/* The functions behind SMPI's extensions to mpi.h. */
#include "preload/libc/fold.h"
#include "preload/loader/interpose.h"
#include "preload/loader/per_rank.h"

#include <math.h>
#include <time.h>

#pragma GCC visibility push(default)
#include "smpi/extensions.h"
#pragma GCC visibility pop

void *smpi_shared_malloc(size_t size, const char *file, int line)
{
    (void)file, (void)line; /* blocks are shared by their size */
    return fold_allocate(size);
}

void *smpi_shared_malloc_partial(size_t size, const size_t *offsets, int count)
{
    return fold_allocate_partly(size, offsets, count);
}

void smpi_shared_free(void *pointer)
{
    free(pointer);
}

void **farside_shared_result(const char *function, const char *key, int create)
{
    static GHashTable *results;
    IN_SIMULATOR;
    if (!results)
        results = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *name = g_strjoin(" ", function, key, NULL);
    void **result = g_hash_table_lookup(results, name);
    if (!result && create)
        g_hash_table_insert(results, g_steal_pointer(&name), result = g_new0(void *, 1));
    return result;
}

void *farside_shared_keep(const char *function, const char *key, void *result)
{
    return *farside_shared_result(function, key, true) = result;
}

void smpi_execute_flops(double flops)
{
    IN_SIMULATOR;
    rank_settle();
    rank_compute_flops(flops);
}

void smpi_execute_flops_benched(double flops)
{
    smpi_execute_flops(flops);
}

void smpi_execute(double seconds)
{
    IN_SIMULATOR;
    if (seconds >= time_to_seconds(ranks_settings()->compute_threshold))
        smpi_execute_flops(seconds * ranks_host_speed());
}

void smpi_execute_benched(double seconds)
{
    smpi_execute_flops(seconds * rank_host(rank_current)->speed);
}

#define FOR_FORTRAN(name) \
    INTERPOSE void name##_(const double *amount) \
    { \
        name(*amount); \
    }
FOR_FORTRAN(smpi_execute)
FOR_FORTRAN(smpi_execute_flops)
FOR_FORTRAN(smpi_execute_benched)
FOR_FORTRAN(smpi_execute_flops_benched)

/* The times of one loop's iterations. */
struct samples {
    int count;
    double sum, sum_of_squares;
};

struct sampler {
    GHashTable *loops;
    GHashTable *began; /* when the iteration that is being timed did, by the loop's place */
};

struct timing {
    struct samples *samples; /* NULL if no iteration is being timed */
    double began;
};

static struct per_rank samplers = PER_RANK(struct sampler);

static void *record_in(GHashTable **table, const char *key, size_t size)
{
    if (!*table)
        *table = g_hash_table_new(g_str_hash, g_str_equal);
    void *record = g_hash_table_lookup(*table, key);
    if (!record)
        g_hash_table_insert(*table, g_strdup(key), record = g_malloc0(size));
    return record;
}

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool is_enough(const struct samples *samples, int most, double threshold)
{
    if (most > 0 && samples->count >= most)
        return true;
    /* When to stop must not depend on real time in a run that has to repeat. */
    bool measured = ranks_settings()->compute_mode == COMPUTE_MEASURED;
    if (threshold <= 0 || samples->count < 2 || !measured)
        return threshold > 0 && most <= 0 && samples->count >= 2;
    double mean = samples->sum / samples->count;
    double variance = MAX(samples->sum_of_squares / samples->count - mean * mean, 0);
    return sqrt(variance / samples->count) < threshold * mean;
}

int farside_sample_begin(const char *place, const char *tag, int global, int most, double threshold)
{
    static GHashTable *global_loops;
    IN_SIMULATOR;
    struct sampler *own = per_rank_get(&samplers);
    g_autofree char *name = g_strjoin(" ", place, tag, NULL);
    struct samples *samples =
        record_in(global ? &global_loops : &own->loops, name, sizeof *samples);
    if (is_enough(samples, most, threshold)) {
        rank_add_computing(samples->sum / samples->count);
        return false;
    }
    struct timing *timing = record_in(&own->began, place, sizeof *timing);
    *timing = (struct timing){samples, processor_seconds()};
    return true;
}

void farside_sample_end(const char *place, int counts)
{
    IN_SIMULATOR;
    struct sampler *own = per_rank_get(&samplers);
    struct timing *timing = record_in(&own->began, place, sizeof *timing);
    if (timing->samples && counts) {
        double seconds = processor_seconds() - timing->began;
        timing->samples->count++;
        timing->samples->sum += seconds;
        timing->samples->sum_of_squares += seconds * seconds;
    }
    timing->samples = NULL;
}
