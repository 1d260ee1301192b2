/* SMPI's time-independent format: only what SMPI's own replay can play, with sizes in bytes. */
#include "base/message.h"
#include "base/output.h"
#include "event/posix.h"
#include "event/rank.h"
#include "replay/export/export.h"
#include "replay/export/tracker.h"
#include "replay/formats/files.h"
#include "summary/observer.h"

#include <errno.h>
#include <inttypes.h>

enum { SMPI_BYTE = 6, SMPI_ANY_TAG = -444, SMPI_ANY_SOURCE = -555, HELD_BYTES = 4096 };
enum { NUMBER_WIDTH = 10, LINE_OFFSET = 0 /* in a message's details */ };

static struct {
    const struct run_description *run;
    const char *index;
    char *folder;
    GString **lines;   /* by rank: those not yet written */
    uint64_t *written; /* by rank: the bytes in its file */
    GError *failure;
} ti;

static char *path_of(int rank)
{
    return g_strdup_printf("%s/rank-%d.txt", ti.folder, rank + 1);
}

static void write_at(int rank, uint64_t offset, const char *text)
{
    g_autofree char *path = path_of(rank);
    FILE *file = ti.failure ? NULL : fopen(path, ti.written[rank] ? "r+e" : "we");
    bool written = file && fseek(file, (long)offset, SEEK_SET) == 0 && fputs(text, file) >= 0;
    if ((!file || fclose(file) != 0 || !written) && !ti.failure)
        error_set(&ti.failure, "cannot write %s: %s", path, g_strerror(errno));
}

static void write_out(int rank)
{
    write_at(rank, ti.written[rank], ti.lines[rank]->str);
    ti.written[rank] += ti.lines[rank]->len;
    g_string_truncate(ti.lines[rank], 0);
}

/* Changes the start of an earlier line, which is either all held or all written. */
static void overwrite(int rank, uint64_t offset, const char *text)
{
    if (offset < ti.written[rank])
        write_at(rank, offset, text);
    else
        g_string_overwrite(ti.lines[rank], offset - ti.written[rank], text);
}

G_GNUC_PRINTF(2, 3) static void put_line(int rank, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_printf(ti.lines[rank], "%d ", rank);
    g_string_append_vprintf(ti.lines[rank], format, arguments);
    g_string_append_c(ti.lines[rank], '\n');
    va_end(arguments);
    if (ti.lines[rank]->len > HELD_BYTES)
        write_out(rank);
}

static void leave_out(const char *what)
{
    message_warn_once("%s: SMPI cannot replay %s: left out", ti.index, what);
}

static int peer_of(const struct tracked *message)
{
    return message->peer < 0 ? SMPI_ANY_SOURCE : group_at(message->comm->remote, message->peer);
}

static int tag_of(const struct tracked *message)
{
    return message->tag < 0 ? SMPI_ANY_TAG : message->tag;
}

/* The format has no buffered send. One that nothing waits for does not block either. */
static bool is_buffered(const struct tracked *message)
{
    return message->call == CALL_Bsend || message->call == CALL_Ibsend ||
           message->call == CALL_Bsend_init;
}

static bool is_wildcard(const struct tracked *message)
{
    return message->peer < 0 || message->tag < 0;
}

static void put_message(int rank, const struct tracked *message)
{
    /* A wildcard leaves room for what it will match. */
    int width = is_wildcard(message) ? NUMBER_WIDTH : 0;
    put_line(rank, "%s%s %*d %*d %" PRId64 " %d",
             message->blocking && !is_buffered(message) ? "" : "i",
             message->kind == TRACKED_SEND ? "send" : "recv", width, peer_of(message), width,
             tag_of(message), message->bytes, SMPI_BYTE);
}

static void on_start(int rank, struct tracked *message)
{
    message->details[LINE_OFFSET] = ti.written[rank] + ti.lines[rank]->len;
    if (message->kind == TRACKED_SEND || !message->blocking)
        put_message(rank, message);
}

/* If a wildcard matched anew, it could take the message that a later receive names. */
static void hold_to_match(int rank, const struct tracked *message)
{
    g_autofree char *start = g_strdup_printf("%d irecv %*d %*d", rank, NUMBER_WIDTH,
                                             peer_of(message), NUMBER_WIDTH, tag_of(message));
    overwrite(rank, message->details[LINE_OFFSET], start);
}

static void on_completion(int rank, const struct tracked *message, const struct tracked *posted)
{
    bool sent = message->kind == TRACKED_SEND;
    if (message->cancelled) {
        overwrite(rank, message->details[LINE_OFFSET], "#");
    } else if (message->blocking && !sent) {
        put_message(rank, message);
    } else if (!message->blocking && !is_buffered(message)) {
        if (is_wildcard(posted))
            hold_to_match(rank, message);
        put_line(rank, "wait %d %d %d", sent ? rank : peer_of(message),
                 sent ? peer_of(message) : rank, tag_of(message));
    }
}

/* The block of each rank in turn, after their sum if `with_total`. */
static char *list_blocks(const struct call *call, bool sent, bool with_total)
{
    GString *list = g_string_new(NULL);
    int64_t total = 0;
    for (int peer = 0; peer < ti.run->ranks; peer++) {
        int64_t bytes = inspect_block(call, sent, peer);
        g_string_append_printf(list, "%s%" PRId64, peer ? " " : "", bytes);
        total += bytes;
    }
    g_autofree char *blocks = g_string_free(list, FALSE);
    return with_total ? g_strdup_printf("%" PRId64 " %s", total, blocks) : g_steal_pointer(&blocks);
}

