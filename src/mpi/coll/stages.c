#include "mpi/coll/stages.h"

/* The root leads its own node, and the first member leads every other. */
static int leader_of(const struct meeting *meeting, int node)
{
    const struct node_map *map = meeting->nodes;
    int root = meeting->agenda.cost.root;
    return map->node_of[root] == node ? root : map->members[map->starts[node]];
}

/* Returns false if the collective has no such stage. */
static bool cost_within_node(int stage, struct coll_cost *cost)
{
    if (stage == STAGE_INWARD) {
        if (cost->pattern == COLL_ALLREDUCE)
            cost->pattern = COLL_REDUCE;
        return cost->pattern != COLL_BCAST;
    }
    bool spreads = cost->pattern != COLL_REDUCE;
    cost->pattern = COLL_BCAST;
    return spreads;
}

static bool find_team(const struct seat *seat, struct coll_cost *cost, struct team_view *team)
{
    const struct meeting *meeting = seat->meeting;
    const struct node_map *map = meeting->nodes;
    if (!map) {
        *team = (struct team_view){meeting->group->size, seat->member, cost->root, cost->bytes};
        return seat->stage == STAGE_ACROSS;
    }
    int node = map->node_of[seat->member], leader = leader_of(meeting, node);
    if (seat->stage == STAGE_ACROSS) {
        *team = (struct team_view){map->node_count, node, map->node_of[cost->root], cost->bytes};
        return seat->member == leader;
    }
    *team = (struct team_view){map->starts[node + 1] - map->starts[node],
                               map->seat_of[seat->member], map->seat_of[leader], cost->bytes};
    return cost_within_node(seat->stage, cost);
}

void stage_enter(struct seat *seat)
{
    const struct agenda *agenda = &seat->meeting->agenda;
    struct coll_cost cost = agenda->cost;
    bool takes_part = find_team(seat, &cost, &seat->team);
    seat->recipe = takes_part ? coll_choose(&cost, &agenda->traits, seat->team.size) : NULL;
}

int stage_member(const struct seat *seat, int teammate)
{
    const struct node_map *map = seat->meeting->nodes;
    if (!map)
        return teammate;
    if (seat->stage == STAGE_ACROSS)
        return leader_of(seat->meeting, teammate);
    return map->members[map->starts[map->node_of[seat->member]] + teammate];
}
