#include "overlay/supervisor/state.h"

#include "overlay/overlay.h"
#include "overlay/request.h"
#include "overlay/stamps.h"
#include "overlay/supervisor/family.h"
#include "overlay/tree/deliver.h"
#include "overlay/tree/legacy.h"
#include "overlay/tree/scratch.h"

#include <errno.h>

/* The nodes of one simulation. A script may run several side by side. */
struct split {
    GPtrArray *nodes;       /* their layers */
    GHashTable *by_name;    /* the same */
    GHashTable *viewpoints; /* by the address of their mounts */
};

static struct {
    pid_t maker;
    struct overlay_options options;
    char *origin; /* the maker's working folder */
    struct layer *base;
    const struct viewpoint *shared, *outside;
    GPtrArray *kept; /* paths */
    bool ended, keeps_scratch;
    GError *failure;
    GHashTable *splits; /* by the id of the simulation's process */
} view;

void state_init(pid_t maker)
{
    view.maker = maker;
    view.shared = view.outside = viewpoint_new(NULL);
    view.kept = g_ptr_array_new();
    view.splits = g_hash_table_new(NULL, NULL);
}

const struct viewpoint *state_viewpoint(void)
{
    return view.shared;
}

static struct split *split_of(pid_t simulation)
{
    return g_hash_table_lookup(view.splits, GINT_TO_POINTER(simulation));
}

const struct viewpoint *state_find_node(pid_t simulation, uint64_t address)
{
    return g_hash_table_lookup(split_of(simulation)->viewpoints, GSIZE_TO_POINTER(address));
}

static struct layer *layer_of_node(struct split *split, const char *name, int first_rank)
{
    struct layer *layer = g_hash_table_lookup(split->by_name, name);
    if (!layer) {
        g_ptr_array_add(split->nodes, layer = layer_new(legacy_layer(view.base, name), name));
        g_hash_table_insert(split->by_name, (char *)layer->node, layer);
    }
    layer->first_rank = MIN(layer->first_rank, first_rank);
    return layer;
}

const struct viewpoint *state_add_node(pid_t simulation, uint64_t address,
                                       const struct overlay_mounts *mounts)
{
    struct split *split = split_of(simulation);
    struct viewpoint *viewpoint = viewpoint_new(view.base);
    for (const char *folder = mounts->pairs, *node; folder < mounts->pairs + mounts->size;
         folder = strchr(node, '\0') + 1) {
        node = strchr(folder, '\0') + 1;
        viewpoint_mount(viewpoint, folder,
                        *node ? layer_of_node(split, node, mounts->first_rank) : view.base);
    }
    g_hash_table_insert(split->viewpoints, GSIZE_TO_POINTER(address), viewpoint);
    return viewpoint;
}

bool state_is_unlisted(const char *folder, const char *name)
{
    g_autofree char *host = g_build_filename(folder, name, NULL);
    return scratch_is(host) || g_strcmp0(host, view.options.unlisted) == 0;
}

int state_note_failure(int error, const char *path)
{
    if (error && !view.failure && (overlay_is_lack_of_room(error) || !scratch_folder()))
        error_set(&view.failure, "the host cannot hold the run's own %s in %s: %s", path,
                  view.options.scratch, g_strerror(error));
    return error;
}

static const char *read_option(struct trap *trap, const char *address)
{
    return address ? tracee_read_path(trap->tracee, (uintptr_t)address) : NULL;
}

static long start(struct trap *trap, uint64_t address)
{
    struct overlay_options given;
    if (view.options.kind || !tracee_read(trap->tracee, address, &given, sizeof given))
        return -EINVAL;
    view.options = (struct overlay_options){
        given.kind, read_option(trap, given.scratch), read_option(trap, given.unlisted),
        read_option(trap, given.stamps), read_option(trap, given.changes)};
    g_autofree char *folder = g_strdup_printf("/proc/%d/cwd", view.maker);
    view.origin = g_file_read_link(folder, NULL);
    scratch_init(view.options.scratch);
    if (view.options.stamps)
        stamps_begin(view.options.unlisted);
    view.base = given.kind == OVERLAY_NODES ? NULL : layer_new(NULL, NULL);
    view.shared = trap->tracee->process->viewpoint = viewpoint_new(view.base);
    return 0;
}

static int compare_nodes(const void *one, const void *other)
{
    return (*(struct layer *const *)one)->first_rank - (*(struct layer *const *)other)->first_rank;
}

/* The ranks' children that are still running see the joined files from now on. */
static void leave_nodes(pid_t simulation)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, tracee_processes());
    for (struct tracee_process *process; g_hash_table_iter_next(&each, NULL, (void **)&process);) {
        if (process->simulation != simulation)
            continue;
        process->simulation = 0;
        process->node_address = 0;
        if (process->viewpoint != view.outside)
            process->viewpoint = view.shared;
    }
}

static void drop_scratch_of(const GPtrArray *nodes)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < nodes->len; i++)
        for (const struct layer *layer = nodes->pdata[i]; layer != view.base; layer = layer->below)
            g_hash_table_add(owners, GINT_TO_POINTER(layer->number));
    scratch_drop(owners);
}