/* A collective's fields: s and r for the bytes sent and received, S and R for those of each rank,
 * T and U for the same after their sum, o for the root, b for the type, and 0 for the flops. */
static const struct {
    enum call_id call;
    const char *action, *fields;
} collectives[] = {
    {CALL_Barrier, "barrier", ""},
    {CALL_Bcast, "bcast", "rob"},
    {CALL_Reduce, "reduce", "s0ob"},
    {CALL_Allreduce, "allreduce", "s0b"},
    {CALL_Scan, "scan", "s0b"},
    {CALL_Exscan, "exscan", "s0b"},
    {CALL_Alltoall, "alltoall", "srbb"},
    {CALL_Allgather, "allgather", "srbb"},
    {CALL_Gather, "gather", "ssobb"},
    {CALL_Scatter, "scatter", "rrobb"},
    {CALL_Gatherv, "gatherv", "sRobb"},
    {CALL_Scatterv, "scatterv", "Srobb"},
    {CALL_Allgatherv, "allgatherv", "sRbb"},
    {CALL_Alltoallv, "alltoallv", "TUbb"},
    {CALL_Alltoallw, "alltoallv", "TUbb"},
    {CALL_Reduce_scatter, "reducescatter", "R0b"},
    {CALL_Reduce_scatter_block, "reducescatter", "R0b"},
};

static char *field_of(int rank, const struct call *call, char letter)
{
    if (g_ascii_isupper(letter))
        return list_blocks(call, letter == 'S' || letter == 'T', letter >= 'T');
    int64_t value = letter == 'o'   ? call_argument(call, CALL_KIND_ROOT)
                    : letter == 'b' ? SMPI_BYTE
                    : letter == '0' ? 0
                                    : inspect_block(call, letter == 's', rank);
    return g_strdup_printf("%" PRId64, value);
}

static bool is_world(const struct comm *comm)
{
    const struct group *group = comm->group;
    bool same = group->size == ti.run->ranks;
    for (int i = 0; same && i < (group->members ? group->size : 1); i++)
        same = group_at(group, i) == i;
    return same;
}

static void put_collective(int rank, const struct call *call)
{
    enum call_id id = call_blocking_twin(call->id);
    size_t row = 0;
    while (row < G_N_ELEMENTS(collectives) && collectives[row].call != id)
        row++;
    if (row == G_N_ELEMENTS(collectives) || !is_world(inspect_comm(call))) {
        leave_out("collectives that are persistent, of neighbours, or of only some ranks");
        return;
    }
    if (id != call->id)
        message_warn_once("%s: nonblocking collectives are written as blocking ones", ti.index);
    g_autoptr(GString) line = g_string_new(collectives[row].action);
    for (const char *letter = collectives[row].fields; *letter; letter++) {
        g_autofree char *field = field_of(rank, call, *letter);
        g_string_append_printf(line, " %s", field);
    }
    put_line(rank, "%s", line->str);
}

static void on_call_begin(const struct call_begin_event *event, void *context)
{
    (void)context;
    tracker_begin_call(event->rank, event->call);
}

static void on_call_end(const struct call_end_event *event, void *context)
{
    (void)context;
    enum call_class class = call_rows[event->call->id].class;
    tracker_end_call(event->rank, event->call, event->result);
    if (class == CALL_CLASS_COLL && event->result == MPI_SUCCESS)
        put_collective(event->rank, event->call);
    else if (class == CALL_CLASS_RMA || class == CALL_CLASS_IO)
        leave_out(class == CALL_CLASS_RMA ? "one-sided communication" : "I/O");
}

static void on_burst(const struct burst_event *event, void *context)
{
    (void)context;
    double seconds = time_to_seconds(event->duration);
    double speed = platform_host(ti.run->platform, ti.run->places[event->rank].host)->speed;
    if (event->kind == BURST_SLEEP)
        put_line(event->rank, "sleep %.15g", seconds);
    else
        put_line(event->rank, "compute %.15g", seconds * speed);
}

static void on_posix(const struct posix_event *event, void *context)
{
    (void)event, (void)context;
    leave_out("I/O");
}

static bool start(const struct run_description *run, const char *path, GError **error)
{
    ti.run = run;
    ti.index = path;
    ti.folder = export_ti_folder(path);
    if (!output_check(path, error))
        return false;
    if (g_mkdir_with_parents(ti.folder, 0777) != 0)
        return error_set(error, "cannot make %s: %s", ti.folder, g_strerror(errno));
    ti.lines = g_new(GString *, (size_t)run->ranks);
    ti.written = g_new0(uint64_t, (size_t)run->ranks);
    for (int rank = 0; rank < run->ranks; rank++) {
        ti.lines[rank] = g_string_new(NULL);
        put_line(rank, "init");
    }
    tracker_start(run->ranks, (struct tracker){on_start, on_completion});
    call_begin_event_observe(on_call_begin, NULL);
    call_end_event_observe(on_call_end, NULL);
    burst_event_observe(on_burst, NULL);
    posix_event_observe(on_posix, NULL);
    return true;
}

static bool finish(GError **error)
{
    g_autoptr(GString) index = g_string_new(NULL);
    for (int rank = 0; rank < ti.run->ranks; rank++) {
        put_line(rank, "finalize");
        write_out(rank);
        g_autofree char *path = path_of(rank);
        g_string_append_printf(index, "%s\n", path);
    }
    if (!ti.failure)
        return output_write(ti.index, index->str, error);
    g_propagate_error(error, ti.failure);
    return false;
}

const struct exporter export_ti = {start, finish};
