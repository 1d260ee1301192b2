#include "summary/findings/finding.h"

enum { MOST_PRINTED = 2 };

static const double least_share = 0.1;

/* What to try when nothing more definite is found. */
static const struct {
    const char *remedy, *options;
} general_advice[CAUSE_COUNT] = {
    [CAUSE_COMPUTE] =
        {"The program's own work bounds it. Try more ranks, or balance the work if ranks wait.",
         NULL},
    [CAUSE_SOFTWARE] = {"The cost of each call bounds it. Make fewer, larger calls.", NULL},
    [CAUSE_LATENCY] =
        {"Latency bounds it. Synchronise less often, or see what a faster network would give.",
         "--set network.latency_factor=0.5"},
    [CAUSE_BANDWIDTH] =
        {"Bandwidth bounds it. Move less data, or see what faster links would give.",
         "--set network.bandwidth_factor=2"},
    [CAUSE_CONTENTION] =
        {"Transfers queue behind each other. Try fewer ranks on each node, or faster links.",
         "--set network.bandwidth_factor=2"},
    [CAUSE_LOCK_WAIT] =
        {"Ranks queue at a target. Use shared locks, or spread the data over more targets.", NULL},
    [CAUSE_TARGET_PROGRESS] = {"Operations wait for their targets to call MPI.",
                               "--set rma.progress=thread"},
    [CAUSE_EXCHANGE] = {"Moving data to the aggregators bounds it. The command farside tune "
                        "searches for better hints.",
                        NULL},
    [CAUSE_FILE_LOCK] = {"File locks bound it. Give each node whole stripes.",
                         "--hint romio_cb_write=enable"},
    [CAUSE_STORAGE] = {"The file system bounds it. The command farside tune searches for better "
                       "stripes and hints.",
                       NULL},
    [CAUSE_METADATA] =
        {"Opening and creating files bounds it. Use fewer files, or open them on fewer ranks.",
         NULL},
};

JsonObject *findings_section(const struct findings *findings, const char *name)
{
    JsonObject *summary = findings->result->summary;
    return json_object_has_member(summary, name) ? json_object_get_object_member(summary, name)
                                                 : NULL;
}

static JsonObject *advice_as_json(const struct run_description *run, const char *remedy,
                                  const char *options)
{
    JsonObject *advice = json_object_new();
    json_object_set_string_member(advice, "remedy", remedy);
    if (options) {
        g_autofree char *command =
            g_strjoin(" ", run->command_start, options, run->command_end, NULL);
        json_object_set_string_member(advice, "options", options);
        json_object_set_string_member(advice, "command", command);
    }
    return advice;
}

void findings_add(struct findings *findings, struct finding finding, const char *evidence, ...)
{
    sim_time concerned = 0;
    for (unsigned i = 0; i < findings->parts->len; i++) {
        struct path_part part = g_array_index(findings->parts, struct path_part, i);
        if (!(finding.causes & 1U << part.cause))
            continue;
        concerned += part.duration;
        if (finding.site == SITE_UNKNOWN)
            finding.site = part.site;
    }
    if ((double)concerned <= least_share * (double)findings->result->predicted)
        return;
    va_list arguments;
    va_start(arguments, evidence);
    g_autofree char *text = g_strdup_vprintf(evidence, arguments);
    va_end(arguments);
    JsonObject *entry = advice_as_json(findings->run, finding.remedy, finding.options);
    json_object_set_string_member(entry, "id", finding.id);
    json_object_set_string_member(entry, "title", finding.title);
    json_object_set_string_member(entry, "evidence", text);
    json_object_set_string_member(entry, "line", site_describe(finding.site));
    json_object_set_double_member(entry, "concerns_seconds", time_to_seconds(concerned));
    g_ptr_array_add(findings->found, entry);
}

static int weightiest_first(const void *left, const void *right)
{
    double a = json_object_get_double_member(*(JsonObject *const *)left, "concerns_seconds");
    double b = json_object_get_double_member(*(JsonObject *const *)right, "concerns_seconds");
    return (a < b) - (a > b);
}

static void print_finding(GString *text, JsonObject *finding)
{
    g_string_append_printf(text, "  finding: %s",
                           json_object_get_string_member(finding, "evidence"));
    if (json_object_has_member(finding, "options"))
        g_string_append_printf(text, "; try %s", json_object_get_string_member(finding, "options"));
    g_string_append_c(text, '\n');
}

static void choose_next_step(const struct findings *findings)
{
    JsonObject *summary = findings->result->summary;
    const char *bound = json_object_get_string_member_with_default(summary, "bound", "");
    if (findings->found->len > 0) {
        json_object_set_object_member(summary, "next_step",
                                      json_object_ref(findings->found->pdata[0]));
        return;
    }
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (g_str_equal(cause_name(cause), bound))
            json_object_set_object_member(
                summary, "next_step",
                advice_as_json(findings->run, general_advice[cause].remedy,
                               io_findings_offer(findings, general_advice[cause].options)));
}

static bool start(const struct run_description *run, GError **error)
{
    (void)run, (void)error;
    io_findings_start();
    rma_findings_start();
    return true;
}

static bool finish(const struct run_description *run, struct run_result *result, GError **error)
{
    (void)error;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    struct findings findings = {run, result, result->critical_path, found};
    /* A run that did not end well needs its error mended, and not more speed. */
    if (g_str_equal(result->outcome, "ok")) {
        io_findings_find(&findings);
        rma_findings_find(&findings);
        g_ptr_array_sort(found, weightiest_first);
        choose_next_step(&findings);
    }
    JsonArray *list = json_array_new();
    for (unsigned i = 0; i < found->len; i++) {
        if (i < MOST_PRINTED)
            print_finding(result->text, found->pdata[i]);
        json_array_add_object_element(list, found->pdata[i]);
    }
    json_object_set_array_member(result->summary, "findings", list);
    return true;
}

OBSERVER(findings, 46, start, finish);
