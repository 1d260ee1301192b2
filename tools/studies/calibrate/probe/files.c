/* Writes and reads. Each writer has `segments` blocks of `count` transfers, and the writers'
 * blocks alternate. */
#include "probe.h"

static void name_file(const struct trial *trial, int writer, char path[LINE])
{
    snprintf(path, LINE, "%s/farside-probe.%d", job.folder, trial_has(trial, "own") ? writer : 0);
}

/* A file that is open for one pass, through POSIX or MPI-IO. */
struct pass {
    int posix, writes, bytes;
    char *buffer;
    int descriptor;
    MPI_File file;
    int collective;
};

static int open_with_mpi(const struct trial *trial, MPI_Comm writers, const char *path,
                         struct pass *pass)
{
    char stripes[WORD];
    MPI_Info hints;
    MPI_Info_create(&hints);
    snprintf(stripes, sizeof stripes, "%d", trial->stripes);
    if (trial->stripes > 0)
        MPI_Info_set(hints, "striping_factor", stripes);
    int failed = MPI_File_open(trial_has(trial, "own") ? MPI_COMM_SELF : writers, path,
                               pass->writes ? MPI_MODE_CREATE | MPI_MODE_WRONLY : MPI_MODE_RDONLY,
                               hints, &pass->file);
    MPI_Info_free(&hints);
    return failed ||
           (pass->writes && trial_has(trial, "truncate") && MPI_File_set_size(pass->file, 0));
}

static int open_with_posix(const struct trial *trial, const char *path, struct pass *pass)
{
    int flags =
        (pass->writes ? O_CREAT | O_RDWR : O_RDONLY) | (trial_has(trial, "direct") ? O_DIRECT : 0);
    pass->descriptor = open(path, flags, 0666);
    return pass->descriptor < 0;
}

