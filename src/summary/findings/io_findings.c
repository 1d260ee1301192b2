/* Findings about files. */
#include "base/shell.h"
#include "event/io.h"
#include "event/storage.h"
#include "summary/findings/finding.h"

#include <inttypes.h>

enum { SMALL_BYTES = 64 << 10, MANY_CALLS = 64, SEVERAL = 8, WORTH_A_TARGET = 1 << 20 };

#define COLLECTIVE_BUFFERING "--hint romio_cb_write=enable --hint romio_cb_read=enable"

static struct {
    GHashTable *stripe_sizes, *components; /* by path; the texts live for ever */
    int64_t accesses, small, writes, straddling, revocations;
    int64_t write_windows, read_first, sieved;
    int nodes, allowed_aggregators; /* of the latest file opened */
    bool not_gathered;              /* a collective call was carried out by each rank on its own */
    struct {
        int aggregators, useful;
        bool by_stripes; /* the hints allow enough, but their number must divide the stripes */
        site_id site;
    } starved; /* the plan that falls furthest short of the aggregators that it could use */
} seen;

static void on_layout(const struct file_layout_event *event, void *context)
{
    (void)context;
    if (event->stripe_size > 0)
        g_hash_table_insert(seen.stripe_sizes, (void *)event->path, (void *)event->stripe_size);
    if (event->components)
        g_hash_table_insert(seen.components, (void *)event->path, (void *)event->components);
    else
        g_hash_table_remove(seen.components, event->path);
}

static int64_t stripe_size_at(const char *path, int64_t offset)
{
    const struct layout_component *components =
        g_hash_table_size(seen.components) > 0 ? g_hash_table_lookup(seen.components, path) : NULL;
    return components ? component_at(components, offset)->stripe_size
                      : (int64_t)g_hash_table_lookup(seen.stripe_sizes, path);
}

static void on_access(const struct access_event *event, void *context)
{
    (void)context;
    seen.accesses++;
    seen.small += event->bytes < SMALL_BYTES;
    if (!event->write)
        return;
    int64_t stripe = stripe_size_at(event->path, event->offset);
    seen.writes++;
    seen.straddling +=
        stripe > 0 && event->offset % stripe > 0 && event->offset % stripe + event->bytes > stripe;
}

static void on_revoke(const struct lock_revoke_event *event, void *context)
{
    (void)event, (void)context;
    seen.revocations++;
}

static void on_open(const struct io_open_event *event, void *context)
{
    (void)context;
    seen.nodes = event->nodes;
    seen.allowed_aggregators = event->aggregators;
}

static void on_request(const struct io_request_event *event, void *context)
{
    (void)context;
    seen.not_gathered |= event->collective && event->plan == 0;
}

static void on_window(const struct io_window_event *event, void *context)
{
    (void)context;
    seen.write_windows += event->write;
    seen.read_first += event->read_first;
    seen.sieved += event->read_first && event->plan == 0;
}

static void on_plan(const struct io_plan_event *event, void *context)
{
    (void)context;
    int useful = event->stripe_size > 0 ? MIN(seen.nodes, event->stripe_count) : seen.nodes;
    int64_t bytes = 0;
    for (int i = 0; i < event->aggregator_count; i++)
        bytes += event->aggregators[i].bytes;
    if (2 * event->aggregator_count <= useful && bytes / useful >= WORTH_A_TARGET &&
        useful - event->aggregator_count > seen.starved.useful - seen.starved.aggregators) {
        seen.starved.aggregators = event->aggregator_count;
        seen.starved.useful = useful;
        seen.starved.by_stripes = event->cycle && seen.allowed_aggregators >= useful;
        seen.starved.site = event->site;
    }
}

