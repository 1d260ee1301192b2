/* Batches of steps, and their median. */
#include "probe.h"

double time_left_out;

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double time_median(double *times, int count)
{
    qsort(times, (size_t)count, sizeof *times, compare);
    return times[count / 2];
}

double time_steps(const struct trial *trial, int (*step)(const struct trial *trial), int is_slow)
{
    size_t steps =
        job.quick || is_slow ? 4 : 4 + (size_t)32 * MIB / (trial_span(trial) + (size_t)32 * KIB);
    int batches = job.quick ? 1 : BATCHES;
    double times[BATCHES];
    for (int batch = 0; batch < batches; batch++) {
        MPI_Barrier(MPI_COMM_WORLD);
        step(trial);
        step(trial);
        double operations = 0, begin = MPI_Wtime();
        time_left_out = 0;
        for (size_t i = 0; i < steps; i++)
            operations += step(trial);
        times[batch] = (MPI_Wtime() - begin - time_left_out) / operations;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return time_median(times, batches);
}
