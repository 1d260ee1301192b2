#include "studies/calibrate/usual_knobs.h"

#include "base/message.h"
#include "base/text.h"

enum {
    NEAR_MESSAGE = TRAIT_MESSAGE | TRAIT_WITHIN_NODE,
    FAR_MESSAGE = TRAIT_MESSAGE | TRAIT_BETWEEN_NODES,
    NEAR_RMA = TRAIT_RMA | TRAIT_WITHIN_NODE,
    FAR_RMA = TRAIT_RMA | TRAIT_BETWEEN_NODES,
    BUSY_NODE = TRAIT_TEAM | TRAIT_WITHIN_NODE,
    BULK_WRITE = TRAIT_WRITE | TRAIT_BULK,
    MIXED_WRITE = TRAIT_WRITE | TRAIT_INTERLEAVED,
};

/* What decides whether a setting has any effect. */
struct machine {
    xmlDoc *platform;
    const struct filesystem *filesystem;
    const struct rows *rows;
};

static bool has_regions(const struct machine *machine)
{
    return knob_given(machine->platform, "node.topology");
}

static bool has_caches(const struct machine *machine)
{
    return knob_given(machine->platform, "node.cache_size");
}

static bool is_exercised(const struct rows *rows, unsigned traits);

/* Only beside one-sided copies, which pin nothing, does the kernel's time differ from the copy's.
 */
static bool copies_both_ways(const struct machine *machine)
{
    return is_exercised(machine->rows, NEAR_RMA | TRAIT_LARGE);
}

static bool has_locks(const struct machine *machine)
{
    return machine->filesystem->type->locking != LOCKING_NONE;
}

static bool commits_for_locks(const struct machine *machine)
{
    return machine->filesystem->type->locking == LOCKING_EXTENTS;
}

static bool sends_each_record(const struct machine *machine)
{
    return machine->filesystem->type->one_buffer;
}

/* Not if folders are never locked, or for the whole of every change. */
static bool has_folder_time(const struct machine *machine)
{
    const struct settings *settings = &machine->filesystem->settings;
    return settings->fs_folder_time > 0 &&
           settings->fs_folder_time < MAX(settings->fs_create_time, settings->fs_unlink_time);
}

/* With crowds of one size, more threads and shorter times have the same effect. */
static bool shows_threads(const struct machine *machine)
{
    int fewest = G_MAXINT, most = 0;
    for (unsigned i = 0; i < machine->rows->rows->len; i++) {
        const struct row *row = rows_at(machine->rows, i);
        if (row->fitted && row->traits & TRAITS_METADATA) {
            fewest = MIN(fewest, row->writers);
            most = MAX(most, row->writers);
        }
    }
    return fewest < most && machine->filesystem->type->folders != FOLDERS_UNDER_TOKENS;
}