void io_findings_start(void)
{
    seen.stripe_sizes = g_hash_table_new(g_str_hash, g_str_equal);
    seen.components = g_hash_table_new(g_str_hash, g_str_equal);
    file_layout_event_observe(on_layout, NULL);
    access_event_observe(on_access, NULL);
    lock_revoke_event_observe(on_revoke, NULL);
    io_open_event_observe(on_open, NULL);
    io_request_event_observe(on_request, NULL);
    io_window_event_observe(on_window, NULL);
    io_plan_event_observe(on_plan, NULL);
}

/* Whether fs.stripe_count would change any file. */
static bool has_layout_of_settings(JsonObject *system)
{
    JsonArray *layouts = json_object_get_array_member(system, "layouts");
    for (unsigned i = 0; i < json_array_get_length(layouts); i++) {
        JsonObject *layout = json_array_get_object_element(layouts, i);
        if (g_str_equal(json_object_get_string_member(layout, "from"), "settings"))
            return true;
    }
    return false;
}

static bool is_obeyed(const struct findings *findings, const char *assignment)
{
    JsonObject *io = findings_section(findings, "io");
    JsonArray *keys = io ? json_object_get_array_member(io, "obeyed_hints") : NULL;
    g_autofree char *key = g_strndup(assignment, strcspn(assignment, "="));
    for (unsigned i = 0; keys && i < json_array_get_length(keys); i++)
        if (g_str_equal(json_array_get_string_element(keys, i), key))
            return true;
    return false;
}

const char *io_findings_offer(const struct findings *findings, const char *options)
{
    static const char option[] = "--hint ";
    for (const char *at = options; at && (at = strstr(at, option)); at++)
        if (!is_obeyed(findings, at + strlen(option)))
            return NULL;
    return options;
}

static void find_idle_targets(struct findings *findings, JsonObject *system)
{
    int64_t targets = json_object_get_int_member(system, "targets");
    int64_t used = json_object_get_int_member(system, "targets_involved");
    int64_t bytes = json_object_get_int_member(system, "bytes_read") +
                    json_object_get_int_member(system, "bytes_written") +
                    json_object_get_int_member(system, "unwritten_bytes");
    const char *type = json_object_get_string_member(system, "type");
    bool can_stripe = g_str_equal(type, "lustre") || g_str_equal(type, "beegfs");
    if (!can_stripe || used == 0 || 2 * used > targets || bytes < 2 * used * WORTH_A_TARGET)
        return;
    const char *zone = json_object_get_string_member_with_default(system, "zone", "");
    g_autofree char *setting =
        g_strdup_printf("%s%sfs.stripe_count=%" PRId64, zone, *zone ? ":" : "", targets);
    g_autofree char *options =
        has_layout_of_settings(system) ? shell_join((char *[]){"--set", setting, NULL}) : NULL;
    findings_add(
        findings,
        (struct finding){
            "idle_targets", "Idle storage targets", CAUSES_OF_IO,
            "Stripe the file over more targets, with lfs setstripe or the striping_factor hint.",
            options, SITE_UNKNOWN},
        "%" PRId64 " of %" PRId64 " storage targets did all the work", used, targets);
}

static void find_metadata_queue(struct findings *findings, JsonObject *system)
{
    int64_t creates = json_object_get_int_member(system, "metadata_creates");
    if (creates >= MANY_CALLS)
        findings_add(findings,
                     (struct finding){
                         "many_files", "Files queue at the metadata server", CAUSE_BIT(METADATA),
                         "Write one shared file, or one for each node.", NULL, SITE_UNKNOWN},
                     "%" PRId64 " files and folders were created", creates);
}

static void find_contended_folder(struct findings *findings, JsonObject *system)
{
    if (!json_object_has_member(system, "contended_folder"))
        return;
    JsonObject *folder = json_object_get_object_member(system, "contended_folder");
    int64_t waits = json_object_get_int_member(folder, "waits");
    if (waits >= MANY_CALLS)
        findings_add(findings,
                     (struct finding){"contended_folder", "Ranks queue for one folder",
                                      CAUSE_BIT(METADATA),
                                      "Give each rank a folder of its own, or make fewer files.",
                                      NULL, SITE_UNKNOWN},
                     "%" PRId64 " calls spent most of their time waiting for the folder \"%s\"",
                     waits, json_object_get_string_member(folder, "path"));
}

