#include "preload/process/isolation.h"

#include "base/common.h"
#include "base/message.h"
#include "overlay/host_file.h"
#include "overlay/overlay.h"
#include "platform/overrides.h"
#include "preload/loader/private.h"
#include "preload/process/diversion.h"
#include "preload/process/needs.h"
#include "rank/footprint.h"
#include "rank/rank.h"

#include <sys/resource.h>

enum {
    MOST_PROCESSES = 8192,
    /* From here on, a switch between fibers takes longer than one between processes. */
    LARGE_GLOBALS = 128 << 10,
    DESCRIPTORS_FOR_A_RANK = 4,
};

static bool has_other_programs;
static GError *obstacle; /* to making the memory common */

/* Half of what the host allows is left to the ranks' children and to other jobs. */
static int most_processes(void)
{
    struct rlimit own = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NPROC, &own);
    g_autofree char *ids = NULL;
    if (g_file_get_contents("/proc/sys/kernel/pid_max", &ids, NULL, NULL))
        own.rlim_cur = MIN(own.rlim_cur, g_ascii_strtoull(ids, NULL, 10));
    return (int)MIN(own.rlim_cur / 2, MOST_PROCESSES);
}

static bool is_demanded(const struct settings *settings)
{
    return settings->rank_isolation == ISOLATION_PROCESS || has_other_programs ||
           *settings->rank_debug;
}

static bool lacks_descriptors(int ranks)
{
    return needs_of_program()->keeps_descriptors &&
           ranks > host_descriptor_limit() / DESCRIPTORS_FOR_A_RANK;
}

static bool would_serve_better(int ranks)
{
    const struct needs *needs = needs_of_program();
    return needs->own_state || lacks_descriptors(ranks) ||
           (needs->globals >= LARGE_GLOBALS && ranks > 1);
}

/* Why `auto` cannot take processes, or NULL. */
static char *find_hindrance(const struct settings *settings, int ranks)
{
    if (!settings->rank_privatize)
        return g_strdup("rank.privatize is off");
    if (needs_of_program()->one_process)
        return g_strdup_printf("the program uses %s", needs_of_program()->one_process);
    if (footprint_finds_debugger())
        return g_strdup("a debugger follows only the first");
    if (obstacle)
        return g_strdup(obstacle->message);
    if (overlay_kind() != OVERLAY_NONE && ranks > host_descriptor_limit() / DESCRIPTORS_FOR_A_RANK)
        return g_strdup("the view of the files would run out of descriptors; see ulimit -Hn");
    if (ranks > most_processes())
        return g_strdup_printf("there are more than %d", most_processes());
    return NULL;
}

static bool are_wanted(const struct settings *settings, int ranks)
{
    if (is_demanded(settings))
        return true;
    if (settings->rank_isolation != ISOLATION_AUTO || !would_serve_better(ranks))
        return false;
    g_autofree char *hindrance = find_hindrance(settings, ranks);
    return !hindrance;
}

/* Without -n, a hostfile may have any number of ranks. */
bool isolation_foresee(const struct sim_options *options, int other_ranks, GError **error)
{
    struct settings settings;
    settings_init(&settings);
    g_strfreev(overrides_from_user(options->sets, &settings, NULL));
    has_other_programs = other_ranks > 0;
    int ranks = options->ranks > 0 || !options->hostfile ? options->ranks : most_processes();
    if (!are_wanted(&settings, ranks) || diversion_begin(&obstacle) || !is_demanded(&settings))
        return true;
    return error_set(error, "ranks cannot be processes: %s", obstacle->message);
}

static bool check_demand(const struct settings *settings, GError **error)
{
    if (settings->rank_isolation == ISOLATION_FIBER)
        return error_set(error, "%s needs ranks that are processes, but rank.isolation is fiber",
                         has_other_programs ? "a job of several programs" : "rank.debug");
    if (!common_is_open())
        return error_set(error, "rank.isolation and rank.debug are needed before the platform is "
                                "read; give them with --set");
    if (!settings->rank_privatize)
        return error_set(error, "ranks that are processes always have their own globals; leave out "
                                "rank.privatize=off");
    return true;
}

static void warn_of_sharing(const struct settings *settings)
{
    const char *state = needs_of_program()->own_state;
    g_autofree char *hindrance = state ? find_hindrance(settings, ranks_count()) : NULL;
    if (hindrance && settings->rank_privatize && ranks_count() > 1)
        message_warn_once("the ranks cannot be processes: %s\n  so they share what this program "
                          "uses: %s\n  --set rank.isolation=fiber accepts that",
                          hindrance, state);
}

bool isolation_choose(GError **error)
{
    const struct settings *settings = ranks_settings();
    if (is_demanded(settings) && !check_demand(settings, error))
        return false;
    ranks_are_processes = common_is_open() && are_wanted(settings, ranks_count());
    if (ranks_are_processes)
        return true;
    if (private_allocator() == object_at(0))
        return error_set(error, "the program has an allocator built in, so its ranks must be "
                                "processes; link the allocator dynamically to run them as fibers");
    if (settings->rank_isolation == ISOLATION_AUTO)
        warn_of_sharing(settings);
    return true;
}
