/* The default platform: a fat tree with full bisection bandwidth that grows to fit the run. */
#include "platform/internal.h"

#include <inttypes.h>

enum { CORES = 64, PORTS_DOWN = 32, LEAST_NODES = 1024 };

char *built_in_xml(int ranks, int ranks_per_node, GError **error)
{
    int64_t per_node = ranks_per_node > 0 ? ranks_per_node : CORES;
    int64_t needed = MAX((ranks + per_node - 1) / per_node, LEAST_NODES);
    if (needed > PLATFORM_MOST_HOSTS) {
        error_set(error,
                  "%d ranks would need %" PRId64 " nodes, and a platform has at most %d; "
                  "raise --ranks-per-node",
                  ranks, needed, PLATFORM_MOST_HOSTS);
        return NULL;
    }
    g_autoptr(GString) down = g_string_new(NULL), up = g_string_new(NULL);
    g_autoptr(GString) cables = g_string_new(NULL);
    int levels = 0;
    int64_t nodes = 1;
    for (; nodes < needed; levels++) {
        int64_t children = MIN((needed + nodes - 1) / nodes, PORTS_DOWN);
        const char *comma = levels > 0 ? "," : "";
        g_string_append_printf(down, "%s%" PRId64, comma, children);
        g_string_append_printf(up, "%s%d", comma, levels > 0 ? PORTS_DOWN : 1);
        g_string_append_printf(cables, "%s1", comma);
        nodes *= children;
    }
    return g_strdup_printf(
        "<platform version='4.1'><zone id='world' routing='Full'>"
        "<cluster id='cluster' prefix='node-' suffix='' radical='0-%" PRId64 "' speed='%.0fGf' "
        "core='%d' bw='12.5GBps' lat='0.3us' topology='FAT_TREE' "
        "topo_parameters='%d;%s;%s;%s'/></zone></platform>",
        nodes - 1, PLATFORM_BUILT_IN_SPEED / 1e9, CORES, levels, down->str, up->str, cables->str);
}
