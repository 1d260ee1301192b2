#include "mpi/io/team.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

static void take_from_node(struct team *team, int node, int64_t count, int most)
{
    for (int i = team->nodes->starts[node];
         i < team->nodes->starts[node + 1] && count-- > 0 && team->aggregator_count < most; i++)
        team->aggregators[team->aggregator_count++] = team->nodes->members[i];
}

void team_choose_aggregators(struct team *team, const char *list, const char *const *node_names,
                             int most)
{
    most = MIN(most, team->size);
    team->aggregators = g_new(int, most);
    if (g_str_equal(list, "*:*")) {
        for (; team->aggregator_count < most; team->aggregator_count++)
            team->aggregators[team->aggregator_count] = team->aggregator_count;
        return;
    }
    /* A node counts only for the first entry that matches it, so "name:0" leaves it out. */
    g_autofree bool *used = g_new0(bool, team->nodes->node_count);
    g_auto(GStrv) entries = g_strsplit(list, ",", -1);
    for (char **entry = entries; *entry; entry++) {
        int64_t count = 1;
        char *colon = strchr(*entry, ':');
        if (colon) {
            *colon = '\0';
            count = colon[1] == '*' ? INT_MAX : g_ascii_strtoll(colon + 1, NULL, 10);
        }
        const char *name = g_strstrip(*entry);
        for (int node = 0; node < team->nodes->node_count; node++)
            if (!used[node] && (g_str_equal(name, "*") || g_str_equal(name, node_names[node]))) {
                used[node] = true;
                take_from_node(team, node, count, most);
            }
    }
}
