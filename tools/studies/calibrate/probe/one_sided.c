/* One-sided operations. They come from rank 0, or from the first `writers` ranks at once. */
#include "probe.h"

enum { CONTENDED_TURNS = 32 };

static MPI_Win window;
static MPI_Aint base;
static MPI_Group partner;

static int is_origin(const struct trial *trial)
{
    return job.rank == 0 || job.rank < trial->writers;
}

static void put(const struct trial *trial, size_t at)
{
    MPI_Put(data.outgoing, trial->bytes, MPI_BYTE, trial->peer, base + (MPI_Aint)at, trial->bytes,
            MPI_BYTE, window);
}

static void get(const struct trial *trial, size_t at)
{
    MPI_Get(data.incoming + at, trial->bytes, MPI_BYTE, trial->peer, base + (MPI_Aint)at,
            trial->bytes, MPI_BYTE, window);
}

static void accumulate(const struct trial *trial, size_t at)
{
    int count = trial->bytes / data.element_size;
    MPI_Accumulate(data.outgoing, count, data.element, trial->peer, base + (MPI_Aint)at, count,
                   data.element, MPI_SUM, window);
}

static void fetch_op(const struct trial *trial, size_t at)
{
    MPI_Fetch_and_op(data.outgoing, data.incoming + at, data.element, trial->peer, base, MPI_SUM,
                     window);
}

static void compare_swap(const struct trial *trial, size_t at)
{
    static const long expected = 0;
    MPI_Compare_and_swap(data.outgoing, &expected, data.incoming + at, data.element, trial->peer,
                         base, window);
}

static void (*operation)(const struct trial *trial, size_t at);

static int flushed(const struct trial *trial)
{
    if (is_origin(trial)) {
        for (int i = 0; i < trial->count; i++)
            operation(trial, (size_t)i * trial->bytes);
        MPI_Win_flush(trial->peer, window);
    }
    return trial->count;
}

static void compute(double seconds)
{
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        continue;
}

/* The target computes for 2 ms. An operation that needs its processor waits for that to end. */
static int flushed_while_busy(const struct trial *trial)
{
    double begin = MPI_Wtime();
    MPI_Barrier(MPI_COMM_WORLD);
    if (job.rank == 0 || job.rank == trial->peer)
        compute(job.rank == 0 ? 2e-4 : 2e-3);
    time_left_out += MPI_Wtime() - begin;
    int count = flushed(trial);
    begin = MPI_Wtime();
    MPI_Barrier(MPI_COMM_WORLD);
    time_left_out += MPI_Wtime() - begin;
    return count;
}

static int lock(const struct trial *trial)
{
    if (is_origin(trial)) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, trial->peer, 0, window);
        put(trial, 0);
        MPI_Win_unlock(trial->peer, window);
    }
    return 1;
}

static int fence(const struct trial *trial)
{
    if (job.rank == 0)
        put(trial, 0);
    MPI_Win_fence(0, window);
    return 1;
}

static int post_start(const struct trial *trial)
{
    if (job.rank == 0) {
        MPI_Win_start(partner, 0, window);
        put(trial, 0);
        MPI_Win_complete(window);
    } else if (job.rank == trial->peer) {
        MPI_Win_post(partner, 0, window);
        MPI_Win_wait(window);
    }
    return 1;
}

/* Returns its memory. */
static void *open_window(const struct trial *trial)
{
    MPI_Aint bytes =
        job.rank == trial->peer || trial_is(trial, "window") ? (MPI_Aint)trial_span(trial) : 0;
    void *memory = data.incoming;
    base = 0;
    if (trial_has(trial, "create")) {
        MPI_Win_create(data.incoming, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    } else if (trial_has(trial, "dynamic")) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
        MPI_Win_attach(window, data.incoming, bytes ? bytes : 1);
        MPI_Get_address(data.incoming, &base);
        MPI_Bcast(&base, 1, MPI_AINT, trial->peer, MPI_COMM_WORLD);
    } else {
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    }
    return memory;
}

static void close_window(const struct trial *trial)
{
    if (trial_has(trial, "dynamic")) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_detach(window, data.incoming);
    }
    MPI_Win_free(&window);
}

static int make_window(const struct trial *trial)
{
    open_window(trial);
    close_window(trial);
    return 1;
}

/* The time until the last origin has had its turns, divided by the operations of all. */
static double time_contention(const struct trial *trial, int (*step)(const struct trial *trial))
{
    int batches = job.quick ? 1 : BATCHES;
    double times[BATCHES];
    for (int batch = 0; batch < batches; batch++) {
        step(trial);
        MPI_Barrier(MPI_COMM_WORLD);
        double operations = 0, begin = MPI_Wtime();
        for (int turn = 0; turn < CONTENDED_TURNS; turn++)
            operations += step(trial);
        double mine = (MPI_Wtime() - begin) / (operations * trial->writers);
        MPI_Allreduce(&mine, &times[batch], 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    return time_median(times, batches);
}

static double time_in_window(const struct trial *trial, int (*step)(const struct trial *trial))
{
    int other = job.rank == 0 ? trial->peer : 0, locks = step == flushed && is_origin(trial);
    int is_busy = step == flushed && trial_has(trial, "busy");
    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &other, &partner);
    void *memory = open_window(trial);
    if (job.rank == trial->peer && !job.quick)
        memset(memory, 0, trial_span(trial)); /* or gets would read one cached page of zeros */
    if (step == fence)
        MPI_Win_fence(0, window);
    if (locks)
        MPI_Win_lock(MPI_LOCK_SHARED, trial->peer, 0, window);
    double seconds = trial->writers > 1
                         ? time_contention(trial, step)
                         : time_steps(trial, is_busy ? flushed_while_busy : step, is_busy);
    if (locks)
        MPI_Win_unlock(trial->peer, window);
    close_window(trial);
    MPI_Group_free(&partner);
    MPI_Group_free(&world);
    return seconds;
}

static double time_one_sided(const struct trial *trial, const struct test *test)
{
    data_make(trial, (size_t)trial->bytes, trial_span(trial), 0);
    operation = test->operation;
    return test->step == make_window ? time_steps(trial, make_window, 1)
                                     : time_in_window(trial, test->step);
}

static int is_one_sided_in_range(const struct trial *trial, const struct test *test)
{
    int is_passive = (test->step == flushed || test->step == lock) && !trial_has(trial, "busy");
    return trial->peer >= !is_passive && trial->peer < job.size &&
           (trial->writers < 2 || is_passive);
}

static const struct test one_sided_tests[] = {{"window", make_window, NULL, 0},
                                              {"put", flushed, put, 0},
                                              {"get", flushed, get, 0},
                                              {"accumulate", flushed, accumulate, 0},
                                              {"fetch_op", flushed, fetch_op, 0},
                                              {"compare_swap", flushed, compare_swap, 0},
                                              {"lock", lock, NULL, 0},
                                              {"fence", fence, NULL, 0},
                                              {"post_start", post_start, NULL, 0},
                                              {.name = NULL}};

const struct family one_sided_family = {one_sided_tests, is_one_sided_in_range, time_one_sided};
