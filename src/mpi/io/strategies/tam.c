/* Two-layer aggregation: a few ranks of each node gather its data, and only they take part in the
 * exchange that the library would have made on this file system. */
#include "mpi/io/plan.h"

static bool plan_tam(const struct plan_input *input, struct plan *plan)
{
    if (!input->driver->plan(input, plan))
        return false;
    const struct team *team = input->team;
    plan->proxies = g_new(int, team->size);
    for (int node = 0; node < team->nodes->node_count; node++) {
        const int *members = team->nodes->members + team->nodes->starts[node];
        int count = team->nodes->starts[node + 1] - team->nodes->starts[node];
        int group = (int)divide_up(count, input->local_aggregators);
        for (int i = 0; i < count; i++)
            plan->proxies[members[i]] = members[i - i % group];
    }
    return true;
}

const struct strategy strategy_tam = {.name = "tam", .plan = plan_tam};
