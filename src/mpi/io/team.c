#include "mpi/io/team.h"

#include <glib.h>
#include <stdbool.h>

static void take_from_node(struct team *team, int node, int64_t count)
{
    for (int i = team->nodes->starts[node]; i < team->nodes->starts[node + 1] && count-- > 0; i++)
        team->aggregators[team->aggregator_count++] = team->nodes->members[i];
}

void team_choose_aggregators(struct team *team, const char *list, const char *const *node_names)
{
    team->aggregators = g_new(int, team->size);
    if (g_str_equal(list, "*:*")) {
        for (; team->aggregator_count < team->size; team->aggregator_count++)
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
                take_from_node(team, node, count);
            }
    }
}

void team_spread_aggregators(struct team *team, int64_t most)
{
    const struct node_map *nodes = team->nodes;
    g_autofree bool *allowed = g_new0(bool, team->size);
    for (int i = 0; i < team->aggregator_count; i++)
        allowed[team->aggregators[i]] = true;
    int wanted = (int)MIN(most, team->aggregator_count), dealt = 0, first_turn = 0;
    g_autofree int *next = g_memdup2(nodes->starts, (size_t)nodes->node_count * sizeof *next);
    while (dealt < wanted) {
        for (int node = 0; node < nodes->node_count; node++) {
            while (next[node] < nodes->starts[node + 1] && !allowed[nodes->members[next[node]]])
                next[node]++;
            if (next[node] < nodes->starts[node + 1])
                team->aggregators[dealt++] = nodes->members[next[node]++];
        }
        first_turn = first_turn ? first_turn : dealt;
    }
    for (int i = 0; wanted < first_turn && i < wanted; i++)
        team->aggregators[i] = team->aggregators[(int64_t)i * first_turn / wanted];
    team->aggregator_count = wanted;
}