/* A key that starts with ':' is an attribute of the first cluster, or a speed of the first host. */
static const struct {
    const char *key;
    unsigned traits;                                /* all of which one row must have */
    bool (*applies)(const struct machine *machine); /* NULL if always */
} usual[] = {
    {"rma.progress", TRAIT_BUSY, NULL},
    {"rma.shared_memory", TRAIT_BUSY | TRAIT_WITHIN_NODE, NULL},
    {"rma.atomic_lock", TRAIT_ATOMIC | TRAIT_CONTENDED, NULL},
    {":speed", TRAIT_CORE, NULL},
    {"node.page_time", TRAIT_MEMORY | TRAIT_SMALL_CALLS, NULL},
    {"node.core_stream_bandwidth", TRAIT_MEMORY | TRAIT_BULK, NULL},
    {"node.stream_bandwidth", TRAIT_MEMORY | TRAIT_BULK | TRAIT_CONTENDED, NULL},
    {":bw", TRAIT_BETWEEN_NODES, NULL},
    {":lat", TRAIT_BETWEEN_NODES, NULL},
    {"node.latency", TRAIT_WITHIN_NODE, NULL},
    {"node.cross_region_latency", TRAIT_FAR_CORE, has_regions},
    {"node.cross_socket_latency", TRAIT_FAR_CORE, NULL},
    {"node.copy_bandwidth", TRAIT_WITHIN_NODE, NULL},
    {"node.cache_bandwidth", TRAIT_WITHIN_NODE, has_caches},
    {"node.shared_cache_bandwidth", BUSY_NODE | TRAIT_CONTENDED | TRAIT_MEDIUM, has_caches},
    {"node.memory_bandwidth", BUSY_NODE | TRAIT_LARGE, NULL},
    {"network.send_overhead", FAR_MESSAGE, NULL},
    {"network.receive_overhead", FAR_MESSAGE, NULL},
    {"p2p.fetch_time", FAR_MESSAGE | TRAIT_MEDIUM, NULL},
    {"p2p.buffer_bandwidth", FAR_MESSAGE | TRAIT_MEDIUM, NULL},
    {"p2p.handshake_time", FAR_MESSAGE | TRAIT_LARGE, NULL},
    {"p2p.node_overhead", NEAR_MESSAGE, NULL},
    {"p2p.node_buffer_bandwidth", NEAR_MESSAGE | TRAIT_MEDIUM, NULL},
    {"p2p.node_handshake_time", NEAR_MESSAGE | TRAIT_LARGE, NULL},
    {"p2p.pin_time", NEAR_MESSAGE | TRAIT_LARGE, copies_both_ways},
    {"coll.call_time", TRAIT_COLLECTIVE, NULL},
    {"coll.reduce_bandwidth", TRAIT_REDUCTION, NULL},
    {"rma.overhead", FAR_RMA, NULL},
    {"rma.completion_time", FAR_RMA, NULL},
    {"rma.eager_overhead", FAR_RMA | TRAIT_MEDIUM, NULL},
    {"rma.bounce_bandwidth", FAR_RMA, NULL},
    {"rma.rendezvous_overhead", FAR_RMA, NULL},
    {"rma.node_overhead", NEAR_RMA, NULL},
    {"rma.node_software_overhead", NEAR_RMA, NULL},
    {"rma.node_eager_overhead", NEAR_RMA | TRAIT_MEDIUM, NULL},
    {"rma.node_rendezvous_overhead", NEAR_RMA, NULL},
    {"rma.handler_time", TRAIT_BUSY, NULL},
    {"rma.handler_time", TRAIT_RMA | TRAIT_CONTENDED, NULL},
    {"rma.atomic_time", TRAIT_ATOMIC, NULL},
    {"rma.mutex_wait_time", NEAR_RMA | TRAIT_ATOMIC | TRAIT_CONTENDED, NULL},
    {"rma.accumulate_bandwidth", TRAIT_ACCUMULATE, NULL},
    {"rma.window_overhead", TRAIT_WINDOW, NULL},
    {"rma.segment_overhead", TRAIT_WINDOW, NULL},
    {"fs.target_bandwidth", BULK_WRITE, NULL},
    {"fs.process_bandwidth", BULK_WRITE, NULL},
    {"fs.file_bandwidth", BULK_WRITE | TRAIT_CONTENDED, NULL},
    {"fs.target_read_bandwidth", TRAIT_READ | TRAIT_BULK, NULL},
    {"fs.target_latency", TRAIT_DIRECT, NULL},
    {"fs.target_latency", MIXED_WRITE | TRAIT_SMALL_CALLS, sends_each_record},
    {"fs.request_time", TRAIT_READ | TRAIT_INTERLEAVED | TRAIT_SMALL_CALLS, NULL},
    {"fs.commit_time", TRAIT_WRITE | TRAIT_SYNC_EACH, NULL},
    {"fs.commit_time", TRAIT_CREATE | TRAIT_SYNC_EACH, NULL},
    {"fs.commit_time", MIXED_WRITE, commits_for_locks},
    {"fs.revoke_time", MIXED_WRITE, has_locks},
    {"fs.revoke_time", TRAIT_REOPEN | TRAIT_HANDED_OVER, has_locks},
    {"fs.create_time", TRAIT_WRITE | TRAIT_SMALL_FILES, NULL},
    {"fs.create_time", TRAIT_CREATE, NULL},
    {"fs.stat_time", TRAIT_STAT, NULL},
    {"fs.open_time", TRAIT_REOPEN | TRAIT_SMALL_FILES, NULL},
    {"fs.unlink_time", TRAIT_REMOVE, NULL},
    {"fs.folder_time", TRAIT_CREATE | TRAIT_SHARED, has_folder_time},
    {"fs.folder_time", TRAIT_REMOVE | TRAIT_SHARED, has_folder_time},
    {"fs.metadata_threads", 0, shows_threads},
};

static bool is_exercised(const struct rows *rows, unsigned traits)
{
    for (unsigned i = 0; i < rows->rows->len; i++)
        if (rows_at(rows, i)->fitted && (rows_at(rows, i)->traits & traits) == traits)
            return true;
    return false;
}

static bool is_known(xmlDoc *platform, const char *target, char **sets)
{
    for (; sets && *sets; sets++) {
        g_autofree char *key = NULL, *value = NULL;
        g_autofree char *known = text_split_assignment(*sets, &key, &value, NULL)
                                     ? knob_target(platform, key, NULL)
                                     : NULL;
        if (g_strcmp0(known, target) == 0)
            return true;
    }
    return false;
}

static const char *first_cluster(xmlDoc *platform, bool or_host)
{
    FOR_EACH_ELEMENT(element, platform)
    if (element_is(element, "cluster") || (or_host && element_is(element, "host")))
        return element_get(element, "id");
    return NULL;
}

bool usual_knobs_add(GArray *knobs, xmlDoc *platform, const struct rows *rows, char **sets,
                     GError **error)
{
    struct machine machine = {platform, knobs_filesystem(platform, error), rows};
    if (!machine.filesystem)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        if (!is_exercised(rows, usual[i].traits) ||
            (usual[i].applies && !usual[i].applies(&machine)))
            continue;
        const char *id =
            usual[i].key[0] == ':' ? first_cluster(platform, usual[i].traits == TRAIT_CORE) : "";
        if (!id)
            return error_set(error, "the platform has no <cluster>, so name the links to fit, as "
                                    "in --fit LINK:bandwidth");
        g_autofree char *request = g_strconcat(id, usual[i].key, NULL);
        g_autofree char *target = knob_target(platform, request, error);
        if (!target)
            return false;
        if (!knobs_have(knobs, target) && !is_known(platform, target, sets) &&
            !knobs_add(knobs, platform, request, error))
            return false;
    }
    return true;
}

void usual_knobs_warn_of_library(const GArray *knobs, xmlDoc *platform, const struct rows *rows)
{
    g_autofree char *target = knob_target(platform, "mpi.library", NULL);
    if (is_exercised(rows, TRAIT_COLLECTIVE) && target && !knobs_have(knobs, target) &&
        !knob_given(platform, "mpi.library"))
        message_print("warning: collectives are timed with generic algorithms; name the measured "
                      "library with --set mpi.library=NAME");
}
