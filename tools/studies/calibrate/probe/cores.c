/* Cores and their memory, on the first `writers` ranks at once. */
#include "probe.h"

#include "base/kernels.h"

#include <sys/mman.h>

/* Farside has this. A simulated probe says what its work is, in place of doing it. */
__attribute__((weak)) void farside_spend_work(double flops, double traffic, double working_set,
                                              double pages);

static int is_simulated(void)
{
    return job.quick && farside_spend_work;
}

static void work_on_core(const struct trial *trial, char *bytes)
{
    (void)bytes;
    if (is_simulated())
        farside_spend_work((double)trial->count * KERNEL_FLOPS_IN_ROUND, 0, 0, 0);
    else
        kernel_compute(trial->count);
}

static void sweep_memory(const struct trial *trial, char *bytes)
{
    if (is_simulated())
        farside_spend_work(0, 2.0 * trial->bytes, trial->bytes, 0);
    else
        kernel_stream(bytes, (size_t)trial->bytes);
}

static void touch_memory(const struct trial *trial, char *bytes)
{
    if (is_simulated())
        farside_spend_work(0, 0, 0, (double)trial->bytes / PAGE);
    else
        kernel_touch(bytes, (size_t)trial->bytes);
}

static char *fresh_pages(size_t size)
{
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        job_fail("has no memory for", "a test of its cores");
    madvise(bytes, size, MADV_NOHUGEPAGE);
    return bytes;
}

/* The time of the slowest rank. */
static double time_once(const struct trial *trial, void (*work)(const struct trial *, char *))
{
    size_t size = (size_t)trial->bytes + 1;
    char *bytes = job.rank < trial->writers ? fresh_pages(size) : NULL;
    if (bytes && work == sweep_memory && !is_simulated())
        kernel_touch(bytes, size);
    MPI_Barrier(MPI_COMM_WORLD);
    double begin = MPI_Wtime(), own = 0, slowest;
    if (bytes) {
        work(trial, bytes);
        own = MPI_Wtime() - begin;
    }
    MPI_Allreduce(&own, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (bytes)
        munmap(bytes, size);
    return slowest;
}

static double time_cores(const struct trial *trial, const struct test *test)
{
    (void)test;
    int batches = job.quick ? 1 : BATCHES;
    double times[BATCHES];
    for (int batch = 0; batch < batches; batch++)
        times[batch] = time_once(trial, trial_is(trial, "compute") ? work_on_core
                                        : trial_is(trial, "sweep") ? sweep_memory
                                                                   : touch_memory);
    return time_median(times, batches);
}

static int are_cores_in_range(const struct trial *trial, const struct test *test)
{
    (void)test;
    return trial->writers > 0 && (trial_is(trial, "compute") || trial->bytes >= PAGE);
}

static const struct test core_tests[] = {
    {.name = "compute"}, {.name = "sweep"}, {.name = "touch"}, {.name = NULL}};

const struct family core_family = {core_tests, are_cores_in_range, time_cores};
