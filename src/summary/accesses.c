/* --accesses: a CSV row for each read and write that reaches a file system, as each ends. */
#include "base/home.h"
#include "base/output.h"
#include "base/text.h"
#include "event/storage.h"
#include "summary/observer.h"

#include <inttypes.h>

static struct output *output;

/* From the integer, so that it is exact and has a decimal point in every locale. */
static void append_seconds(GString *row, sim_time time)
{
    g_string_append_printf(row, "%" PRId64 ".%012" PRId64 ",", time / TIME_SECOND,
                           time % TIME_SECOND);
}

static void on_access(const struct access_event *event, void *context)
{
    GString *row = context;
    g_string_printf(row, "%d,%s,%" PRId64 ",%" PRId64 ",", event->rank,
                    event->write ? "write" : "read", event->offset, event->bytes);
    append_seconds(row, event->start);
    append_seconds(row, event->end);
    text_append_csv(row, event->path);
    AT_HOME;
    fprintf(output->stream, "%s\n", row->str);
}

static bool start(const struct run_description *run, GError **error)
{
    if (!run->accesses_path)
        return true;
    output = output_open(run->accesses_path, error);
    if (!output)
        return false;
    fputs("rank,op,offset,bytes,start,end,file\n", output->stream);
    access_event_observe(on_access, g_string_new(NULL));
    return true;
}

static bool finish(const struct run_description *run, struct run_result *result, GError **error)
{
    (void)run, (void)result;
    return !output || output_commit(output, error);
}

OBSERVER(accesses, 90, start, finish);
