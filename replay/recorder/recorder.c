#include "replay/recorder/recorder.h"

#include "replay/recorder/callers.h"
#include "replay/recorder/mpich.h"
#include "replay/recorder/part.h"
#include "trace/capture/capture.h"
#include "trace/capture/polls.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

static struct part *part;
static __thread bool recorded_thread; /* the first to call MPI */
static struct capture capture;
static struct poll_loop *loop;
static struct map sites;
static int depth;
static bool uses_wildcards;
static bool in_io;                          /* ROMIO makes MPI calls of its own */
static int64_t origin, left_mpi, computing; /* nanoseconds */

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void start_recording(void)
{
    const char *folder = getenv(PART_FOLDER_VARIABLE);
    if (!folder)
        fputs("farside: nothing is recorded, since " PART_FOLDER_VARIABLE " is not set\n", stderr);
    part = folder ? part_open(folder) : NULL;
    call_queries = mpich_queries;
    recorded_thread = true;
}

static void write_record(const struct trace_record *record, void *context)
{
    (void)context;
    part_add_record(record);
}

static const struct record_sink sink = {write_record, NULL};

/* "BINARY+0xADDRESS", which becomes a line of source when the trace is put together. */
static uint32_t site_of(const void *address)
{
    int64_t *site = map_insert(&sites, (uintptr_t)address);
    if (!*site) {
        Dl_info symbol;
        struct link_map *binary = &(struct link_map){.l_name = ""};
        dladdr1(address, &symbol, (void **)&binary, RTLD_DL_LINKMAP);
        char path[PATH_MAX] = "", text[PATH_MAX + 32];
        bool found = realpath(*binary->l_name ? binary->l_name : "/proc/self/exe", path);
        snprintf(text, sizeof text, "%s+0x%jx", found ? path : binary->l_name,
                 (uintmax_t)((uintptr_t)address - 1 - binary->l_addr));
        part_add_text(PART_SITE, text);
        *site = sites.count;
    }
    return (uint32_t)*site;
}

/* Short stretches are saved up, and in a polling loop dropped. */
static void note_computing(int64_t nanoseconds)
{
    if (loop && nanoseconds * TIME_NANOSECOND < POLL_PAUSE)
        return;
    computing += nanoseconds;
    if (computing * TIME_NANOSECOND < POLL_PAUSE)
        return;
    int64_t values[COMPUTE_VALUES] = {[COMPUTE_TIME] = computing * TIME_NANOSECOND};
    polls_add(
        &loop,
        &(struct trace_record){.op = TRACE_COMPUTE, .values = values, .count = COMPUTE_VALUES},
        sink);
    computing = 0;
}

void recorder_begin(struct recording *recording, const void *return_address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static struct trace_record pending;
    const struct call *call = &recording->call;
    if (!trace_ops()[call->id].name)
        return;
    pthread_once(&once, start_recording);
    if (part && !recorded_thread)
        part->other_threads = true;
    if (!part || !recorded_thread || in_io)
        return;
    int64_t start = origin ? now() - origin : 0;
    if (depth++ == 0)
        note_computing(start - left_mpi);
    recording->kept = true;
    in_io = call_rows[call->id].class == CALL_CLASS_IO;
    capture_begin(&capture, call, &recording->record);
    recording->record.site = site_of(callers_find_program(return_address));
    recording->record.start = start;
    if (call->id == CALL_File_open || call->id == CALL_File_delete)
        recording->host = mpich_describe_file(call);
    trace_record_copy(&pending, &recording->record);
    if (capture_abandon(&pending))
        part_set_pending(&pending);
}

int recorder_end(struct recording *recording, int result)
{
    if (!recording->kept)
        return result;
    const struct call *call = &recording->call;
    struct trace_record *record = &recording->record;
    if (result == MPI_SUCCESS && (call->id == CALL_Init || call->id == CALL_Init_thread)) {
        PMPI_Comm_rank(MPI_COMM_WORLD, &part->rank);
        PMPI_Comm_size(MPI_COMM_WORLD, &part->ranks);
        origin = now();
    } else if (result == MPI_SUCCESS) {
        mpich_separate_request(call);
    }
    record->duration = origin ? now() - origin - record->start : 0;
    if (capture_end(&capture, call, result, recording->host, record)) {
        uses_wildcards |= completions_wildcard_of(record) != NULL;
        if (uses_wildcards)
            completions_visit(call, record, part_add_completion, NULL);
        polls_add(&loop, record, sink);
    } else {
        part->pending = 0;
    }
    part->finalized |= call->id == CALL_Finalize;
    trace_record_clear(record);
    free(recording->host);
    in_io = false;
    depth--;
    /* The recorder's own time is not the program's. */
    left_mpi = origin ? now() - origin : 0;
    return result;
}
