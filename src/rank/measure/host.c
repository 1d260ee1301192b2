#include "rank/measure/host.h"

#include "base/fetch.h"
#include "base/kernels.h"

#include <emmintrin.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_TRIALS = 101, PAGE = 4096, STREAMED = 1 << 20, TOUCHED = 32 * PAGE, ROUNDS = 20000 };

static int64_t now(void)
{
    return host_nanoseconds(CLOCK_MONOTONIC);
}

__attribute__((noinline, aligned(64))) static void do_nothing(int rounds)
{
    for (int i = 0; i < rounds; i++)
        __asm__ volatile(".rept 64\nnop\n.endr");
}

/* A core's two threads take turns at issuing instructions, which is all that limits these. */
static double time_for_nothing(void)
{
    do_nothing(16);
    now();
    int64_t start = now();
    do_nothing(80);
    return (double)(now() - start);
}

/* The time with the core to oneself is taken to be about the least of all trials. */
bool host_core_is_shared(void)
{
    enum { FIRST_TRIALS = 256 };
    static double alone;
    if (alone == 0) {
        alone = time_for_nothing();
        for (int i = 0; i < FIRST_TRIALS; i++) {
            double trial = time_for_nothing();
            alone = MIN(alone, trial);
        }
    }
    double time = time_for_nothing();
    if (1.25 * time < alone) /* it was shared until now */
        alone = time;
    alone *= time < alone ? 0.995 : 1.000001;
    return time > 1.2 * alone;
}

int64_t host_page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
}

static int shortest_first(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

/* Each trial gets `size` fresh bytes, and returns its nanoseconds. */
static double median_seconds(int64_t (*trial)(char *bytes), size_t count, size_t size)
{
    int64_t times[MOST_TRIALS];
    size_t all = count * size + 1;
    char *bytes = mmap(NULL, all, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        g_error("there is no memory left in which to measure this machine");
    madvise(bytes, all, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        times[i] = trial(bytes + i * size);
    munmap(bytes, all);
    qsort(times, count, sizeof *times, shortest_first);
    size_t middle = count / 2;
    return (double)times[middle] * 1e-9;
}

static int64_t compute(G_GNUC_UNUSED char *bytes)
{
    int64_t start = now();
    kernel_compute(ROUNDS);
    return now() - start;
}

static int64_t stream(char *bytes)
{
    kernel_touch(bytes, STREAMED);
    for (size_t at = 0; at < STREAMED; at += CACHE_LINE)
        _mm_clflush(bytes + at);
    _mm_mfence();
    int64_t start = now();
    kernel_stream(bytes, STREAMED);
    return now() - start;
}

static int64_t touch(char *bytes)
{
    int64_t start = now();
    kernel_touch(bytes, TOUCHED);
    return now() - start;
}

double host_speed(void)
{
    static double speed;
    if (speed == 0)
        speed = (double)ROUNDS * KERNEL_FLOPS_IN_ROUND / median_seconds(compute, MOST_TRIALS, 0);
    return speed;
}

double host_stream_bandwidth(void)
{
    static double bandwidth;
    if (bandwidth == 0)
        bandwidth = 2.0 * STREAMED / median_seconds(stream, 5, STREAMED);
    return bandwidth;
}

double host_touch_time(int64_t pages)
{
    static double seconds;
    if (seconds == 0 && pages > 0)
        seconds = median_seconds(touch, 15, TOUCHED) * PAGE / TOUCHED;
    return (double)pages * seconds * 1e9;
}

int64_t host_core_cache_size(void)
{
    static int64_t size;
    if (size == 0)
        size = MAX(sysconf(_SC_LEVEL2_CACHE_SIZE), 256 << 10);
    return size;
}

/* Other cores use the last level too. */
int64_t host_cache_room(void)
{
    static int64_t room;
    if (room == 0)
        room = MAX(host_core_cache_size(), MIN(sysconf(_SC_LEVEL3_CACHE_SIZE), 32 << 20) / 2);
    return room;
}
