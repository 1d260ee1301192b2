/* For each collective read or write, which aggregator has which part of the file. */
#include "base/range.h"
#include "event/io.h"
#include "summary/layouts.h"
#include "summary/report/views.h"

#include <inttypes.h>

enum { MOST_CALLS = 400, MOST_AGGREGATORS = 64, MOST_DOMAINS = 256 };

static JsonArray *calls;
static int64_t call_count;

/* Each aggregator is its rank, the start and end of its span, and its bytes. Each domain is its
 * aggregator's place in that list, its start and its end. */
static void add_owners(JsonObject *call, const struct io_plan_event *plan)
{
    int stride = (plan->aggregator_count + MOST_AGGREGATORS - 1) / MOST_AGGREGATORS;
    g_autoptr(GString) aggregators = g_string_new(NULL), domains = g_string_new(NULL);
    struct range span = {0, 0};
    for (int i = 0; i < plan->aggregator_count; i++) {
        const struct io_aggregator_load *load = &plan->aggregators[i];
        span = range_hull(span, load->span);
        if (i % stride == 0)
            g_string_append_printf(aggregators, " %d %" PRId64 " %" PRId64 " %" PRId64, load->rank,
                                   load->span.begin, load->span.end, load->bytes);
    }
    for (int i = 0, kept = 0; i < plan->domain_count && kept < MOST_DOMAINS; i++) {
        struct io_domain domain = plan->domains[i];
        if (domain.aggregator % stride != 0)
            continue;
        g_string_append_printf(domains, " %d %" PRId64 " %" PRId64, domain.aggregator / stride,
                               domain.range.begin, domain.range.end);
        kept++;
    }
    json_object_set_int_member(call, "stride", stride);
    json_object_set_int_member(call, "begin", span.begin);
    json_object_set_int_member(call, "end", span.end);
    json_object_set_string_member(call, "aggregators", aggregators->str);
    json_object_set_string_member(call, "domains", domains->str);
}

static void on_plan(const struct io_plan_event *plan, void *context)
{
    (void)context;
    if (plan->aggregator_count == 0 || ++call_count > MOST_CALLS)
        return;
    JsonObject *call = json_object_new();
    json_object_set_string_member(call, "path", plan->path);
    json_object_set_string_member(call, "line", site_describe(plan->site));
    json_object_set_string_member(call, "strategy", plan->strategy);
    json_object_set_boolean_member(call, "write", plan->write);
    json_object_set_double_member(call, "seconds", time_to_seconds(plan->time));
    json_object_set_int_member(call, "aggregator_count", plan->aggregator_count);
    json_object_set_int_member(call, "cycle", plan->cycle);
    json_object_set_int_member(call, "stripe_size", plan->stripe_size);
    json_object_set_int_member(call, "stripe_count", plan->stripe_count);
    layout_put_components(call, plan->components);
    add_owners(call, plan);
    json_array_add_object_element(calls, call);
}

void file_maps_start(void)
{
    calls = json_array_new();
    io_plan_event_observe(on_plan, NULL);
}

JsonObject *file_maps_as_json(void)
{
    JsonObject *view = json_object_new();
    json_object_set_int_member(view, "count", call_count);
    json_object_set_array_member(view, "calls", calls);
    return view;
}
