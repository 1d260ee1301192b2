/* The summary's account of the data that is still on its way to storage when the run ends. */
#include "base/units.h"
#include "summary/observer.h"

enum { LEAST_BYTES_TOLD = 1 << 20 };

static bool is_worth_telling(const struct run_result *result)
{
    const struct run_durability *durability = &result->durability;
    if (durability->time == TIME_NEVER)
        return durability->error != NULL;
    return durability->backlog.cached + durability->backlog.buffered >= LEAST_BYTES_TOLD ||
           durability->time - result->predicted > result->predicted / 100;
}

static void tell(GString *text, const struct run_durability *durability)
{
    if (durability->error)
        g_string_append(text, "  durable: never");
    else
        g_string_append_printf(text, "  durable: after %s",
                               units_format(time_to_seconds(durability->time), UNIT_TIME).text);
    struct storage_backlog backlog = durability->backlog;
    if (backlog.cached > 0)
        g_string_append_printf(text, "; %s was still in the nodes' caches at the end",
                               units_format((double)backlog.cached, UNIT_SIZE).text);
    if (backlog.buffered > 0)
        g_string_append_printf(text, "; burst buffers had %s left to drain",
                               units_format((double)backlog.buffered, UNIT_SIZE).text);
    g_string_append_c(text, '\n');
}

static bool finish(const struct run_description *run, struct run_result *result, GError **error)
{
    (void)run, (void)error;
    const struct run_durability *durability = &result->durability;
    if (durability->time != TIME_NEVER)
        json_object_set_double_member(result->summary, "durable_seconds",
                                      time_to_seconds(durability->time));
    if (durability->error)
        json_object_set_string_member(result->summary, "durable_error", durability->error);
    json_object_set_int_member(result->summary, "unwritten_bytes", durability->backlog.cached);
    json_object_set_int_member(result->summary, "undrained_bytes", durability->backlog.buffered);
    if (is_worth_telling(result))
        tell(result->text, durability);
    return true;
}

OBSERVER(durability, 31, NULL, finish);
