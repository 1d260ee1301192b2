/* Paje, with SMPI's names and event numbers. Its lines must be in order of time, so they go through
 * sort(1), which needs no more memory for a longer run. */
#include "base/child.h"
#include "base/output.h"
#include "replay/export/export.h"
#include "replay/export/timeline.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum paje_event {
    DEFINE_CONTAINER = 0,
    DEFINE_STATE = 2,
    DEFINE_LINK = 4,
    CREATE = 6,
    DESTROY,
    PUSH = 12,
    POP,
    START_LINK = 15,
    END_LINK
};

static const struct {
    enum paje_event number;
    const char *name, *fields;
} definitions[] = {
    {DEFINE_CONTAINER, "DefineContainerType", "Alias Type Name"},
    {DEFINE_STATE, "DefineStateType", "Alias Type Name"},
    {DEFINE_LINK, "DefineLinkType", "Alias Type StartContainerType EndContainerType Name"},
    {CREATE, "CreateContainer", "Time Alias Type Container Name"},
    {DESTROY, "DestroyContainer", "Time Type Name"},
    {PUSH, "PushState", "Time Type Container Value"},
    {POP, "PopState", "Time Type Container"},
    {START_LINK, "StartLink", "Time Type Container Value StartContainer Key"},
    {END_LINK, "EndLink", "Time Type Container Value EndContainer Key"},
};

static const char *const track_names[TRACK_COUNT] = {"MPI", "LINK", "STORAGE"};

static struct output *output;
static FILE *unsorted;
static int ranks;
static int64_t links;

static void begin_line(enum paje_event event, sim_time time)
{
    fprintf(unsorted, "%d %" PRId64 ".%012" PRId64, event, time / TIME_SECOND, time % TIME_SECOND);
}

/* The format has no escapes. */
static void create_container(enum track track, int index, const char *name)
{
    g_autofree char *safe = g_strdelimit(g_strdup(name), "\"\r\n", '_');
    fprintf(output->stream, "%d 0 %c%d %s 0 \"%s\"\n", CREATE, *track_names[track], index,
            track_names[track], safe);
}

static void put_span(const struct span *span)
{
    const char *type = track_names[span->track];
    if (span->first)
        create_container(span->track, span->index, span->name);
    const char *value = span->track == TRACK_RANK ? span->name : "busy";
    begin_line(PUSH, span->start);
    fprintf(unsorted, " %s_STATE %c%d %s%s\n", type, *type, span->index,
            g_str_has_prefix(value, "MPI_") ? "P" : "", value);
    begin_line(POP, span->end);
    fprintf(unsorted, " %s_STATE %c%d\n", type, *type, span->index);
}

static void put_transfer(const struct transfer_event *transfer, void *unused)
{
    (void)unused;
    int from = transfer->from.rank, to = transfer->to.rank;
    if (from < 0 || to < 0)
        return;
    links++;
    for (int end = 0; end < 2; end++) {
        begin_line(end ? END_LINK : START_LINK, end ? transfer->end : transfer->start);
        fprintf(unsorted, " MPI_LINK 0 %s M%d %d_%d_0_%" PRId64 "\n",
                timeline_traffic_name(transfer->traffic), end ? to : from, from + 1, to + 1, links);
    }
}

static void put_definitions(FILE *out)
{
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++) {
        fprintf(out, "%%EventDef Paje%s %d\n", definitions[i].name, definitions[i].number);
        g_auto(GStrv) fields = g_strsplit(definitions[i].fields, " ", 0);
        for (char **field = fields; *field; field++)
            fprintf(out, "%%       %s %s\n", *field,
                    g_str_equal(*field, "Time") ? "date" : "string");
        fputs("%EndEventDef\n", out);
    }
    for (int track = 0; track < TRACK_COUNT; track++) {
        const char *type = track_names[track];
        fprintf(out, "%d %s 0 %s\n", DEFINE_CONTAINER, type, type);
        fprintf(out, "%d %s_STATE %s %s_STATE\n", DEFINE_STATE, type, type, type);
    }
    fprintf(out, "%d MPI_LINK 0 MPI MPI MPI_LINK\n", DEFINE_LINK);
}

static bool start(const struct run_description *run, const char *path, GError **error)
{
    if (!(unsorted = tmpfile()))
        return error_set(error, "cannot make a temporary file: %s", g_strerror(errno));
    if (!(output = output_open(path, error)))
        return false;
    put_definitions(output->stream);
    ranks = run->ranks;
    for (int rank = 0; rank < ranks; rank++) {
        g_autofree char *name = g_strdup_printf("rank-%d", rank);
        create_container(TRACK_RANK, rank, name);
    }
    timeline_start(run, (struct timeline){put_span, put_transfer});
    return true;
}

static bool append_sorted(GError **error)
{
    if (fflush(unsorted) != 0 || ferror(unsorted) || fflush(output->stream) != 0)
        return error_set(error, "%s", g_strerror(errno));
    lseek(fileno(unsorted), 0, SEEK_SET);
    char *words[] = {"sort", "--stable", "--numeric-sort", "--key=2,2", "--buffer-size=64M", NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    struct child sort = {words, NULL, environment, fileno(unsorted), .out = fileno(output->stream)};
    return child_run(&sort, NULL, error);
}

static bool finish(GError **error)
{
    sim_time end = timeline_finish();
    for (int rank = 0; rank < ranks; rank++) {
        begin_line(DESTROY, end);
        fprintf(unsorted, " MPI M%d\n", rank);
    }
    if (append_sorted(error))
        return output_commit(output, error);
    error_prefix(error, "cannot write %s: ", output->path);
    output_discard(output);
    return false;
}

const struct exporter export_paje = {start, finish};
