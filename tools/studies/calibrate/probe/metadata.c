/* The life of `count` small files for each writer, in one folder or in a folder each. */
#include "probe.h"

enum phase { CREATE, STAT, REOPEN, REMOVE, PHASES };

static const struct test metadata_tests[] = {
    {.name = "create"}, {.name = "stat"}, {.name = "reopen"}, {.name = "remove"}, {.name = NULL}};

/* Farside has this. A simulated probe says what it does to a file, in place of doing it. */
__attribute__((weak)) void farside_spend_phase(const char *phase, const char *name, int size,
                                               int bytes_read, int syncs);

/* These return 0 if all went well. */
static int create_file(const struct trial *trial, const char *path)
{
    int descriptor = open(path, O_CREAT | O_WRONLY, 0666);
    if (descriptor < 0)
        return -1;
    if (trial->bytes > 0 &&
        (write(descriptor, data.outgoing, (size_t)trial->bytes) != trial->bytes ||
         (trial_has(trial, "sync_each") && fsync(descriptor))))
        return -1;
    return close(descriptor);
}

static int stat_file(const struct trial *trial, const char *path)
{
    (void)trial;
    struct stat status;
    return stat(path, &status);
}

static int reopen_file(const struct trial *trial, const char *path)
{
    int descriptor = open(path, O_RDONLY), bytes = trial_amount(trial, "take");
    if (descriptor < 0 || (bytes > 0 && read(descriptor, data.incoming, (size_t)bytes) != bytes))
        return -1;
    return close(descriptor);
}

static int remove_file(const struct trial *trial, const char *path)
{
    (void)trial;
    return unlink(path);
}

/* As in mdtest, each phase takes the files of a writer that is one shift further on. */
static int owner_in(const struct trial *trial, int writer, enum phase phase)
{
    long long along = (long long)phase * trial_amount(trial, "along");
    return writer_shifted(trial, (int)((writer + along) % trial->writers),
                          (long long)phase * trial_amount(trial, "shift"));
}

static double time_phase(const struct trial *trial, struct writers writers, enum phase phase)
{
    static int (*const operations[PHASES])(const struct trial *, const char *) = {
        create_file, stat_file, reopen_file, remove_file};
    int owner = owner_in(trial, writers.mine, phase), own = trial_has(trial, "own");
    char path[LINE];
    MPI_Barrier(writers.comm);
    double begin = MPI_Wtime();
    for (int i = 0; i < trial->count; i++) {
        snprintf(path, LINE, "%s/farside-probe.d/%d%c%d", job.folder, owner, own ? '/' : '.', i);
        if (job.quick && farside_spend_phase)
            farside_spend_phase(metadata_tests[phase].name, path, trial->bytes,
                                trial_amount(trial, "take"), trial_has(trial, "sync_each"));
        else if (operations[phase](trial, path))
            job_fail("failed on", path);
    }
    if (trial_has(trial, "sync") || (phase == CREATE && trial_has(trial, "existing")))
        sync();
    MPI_Barrier(writers.comm);
    return MPI_Wtime() - begin;
}

/* The top folder, or each writer's own below it. */
static void change_folder(const struct trial *trial, struct writers writers, int is_top, int makes)
{
    char path[LINE];
    if (is_top)
        snprintf(path, LINE, "%s/farside-probe.d", job.folder);
    else
        snprintf(path, LINE, "%s/farside-probe.d/%d", job.folder, writers.mine);
    if ((is_top ? writers.mine == 0 : trial_has(trial, "own")) &&
        (makes ? mkdir(path, 0777) : rmdir(path)))
        job_fail(makes ? "cannot make a new folder" : "cannot remove", path);
    MPI_Barrier(writers.comm);
}

static int has_phase(const struct trial *trial, enum phase phase)
{
    return phase == STAT     ? !trial_has(trial, "no_stat")
           : phase == REOPEN ? trial_has(trial, "read_back")
                             : 1;
}

static void time_phases(const struct trial *trial, double seconds[PHASES])
{
    struct writers writers = writers_join(trial);
    int batches = job.quick ? 1 : FILE_BATCHES;
    double times[PHASES][FILE_BATCHES] = {{0}};
    for (int batch = 0; writers.comm != MPI_COMM_NULL && batch < batches; batch++) {
        change_folder(trial, writers, 1, 1);
        change_folder(trial, writers, 0, 1);
        for (enum phase phase = CREATE; phase < PHASES; phase++)
            if (has_phase(trial, phase))
                times[phase][batch] = time_phase(trial, writers, phase);
        change_folder(trial, writers, 0, 0);
        change_folder(trial, writers, 1, 0);
    }
    writers_leave(&writers);
    for (enum phase phase = CREATE; phase < PHASES; phase++)
        seconds[phase] = time_median(times[phase], batches);
}

/* Cases that differ only in their phase are one run. */
static double time_metadata(const struct trial *trial, const struct test *test)
{
    static struct trial last;
    static double seconds[PHASES];
    data_make(trial, (size_t)trial->bytes, (size_t)trial->bytes, 0);
    if (strcmp(trial->variant, last.variant) != 0 || trial->writers != last.writers ||
        trial->bytes != last.bytes || trial->count != last.count)
        time_phases(trial, seconds);
    last = *trial;
    return seconds[test - metadata_tests];
}

static int is_metadata_in_range(const struct trial *trial, const struct test *test)
{
    return trial->writers > 0 && trial->stripes == 0 &&
           trial_amount(trial, "take") <= trial->bytes &&
           has_phase(trial, (enum phase)(test - metadata_tests));
}

const struct family metadata_family = {metadata_tests, is_metadata_in_range, time_metadata};
