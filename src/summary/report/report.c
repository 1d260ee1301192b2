/* --report: the summary and the views of one run, as a page. */
#include "summary/json_text.h"
#include "summary/report/page.h"
#include "summary/report/views.h"

static bool start(const struct run_description *run, GError **error)
{
    (void)error;
    if (run->report_path) {
        timeline_view_start(run);
        traffic_start(run);
        usage_start(run);
        file_maps_start();
    }
    return true;
}

static bool finish(const struct run_description *run, struct run_result *result, GError **error)
{
    if (!run->report_path)
        return true;
    g_autoptr(JsonObject) data = json_object_new();
    json_object_set_string_member(result->summary, "outcome", result->outcome);
    json_object_set_object_member(data, "summary", json_object_ref(result->summary));
    json_object_set_string_member(data, "command_start", run->command_start);
    json_object_set_string_member(data, "command_end", run->command_end);
    json_object_set_object_member(data, "timeline", timeline_view_as_json());
    json_object_set_object_member(data, "traffic", traffic_as_json());
    json_object_set_object_member(data, "usage", usage_as_json(result->predicted));
    json_object_set_object_member(data, "file_maps", file_maps_as_json());
    g_autofree char *text = json_text_of(data);
    return page_write(run->report_path, text, error);
}

OBSERVER(report, 95, start, finish);
