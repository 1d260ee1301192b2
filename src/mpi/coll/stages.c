#include "mpi/coll/stages.h"

/* A node's first member leads it. With only one node there is nothing to lead, and the root stands
 * in. */
static int leader_of(const struct meeting *meeting, int node)
{
    const struct node_map *map = meeting->nodes;
    return map->node_count == 1 ? meeting->agenda.cost.root : map->members[map->starts[node]];
}

/* A root that is no leader gives its leader what it broadcasts, and gets from it what was reduced.
 */
static bool hands_over(const struct seat *seat)
{
    const struct meeting *meeting = seat->meeting;
    const struct coll_cost *cost = &meeting->agenda.cost;
    if (!meeting->nodes || !((cost->pattern == COLL_BCAST && seat->stage == STAGE_INWARD) ||
                             (cost->pattern == COLL_REDUCE && seat->stage == STAGE_OUTWARD)))
        return false;
    int leader = leader_of(meeting, meeting->nodes->node_of[cost->root]);
    return leader != cost->root && (seat->member == leader || seat->member == cost->root);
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
        *team = (struct team_view){meeting->group->size, seat->member, cost->root, cost->bytes,
                                   meeting->agenda.blocks};
        return seat->stage == STAGE_ACROSS;
    }
    int node = map->node_of[seat->member], leader = leader_of(meeting, node);
    if (seat->stage == STAGE_ACROSS) {
        *team =
            (struct team_view){map->node_count, node, map->node_of[cost->root], cost->bytes, NULL};
        return seat->member == leader;
    }
    *team = (struct team_view){map->starts[node + 1] - map->starts[node],
                               map->seat_of[seat->member], map->seat_of[leader], cost->bytes, NULL};
    return cost_within_node(seat->stage, cost);
}

void stage_enter(struct seat *seat)
{
    const struct agenda *agenda = &seat->meeting->agenda;
    struct coll_cost cost = agenda->cost;
    bool takes_part = find_team(seat, &cost, &seat->team);
    seat->recipe = takes_part ? coll_choose(&cost, &agenda->traits, seat->team.size) : NULL;
    if (hands_over(seat)) {
        seat->team.root = seat->meeting->nodes->seat_of[cost.root];
        seat->recipe = coll_hand_over(seat->stage == STAGE_INWARD);
    }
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
