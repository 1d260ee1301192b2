/* The JSON trace events that Perfetto and Chrome read. Times are in microseconds. */
#include "base/output.h"
#include "replay/export/export.h"
#include "replay/export/timeline.h"

#include <inttypes.h>

/* Each kind of track is a process, and so are the two ends of transfers. */
enum { PROCESS_OF_RANK_ENDS = TRACK_COUNT, PROCESS_OF_SERVER_ENDS };

static const struct platform *platform;
static struct output *output;
static GHashTable *quoted; /* by the address of a text that lasts */
static GHashTable *named_servers;
static int64_t flows;

static char *quote(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), valid);
    return json_to_string(node, FALSE);
}

static const char *quote_lasting(const char *text)
{
    char *known = g_hash_table_lookup(quoted, text);
    if (!known)
        g_hash_table_insert(quoted, (void *)text, known = quote(text));
    return known;
}

/* Perfetto rounds a slice's start and its duration to nanoseconds apart, so that slices which touch
 * would overlap. So it is given both ends already rounded. */
static int64_t nanoseconds_of(sim_time time)
{
    return (time + TIME_NANOSECOND / 2) / TIME_NANOSECOND;
}

static void put_time(const char *key, int64_t nanoseconds)
{
    fprintf(output->stream, ",\"%s\":%" PRId64 ".%03" PRId64, key, nanoseconds / 1000,
            nanoseconds % 1000);
}

/* Numbers start at 1, since viewers take 0 for the kernel's. */
static void begin_event(const char *phase, int process, int thread, const char *name)
{
    fprintf(output->stream, ",\n{\"ph\":\"%s\",\"pid\":%d,\"tid\":%" PRId64 ",\"name\":%s", phase,
            process + 1, (int64_t)thread * (PROCESS_OF_SERVER_ENDS + 1) + process + 10,
            quote_lasting(name));
}

static void put_name(const char *of, int process, int thread, const char *name)
{
    g_autofree char *text = quote(name);
    begin_event("M", process, thread, of);
    fprintf(output->stream, ",\"args\":{\"name\":%s}}", text);
}

static void put_span(const struct span *span)
{
    if (span->first)
        put_name("thread_name", (int)span->track, span->index, span->name);
    begin_event("X", (int)span->track, span->index,
                span->track == TRACK_RANK ? span->name : "busy");
    put_time("ts", nanoseconds_of(span->start));
    put_time("dur", nanoseconds_of(span->end) - nanoseconds_of(span->start));
    if (span->track != TRACK_RANK)
        fprintf(output->stream, ",\"args\":{\"bytes\":%" PRId64 "}", span->bytes);
    else if (span->site)
        fprintf(output->stream, ",\"args\":{\"site\":%s}",
                quote_lasting(site_describe(span->site)));
    fputc('}', output->stream);
}

/* A flow joins two slices, and a transfer may start or end while its rank does nothing. So each end
 * gets an empty slice, on a track of its own. */
static void put_end(const struct transfer_event *transfer, struct place place, sim_time time,
                    const char *phase)
{
    int process = place.rank < 0 ? PROCESS_OF_SERVER_ENDS : PROCESS_OF_RANK_ENDS;
    int thread = place.rank < 0 ? place.host : place.rank;
    if (place.rank < 0 && g_hash_table_add(named_servers, GINT_TO_POINTER(place.host)))
        put_name("thread_name", process, thread, platform_host(platform, place.host)->name);
    const char *name = timeline_traffic_name(transfer->traffic);
    begin_event("X", process, thread, name);
    put_time("ts", nanoseconds_of(time));
    fprintf(output->stream, ",\"dur\":0,\"args\":{\"bytes\":%" PRId64 "}}", transfer->bytes);
    begin_event(phase, process, thread, name);
    put_time("ts", nanoseconds_of(time));
    fprintf(output->stream, ",\"cat\":\"transfer\",\"bp\":\"e\",\"id\":%" PRId64 "}", flows);
}

static void put_transfer(const struct transfer_event *transfer, void *unused)
{
    (void)unused;
    flows++;
    put_end(transfer, transfer->from, transfer->start, "s");
    put_end(transfer, transfer->to, transfer->end, "f");
}

static bool start(const struct run_description *run, const char *path, GError **error)
{
    static const char *const processes[] = {"Links", "Storage targets", "Transfers of ranks",
                                            "Transfers of servers"};
    if (!(output = output_open(path, error)))
        return false;
    platform = run->platform;
    quoted = g_hash_table_new(NULL, NULL);
    named_servers = g_hash_table_new(NULL, NULL);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"Ranks\"}}",
          output->stream);
    for (int i = 0; i < (int)G_N_ELEMENTS(processes); i++)
        put_name("process_name", i + 1, 0, processes[i]);
    for (int rank = 0; rank < run->ranks; rank++) {
        g_autofree char *name = g_strdup_printf(
            "rank %d (%s)", rank, platform_host(platform, run->places[rank].host)->name);
        put_name("thread_name", TRACK_RANK, rank, name);
        put_name("thread_name", PROCESS_OF_RANK_ENDS, rank, name);
    }
    timeline_start(run, (struct timeline){put_span, put_transfer});
    return true;
}

static bool finish(GError **error)
{
    timeline_finish();
    fputs("\n]}\n", output->stream);
    return output_commit(output, error);
}

const struct exporter export_perfetto = {start, finish};