/* These return 0 if all went well. */
static int transfer(const struct pass *pass, MPI_Offset at)
{
    size_t bytes = (size_t)pass->bytes;
    if (pass->posix)
        return (pass->writes ? pwrite(pass->descriptor, pass->buffer, bytes, at)
                             : pread(pass->descriptor, pass->buffer, bytes, at)) != pass->bytes;
    if (pass->writes)
        return (pass->collective ? MPI_File_write_at_all : MPI_File_write_at)(
            pass->file, at, pass->buffer, pass->bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    return (pass->collective ? MPI_File_read_at_all : MPI_File_read_at)(
        pass->file, at, pass->buffer, pass->bytes, MPI_BYTE, MPI_STATUS_IGNORE);
}

static int sync_file(const struct pass *pass)
{
    return pass->writes && (pass->posix ? fsync(pass->descriptor) : MPI_File_sync(pass->file));
}

/* Under a deadline, a fast writer goes on for up to this many times its blocks. */
enum { MOST_OVERRUN = 4 };

static MPI_Offset most_segments(const struct trial *trial)
{
    return (MPI_Offset)trial->segments * (trial_has(trial, "deadline") ? MOST_OVERRUN : 1);
}

/* Returns how many transfers it made, or -1 if a call failed. */
static MPI_Offset move_blocks(const struct trial *trial, const struct pass *pass, int writer)
{
    int own = trial_has(trial, "own"), sync_each = trial_has(trial, "sync_each"), failed = 0;
    int milliseconds = trial_amount(trial, "deadline");
    double end = milliseconds ? MPI_Wtime() + milliseconds / 1e3 : 0;
    MPI_Offset done = 0, most = most_segments(trial) * trial->count;
    do {
        MPI_Offset segment = done / trial->count;
        MPI_Offset block = own ? segment : segment * trial->writers + writer;
        failed |= transfer(pass, (block * trial->count + done % trial->count) * trial->bytes);
        failed |= sync_each && sync_file(pass);
    } while (++done < most && !(milliseconds && MPI_Wtime() > end));
    return failed || (trial_has(trial, "sync") && sync_file(pass)) ? -1 : done;
}

/* The transfers made before a deadline, over those of the trial's blocks. */
static double share_moved(const struct trial *trial, MPI_Comm writers, MPI_Offset done)
{
    double mine = (double)done / trial->count / trial->segments / trial->writers, all = 1;
    if (trial_has(trial, "deadline"))
        MPI_Allreduce(&mine, &all, 1, MPI_DOUBLE, MPI_SUM, writers);
    return all;
}

static char *at_page(char *buffer)
{
    return buffer + (PAGE - (uintptr_t)buffer % PAGE) % PAGE;
}

static double time_pass(const struct trial *trial, MPI_Comm writers, int writer, int writes)
{
    char path[LINE];
    name_file(trial, writer, path);
    struct pass pass = {.posix = trial_has(trial, "posix"),
                        .writes = writes,
                        .bytes = trial->bytes,
                        .buffer = at_page(writes ? data.outgoing : data.incoming),
                        .collective = trial_has(trial, "collective")};
    MPI_Barrier(writers);
    double begin = MPI_Wtime();
    if (pass.posix ? open_with_posix(trial, path, &pass)
                   : open_with_mpi(trial, writers, path, &pass))
        job_fail("cannot open", path);
    int steady = trial_has(trial, "steady"), barriers = steady || trial_has(trial, "barriers");
    if (barriers)
        MPI_Barrier(writers);
    double opened = MPI_Wtime();
    MPI_Offset done = move_blocks(trial, &pass, writer);
    if (barriers)
        MPI_Barrier(writers);
    double moved = MPI_Wtime();
    if (done < 0 || (pass.posix ? close(pass.descriptor) : MPI_File_close(&pass.file)))
        job_fail("cannot read or write", path);
    MPI_Barrier(writers);
    double seconds = steady ? moved - opened : MPI_Wtime() - begin;
    return seconds / share_moved(trial, writers, done);
}

/* Only a simulation reads holes as it does data. Once it has discarded a write to the file, it no
 * longer fills buffers with their zeros. A direct write leaves nothing in the node's cache, but may
 * leave a token there, so it is made only where the reads take far longer than its recall. */
static int make_holes(const struct trial *trial, int descriptor)
{
    enum { DISCARDED = 64 * KIB, WORTHWHILE_MIB = 8192 };
    off_t each = (off_t)most_segments(trial) * trial->count * trial->bytes;
    if (trial->bytes >= DISCARDED && each / MIB * trial->writers >= WORTHWHILE_MIB &&
        write(descriptor, at_page(data.outgoing), DISCARDED) != DISCARDED)
        return -1;
    return ftruncate(descriptor, each * (trial_has(trial, "own") ? 1 : trial->writers));
}

/* Empty, or for "cold" of full size and in no cache. */
static void make_file(const struct trial *trial, const char *path)
{
    int cold = trial_has(trial, "cold");
    int descriptor = open(path, O_CREAT | O_WRONLY | (cold ? O_DIRECT : 0), 0666);
    if (descriptor < 0 || (cold && make_holes(trial, descriptor)) || close(descriptor))
        job_fail("cannot make", path);
}

static double time_round(const struct trial *trial, MPI_Comm writers, int writer)
{
    double writing = 0, reading = 0;
    int shift = trial_amount(trial, "shift");
    unsigned pause = (unsigned)trial_amount(trial, "pause");
    if (!trial_has(trial, "cold")) {
        sleep(pause);
        writing = time_pass(trial, writers, writer, 1);
    }
    if (trial_has(trial, "verify"))
        time_pass(trial, writers, writer_shifted(trial, writer, 2LL * shift), 0);
    if (trial_is(trial, "read") || trial_has(trial, "read_back")) {
        sleep(pause);
        reading = time_pass(trial, writers, writer_shifted(trial, writer, shift), 0);
    }
    return trial_is(trial, "read") ? reading : writing;
}

static double time_file(const struct trial *trial, const struct test *test)
{
    (void)test;
    data_make(trial, (size_t)trial->bytes, (size_t)trial->bytes, 0);
    struct writers writers = writers_join(trial);
    int owns = writers.mine == 0 || trial_has(trial, "own"), batches = job.quick ? 1 : FILE_BATCHES;
    double times[FILE_BATCHES] = {0};
    char path[LINE];
    name_file(trial, writers.mine, path);
    for (int batch = 0; writers.comm != MPI_COMM_NULL && batch < batches; batch++) {
        if (owns && (trial_has(trial, "cold") || trial_has(trial, "existing")))
            make_file(trial, path);
        for (int round = 0; round <= trial_has(trial, "again"); round++)
            times[batch] = time_round(trial, writers.comm, writers.mine);
        if (owns)
            MPI_File_delete(path, MPI_INFO_NULL);
    }
    writers_leave(&writers);
    return time_median(times, batches);
}

static int is_file_in_range(const struct trial *trial, const struct test *test)
{
    (void)test;
    return trial->writers > 0 && trial->segments > 0;
}

static const struct test file_tests[] = {{.name = "write"}, {.name = "read"}, {.name = NULL}};

const struct family file_family = {file_tests, is_file_in_range, time_file};
