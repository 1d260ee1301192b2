#include "sim/files.h"

#include "base/message.h"
#include "base/path.h"
#include "event/storage.h"
#include "models/storage/storage.h"
#include "overlay/discard/discard.h"
#include "overlay/overlay.h"
#include "rank/files.h"
#include "sim/overwrite.h"

#include <signal.h>
#include <unistd.h>

static const struct run_description *this_run;
static const struct overlay_mounts **mounts; /* by host, while the nodes are apart */
static int *first_ranks;                     /* by host */
static const char *output_in_use;

static bool enter(enum overlay_kind kind, const char *scratch, GError **error)
{
    g_autofree char *absolute = path_anchor(scratch, NULL);
    return overlay_enter(&(struct overlay_options){kind, .scratch = absolute}, error);
}

bool sim_files_discard(GError **error)
{
    enum overlay_kind present = overlay_kind();
    return present == OVERLAY_DISCARD || present == OVERLAY_POINT ||
           enter(OVERLAY_DISCARD, g_get_tmp_dir(), error) ||
           error_prefix(error, "io.data=discard: ");
}

static const struct overlay_mounts *describe_mounts(int host)
{
    g_autoptr(GArray) folders = storage_folders(host);
    g_autoptr(GString) pairs = g_string_new(NULL);
    for (unsigned i = 0; i < folders->len; i++) {
        struct storage_folder folder = g_array_index(folders, struct storage_folder, i);
        const char *node =
            folder.owner < 0 ? "" : platform_host(this_run->platform, folder.owner)->name;
        g_string_append_printf(pairs, "%s%c%s%c", folder.path, '\0', node, '\0');
    }
    struct overlay_mounts *made = g_malloc(sizeof *made + pairs->len);
    made->size = pairs->len;
    made->first_rank = first_ranks[host];
    memcpy(made->pairs, pairs->str, pairs->len);
    return made;
}

void sim_files_move_to(int host)
{
    if (G_LIKELY(!mounts))
        return;
    if (!mounts[host])
        mounts[host] = describe_mounts(host);
    overlay_node = mounts[host];
}

static bool spans_nodes(const struct run_description *run)
{
    for (int rank = 1; rank < run->ranks; rank++)
        if (run->places[rank].host != run->places[0].host)
            return true;
    return false;
}

/* A run that leaves the nodes' disks alone needs no view, and so can be debugged. */
static void refuse_local_write(const struct access_event *event, void *why)
{
    if (event->write && storage_owner(this_run->places[event->rank].host, event->path) >= 0)
        message_fatal("%s is on a disk of its node's own, but Farside %s", event->path,
                      (char *)why);
}

enum local_files sim_files_locality(const struct run_description *run)
{
    if (!storage_has_local_files() || !spans_nodes(run))
        return LOCAL_NOWHERE;
    return storage_owner(run->places[0].host, ".") >= 0 ? LOCAL_HERE : LOCAL_ELSEWHERE;
}

/* What ends up in the working folder is made there, so that it need not be copied. */
bool sim_files_enter_nodes(enum local_files where, GError **error)
{
    bool here = where == LOCAL_HERE && access(".", W_OK) == 0;
    return overlay_kind() != OVERLAY_NONE ||
           enter(OVERLAY_NODES, here ? "." : g_get_tmp_dir(), error);
}

static bool keep_nodes_apart(const struct run_description *run, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    if (!sim_files_enter_nodes(sim_files_locality(run), &refusal)) {
        access_event_observe(refuse_local_write, g_strdup(refusal->message));
        return true;
    }
    size_t hosts = (size_t)platform_host_count(run->platform);
    mounts = g_new0(const struct overlay_mounts *, hosts);
    first_ranks = g_new0(int, hosts);
    for (int rank = run->ranks; rank-- > 0;)
        first_ranks[run->places[rank].host] = rank;
    return overlay_split_nodes(error);
}

static void guard_outputs(const char *resolved, const struct stat *status)
{
    if ((output_in_use = overwrite_output_at(resolved, status)))
        message_fatal(
            "cannot write %s, as the program uses that file; give the output another name",
            output_in_use);
}

const char *sim_files_output_in_use(void)
{
    return output_in_use;
}

static void carry_on(int signal_number)
{
    (void)signal_number;
}

bool sim_files_begin(const struct run_description *run, GError **error)
{
    this_run = run;
    files_on_use(guard_outputs);
    /* The write then fails, and its file can be named. Children do not inherit a handler. */
    if (signal(SIGXFSZ, carry_on) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
    if (storage_discards_data() && !sim_files_discard(error))
        return false;
    discard_init(run->settings->io_keep);
    const char *outputs[] = {run->trace_path, run->report_path, run->summary_path,
                             run->accesses_path};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        if (outputs[i])
            overlay_keep(outputs[i]);
    return sim_files_locality(run) == LOCAL_NOWHERE || keep_nodes_apart(run, error);
}
