#include "mpi/coll/stages.h"

#include "mpi/transport/transport.h"

static int64_t own_block(const struct team_view *team, int peer, bool sent)
{
    const struct seat *seat = CONTAINER_OF(team, struct seat, team);
    return seat->meeting->agenda.own_block(seat->contribution, stage_member(seat, peer), sent);
}

static int distance_to_own_block(const struct team_view *team, int peer, int direction, bool sent)
{
    const struct seat *seat = CONTAINER_OF(team, struct seat, team);
    return seat->meeting->agenda.distance_to_own_block(seat->contribution, peer, direction, sent);
}

static struct coll_team side_of(struct comm_shared *comm, int side)
{
    int split = comm->first_side_size;
    return coll_team_of_range(side ? split : 0, side ? comm->group->size - split : split,
                              coll_nodes_of_side(comm, side));
}

static struct coll_plan *make_plan(struct comm *comm, const struct agenda *agenda, int side)
{
    struct comm_shared *shared = comm->shared;
    const struct coll_cost *cost = &agenda->cost;
    struct coll_plan_request request = {
        .rules = mpi.rules,
        .task = {.pattern = cost->pattern,
                 .root = cost->root,
                 .bytes = cost->bytes,
                 .count = MAX(cost->count, 1),
                 .traits = agenda->traits,
                 .blocks = agenda->blocks,
                 .own_blocks = coll_has_own_blocks(cost->pattern)},
        .may_be_forced = agenda->name != NULL,
        .terms = {.own_block = own_block,
                  .ring_limit = mpi.settings->coll_ring_limit,
                  .eager_limit = MIN(transport_eager_limit(false), transport_eager_limit(true))}};
    struct coll_sides sides;
    if (agenda->inter.is_between_sides) {
        sides = (struct coll_sides){{side_of(shared, 0), side_of(shared, 1)},
                                    side,
                                    agenda->inter.root,
                                    agenda->inter.others_blocks};
        request.sides = &sides;
    } else {
        request.task.team = coll_team_of_range(0, shared->group->size, coll_nodes(shared));
        if (cost->pattern == COLL_ALLTOALLV)
            request.terms.distance_to_own_block = distance_to_own_block;
    }
    return coll_plan_new(&request);
}

static bool enter_from(struct seat *seat, const struct coll_stage *stage)
{
    for (; stage < seat->plan->stages + seat->plan->stage_count; stage++)
        if (coll_stage_view(stage, seat->member, seat->in_place, &seat->team)) {
            seat->stage = stage;
            seat->step = 0;
            return true;
        }
    return false;
}

void stage_begin(struct seat *seat, struct comm *comm, const struct agenda *agenda)
{
    bool is_inter = agenda->inter.is_between_sides, has_root = coll_has_root(agenda->cost.pattern);
    if (agenda->script || (is_inter && has_root && agenda->inter.root == NO_MEMBER))
        return;
    int side = is_inter && seat->member >= comm->shared->first_side_size;
    struct coll_plan **plan = &seat->meeting->plans[has_root ? 0 : side];
    if (!*plan)
        *plan = make_plan(comm, agenda, side);
    seat->plan = *plan;
    seat->in_place = agenda->traits.in_place;
    enter_from(seat, seat->plan->stages);
}

bool stage_next(struct seat *seat)
{
    return enter_from(seat, seat->stage + 1);
}