static void find_bad_requests(struct findings *findings)
{
    const char *gather =
        io_findings_offer(findings, seen.not_gathered ? COLLECTIVE_BUFFERING : NULL);
    const char *unsieved =
        io_findings_offer(findings, seen.sieved ? "--hint romio_ds_write=disable" : NULL);
    if (seen.revocations >= MAX(MANY_CALLS / 2, seen.writes / 10))
        findings_add(
            findings,
            (struct finding){
                "lock_ping_pong", "Nodes take file locks from each other", CAUSE_BIT(FILE_LOCK),
                "Let one node write each storage target's stripes, as collective writes do.",
                gather, SITE_UNKNOWN},
            "locks were revoked %" PRId64 " times in %" PRId64 " writes", seen.revocations,
            seen.writes);
    if (seen.small >= MANY_CALLS && 2 * seen.small > seen.accesses)
        findings_add(
            findings,
            (struct finding){
                "small_requests", "Small requests", CAUSES_OF_IO,
                "Buffer the data, or describe it with a view and make one collective call.", gather,
                SITE_UNKNOWN},
            "%" PRId64 " of %" PRId64 " file system calls moved less than 64 KiB", seen.small,
            seen.accesses);
    if (seen.straddling >= SEVERAL && 2 * seen.straddling > seen.writes)
        findings_add(
            findings,
            (struct finding){
                "misaligned_requests", "Misaligned requests", CAUSES_OF_IO,
                "Start each block at a multiple of the stripe size, or let aggregators write.",
                gather, SITE_UNKNOWN},
            "%" PRId64 " of %" PRId64 " writes start inside one stripe and end in another",
            seen.straddling, seen.writes);
    if (seen.read_first > 0 && 4 * seen.read_first >= seen.write_windows)
        findings_add(findings,
                     (struct finding){"read_modify_write", "Writes read the file first",
                                      CAUSES_OF_IO,
                                      "Leave no holes in what the ranks write together, and write "
                                      "it in one collective call.",
                                      gather ? gather : unsieved, SITE_UNKNOWN},
                     "%" PRId64 " of %" PRId64 " writes were a read-modify-write", seen.read_first,
                     seen.write_windows);
}

static void find_few_aggregators(struct findings *findings)
{
    g_autofree char *options = g_strdup_printf("--hint cb_nodes=%d", seen.starved.useful);
    struct finding finding = {"few_aggregators", "Too few aggregators",
                              CAUSES_OF_IO,      "Raise the cb_nodes hint.",
                              options,           seen.starved.site};
    if (seen.starved.useful == 0 || !io_findings_offer(findings, options))
        return;
    if (seen.starved.by_stripes) {
        finding.remedy = "Choose a stripe count that is a multiple of the number of nodes.";
        finding.options = NULL;
    }
    findings_add(
        findings, finding, "a collective call had %d aggregator%s, where %d could work at once",
        seen.starved.aggregators, seen.starved.aggregators == 1 ? "" : "s", seen.starved.useful);
}

void io_findings_find(struct findings *findings)
{
    JsonObject *summary = findings->result->summary;
    JsonArray *systems = json_object_has_member(summary, "file_systems")
                             ? json_object_get_array_member(summary, "file_systems")
                             : NULL;
    for (unsigned i = 0; systems && i < json_array_get_length(systems); i++) {
        find_idle_targets(findings, json_array_get_object_element(systems, i));
        find_contended_folder(findings, json_array_get_object_element(systems, i));
        find_metadata_queue(findings, json_array_get_object_element(systems, i));
    }
    find_few_aggregators(findings);
    find_bad_requests(findings);
}