static bool join_nodes(pid_t simulation, GString *remarks, GError **error)
{
    g_autofree struct split *split = split_of(simulation);
    if (!split)
        return true;
    g_hash_table_remove(view.splits, GINT_TO_POINTER(simulation));
    leave_nodes(simulation);
    g_ptr_array_sort(split->nodes, compare_nodes);
    bool joined = deliver_nodes(split->nodes, view.base, simulation != view.maker, remarks, error);
    view.keeps_scratch |= !joined && !view.base;
    if (!view.keeps_scratch)
        drop_scratch_of(split->nodes);
    g_ptr_array_unref(split->nodes);
    g_hash_table_unref(split->by_name);
    g_hash_table_unref(split->viewpoints);
    return joined;
}

static bool join_all_nodes(GString *remarks, GError **error)
{
    g_autoptr(GList) simulations = g_hash_table_get_keys(view.splits);
    bool well = true;
    for (const GList *each = simulations; each; each = each->next)
        well &= join_nodes(GPOINTER_TO_INT(each->data), remarks, well ? error : NULL);
    return well;
}

static bool deliver_kept(GError **error)
{
    bool well = true;
    for (unsigned i = 0; well && view.base && i < view.kept->len; i++)
        well = deliver_file(view.base, view.kept->pdata[i], error);
    if (well && view.options.changes)
        well = deliver_all(view.base, view.origin, view.options.changes, error);
    view.keeps_scratch |= !well;
    return well;
}

/* Other processes keep the view, and its scratch folder, for as long as they last. */
static bool end(struct tracee_process *maker, GString *remarks, GError **error)
{
    view.ended = true;
    maker->viewpoint = view.outside;
    bool well = (!view.options.stamps || stamps_save(view.options.stamps, error)) &&
                join_all_nodes(remarks, error) && deliver_kept(error);
    if (g_hash_table_size(tracee_processes()) == 1 || !view.base)
        state_clear();
    return well;
}

static long serve_with_reply(struct trap *trap, enum overlay_request request)
{
    g_autoptr(GString) remarks = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    struct tracee_process *process = trap->tracee->process;
    if (request == OVERLAY_JOIN)
        join_nodes(process->id, remarks, &error);
    if (request == OVERLAY_LEAVE && process->id == view.maker && !view.ended)
        end(process, remarks, &error);
    if (!error && (request == OVERLAY_JOIN || process->id == view.maker))
        error = g_steal_pointer(&view.failure);
    const char *reply = error ? error->message : remarks->str;
    tracee_write(trap->tracee, trap_argument(trap, 3), reply,
                 MIN(strlen(reply), OVERLAY_REPLY_SIZE - 1));
    return error ? -EIO : 0;
}

static long keep(struct trap *trap, uint64_t address)
{
    if (view.options.kind == OVERLAY_POINT && trap->tracee->process->id != view.maker)
        return -EPERM;
    char *path = tracee_read_path(trap->tracee, address);
    if (path)
        g_ptr_array_add(view.kept, path);
    return path ? 0 : -errno;
}

static long split(struct tracee_process *process, uint64_t address)
{
    if (process->simulation)
        return -EBUSY;
    legacy_review(view.base);
    struct split made = {g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal),
                         g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(view.splits, GINT_TO_POINTER(process->id), g_memdup2(&made, sizeof made));
    process->simulation = process->id;
    process->node_address = address;
    return 0;
}

static long note_loss(struct tracee *tracee, uint64_t address)
{
    struct overlay_loss loss;
    if (!tracee_read(tracee, address, &loss, sizeof loss))
        return -EFAULT;
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", tracee->id, loss.fd);
    g_autofree char *host = g_file_read_link(link, NULL);
    if (!host)
        return -EBADF;
    loss.offset = MIN(loss.offset, scratch_first_loss(host));
    scratch_set_first_loss(host, loss.offset);
    return tracee_write(tracee, address, &loss, sizeof loss) ? 0 : -EFAULT;
}

long state_serve(struct trap *trap)
{
    enum overlay_request request = (enum overlay_request)trap_argument(trap, 1);
    switch (request) {
    case OVERLAY_ASK_KIND:
        return view.options.kind;
    case OVERLAY_START:
        return start(trap, trap_argument(trap, 2));
    case OVERLAY_KEEP:
        return keep(trap, trap_argument(trap, 2));
    case OVERLAY_SPLIT:
        return split(trap->tracee->process, trap_argument(trap, 2));
    case OVERLAY_WATCH:
        return -family_watch(trap->tracee->process, (int)trap_argument(trap, 2));
    case OVERLAY_LOSS:
        return note_loss(trap->tracee, trap_argument(trap, 2));
    case OVERLAY_JOIN:
    case OVERLAY_LEAVE:
        return serve_with_reply(trap, request);
    default:
        return -EINVAL;
    }
}

void state_process_ends(struct tracee_process *process)
{
    g_autoptr(GString) unheard = g_string_new(NULL);
    join_nodes(process->id, unheard, NULL);
    if (process->id == view.maker && !view.ended)
        end(process, unheard, NULL);
}

void state_clear(void)
{
    if (!view.keeps_scratch)
        scratch_remove();
}
