#include "mpi/io/team.h"

void team_init(struct team *team, const int *hosts, int size)
{
    *team = (struct team){
        .size = size, .by_node = g_new(int, size), .node_starts = g_new0(int, size + 2)};
    g_autofree int *node_of = g_new(int, size);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (int member = 0; member < size; member++) {
        void *host = GINT_TO_POINTER(hosts[member]);
        if (!g_hash_table_contains(numbers, host))
            g_hash_table_insert(numbers, host, GINT_TO_POINTER(team->node_count++));
        node_of[member] = GPOINTER_TO_INT(g_hash_table_lookup(numbers, host));
        team->node_starts[node_of[member] + 2]++;
    }
    for (int node = 0; node < team->node_count; node++)
        team->node_starts[node + 2] += team->node_starts[node + 1];
    for (int member = 0; member < size; member++)
        team->by_node[team->node_starts[node_of[member] + 1]++] = member;
}

void team_clear(struct team *team)
{
    g_free(team->by_node);
    g_free(team->node_starts);
    g_free(team->aggregators);
}

static void take_from_node(struct team *team, int node, int64_t count, int most)
{
    for (int i = team->node_starts[node];
         i < team->node_starts[node + 1] && count-- > 0 && team->aggregator_count < most; i++)
        team->aggregators[team->aggregator_count++] = team->by_node[i];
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
    g_autofree bool *used = g_new0(bool, team->node_count);
    g_auto(GStrv) entries = g_strsplit(list, ",", -1);
    for (char **entry = entries; *entry; entry++) {
        int64_t count = 1;
        char *colon = strchr(*entry, ':');
        if (colon) {
            *colon = '\0';
            count = colon[1] == '*' ? INT_MAX : g_ascii_strtoll(colon + 1, NULL, 10);
        }
        const char *name = g_strstrip(*entry);
        for (int node = 0; node < team->node_count; node++)
            if (!used[node] && (g_str_equal(name, "*") || g_str_equal(name, node_names[node]))) {
                used[node] = true;
                take_from_node(team, node, count, most);
            }
    }
}
