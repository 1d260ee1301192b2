/* What --check found. Any finding fails the run. */
#include "event/finding.h"
#include "summary/observer.h"

#include <string.h>

static const char *const kind_names[] = {
#define X(name, text) text,
    FINDING_KINDS(X)
#undef X
};

static JsonArray *findings;

static void on_finding(const struct finding_event *event, G_GNUC_UNUSED void *context)
{
    JsonArray *lines = json_array_new();
    for (int i = 0; i < (event->sites[0] == event->sites[1] ? 1 : 2); i++)
        json_array_add_string_element(lines, site_describe(event->sites[i]));
    JsonObject *finding = json_object_new();
    json_object_set_string_member(finding, "kind", kind_names[event->kind]);
    json_object_set_array_member(finding, "lines", lines);
    json_object_set_string_member(finding, "message", event->message);
    json_array_add_object_element(findings, finding);
}

static bool start(const struct run_description *run, G_GNUC_UNUSED GError **error)
{
    if (run->check) {
        findings = json_array_new();
        finding_event_observe(on_finding, NULL);
    }
    return true;
}

static bool finish(const struct run_description *run, struct run_result *result,
                   G_GNUC_UNUSED GError **error)
{
    if (!run->check)
        return true;
    unsigned count = json_array_get_length(findings);
    if (count > 0 && strcmp(result->outcome, "ok") == 0)
        result->outcome = "failed";
    if (count > 0)
        g_string_append_printf(result->text, "  check: %u error%s, shown above\n", count,
                               count == 1 ? "" : "s");
    else
        g_string_append(result->text, "  check: nothing found\n");
    JsonObject *check = json_object_new();
    json_object_set_array_member(check, "errors", findings);
    json_object_set_object_member(result->summary, "check", check);
    return true;
}

OBSERVER(check_summary, 10, start, finish);
