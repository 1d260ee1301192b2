#include "mpi/coll/meeting.h"

#include "base/message.h"
#include "mpi/coll/order.h"
#include "mpi/coll/player.h"
#include "mpi/coll/stages.h"
#include "mpi/core/describe.h"

/* The meetings that some member has yet to join are consecutive, and kept in a ring. */
struct coll_shared {
    struct meeting **open;
    uint32_t capacity, first, end;
    struct node_map *nodes, *nodes_of_sides[2];
};

static struct pool seats = POOL_OF(struct seat);

static void free_shared(struct coll_shared *shared)
{
    if (!shared)
        return;
    node_map_free(shared->nodes);
    node_map_free(shared->nodes_of_sides[0]);
    node_map_free(shared->nodes_of_sides[1]);
    g_free(shared->open);
    g_free(shared);
}

static struct meeting **slot_of(const struct coll_shared *shared, uint32_t number)
{
    return &shared->open[number & (shared->capacity - 1)];
}

static void make_room(struct coll_shared *shared)
{
    if (shared->end - shared->first < shared->capacity)
        return;
    struct coll_shared old = *shared;
    shared->capacity = MAX(2 * old.capacity, 2);
    shared->open = g_new(struct meeting *, shared->capacity);
    for (uint32_t number = old.first; number != old.end; number++)
        *slot_of(shared, number) = *slot_of(&old, number);
    g_free(old.open);
}

static struct node_map *map_of(const struct group *group)
{
    g_autofree int *hosts = g_new(int, group->size);
    for (int member = 0; member < group->size; member++)
        hosts[member] = rank_at(group_at(group, member))->place.host;
    return node_map_new(hosts, group->size);
}

const struct node_map *coll_nodes(struct comm_shared *comm)
{
    if (!comm->coll->nodes)
        comm->coll->nodes = map_of(comm->group);
    return comm->coll->nodes;
}

const struct node_map *coll_nodes_of_side(struct comm_shared *comm, int side)
{
    if (!comm->coll->nodes_of_sides[side])
        comm->coll->nodes_of_sides[side] = map_of(comm->sides[side]);
    return comm->coll->nodes_of_sides[side];
}

static struct meeting *open_meeting(struct comm *comm, const struct agenda *agenda)
{
    struct coll_shared *shared = comm->shared->coll;
    struct group *group = comm->shared->group;
    struct meeting *meeting = g_malloc0(sizeof *meeting + (size_t)group->size * sizeof(void *));
    meeting->agenda = *agenda;
    meeting->comm = comm_hold(comm);
    meeting->group = group;
    meeting->first_site = engine.site;
    meeting->references = group->size;
    make_room(shared);
    return *slot_of(shared, shared->end++) = meeting;
}

void meeting_release(struct meeting *meeting)
{
    if (--meeting->references > 0)
        return;
    coll_order_forget(meeting);
    for (int member = 0; member < meeting->group->size; member++) {
        player_forget(meeting->seats[member]);
        pool_give(&seats, meeting->seats[member]);
    }
    g_free(meeting->results[0].bytes);
    g_free(meeting->results[1].bytes);
    g_free(meeting->given);
    g_clear_pointer(&meeting->rings, g_hash_table_unref);
    coll_plan_free(meeting->plans[0]);
    coll_plan_free(meeting->plans[1]);
    comm_release(meeting->comm);
    g_free(meeting);
}

struct seat *meeting_seat(struct meeting *meeting, int member)
{
    if (!meeting->seats[member]) {
        meeting->seats[member] = pool_take(&seats);
        *meeting->seats[member] = (struct seat){.meeting = meeting, .member = member};
    }
    return meeting->seats[member];
}

static char *describe_agenda(const struct agenda *agenda, bool with_root)
{
    const char *name =
        agenda->name ? agenda->name : "a collective call that sets up or synchronises";
    return with_root ? g_strdup_printf("%s with root %d", name, agenda->cost.root) : g_strdup(name);
}

static void check_agreement(const struct meeting *meeting, const struct comm *comm,
                            const struct agenda *mine)
{
    const struct agenda *first = &meeting->agenda;
    bool same_call = mine->name == first->name && mine->cost.pattern == first->cost.pattern &&
                     mine->work == first->work;
    if (same_call && mine->cost.root == first->cost.root)
        return;
    message_fatal("%s: collective calls on one communicator do not match\n"
                  "  this rank called %s\n  rank %d, at %s, called %s",
                  describe_caller(process_at(group_at(meeting->group, comm->member)), engine.site),
                  describe_agenda(mine, same_call),
                  describe_rank(group_at(meeting->group, meeting->comm->member)),
                  site_describe(meeting->first_site), describe_agenda(first, same_call));
}

/* Some members of an intercommunicator are not told the root, so the first that is sets it. */
static void check_root_between_sides(struct meeting *meeting, const struct comm *comm, int root)
{
    int *agreed = &meeting->agenda.inter.root;
    if (*agreed == NO_MEMBER)
        *agreed = root;
    if (root != NO_MEMBER && root != *agreed)
        message_fatal(
            "%s: collective calls on one intercommunicator do not match\n"
            "  this rank takes rank %d of the job for the root, and another rank %d",
            describe_caller(process_at(group_at(meeting->group, comm->member)), engine.site),
            describe_rank(group_at(meeting->group, root)),
            describe_rank(group_at(meeting->group, *agreed)));
}

static void leave(void *arg)
{
    struct seat *seat = arg;
    if (seat->listens)
        coll_order_listen(seat);
    callback_run(seat->done);
    meeting_release(seat->meeting);
}

static void fetch_leaver(const void *arg)
{
    const struct seat *seat = arg;
    int rank = group_at(seat->meeting->group, seat->member);
    fetch_bytes(seat->done.arg, 2 * (size_t)CACHE_LINE);
    fetch_line(process_at(rank));
    fetch_bytes(rank_at(rank), sizeof(struct rank));
}

static const struct prefetch leaving = {sizeof(struct seat), fetch_leaver, NULL};

void meeting_schedule_ended(struct seat *seat)
{
    seat->gated = seat->meeting->agenda.gate && !meeting_is_full(seat->meeting);
    if (seat->gated)
        return;
    engine_at(MAX(seat->busy_until, engine_now()), player_cause(seat->meeting),
              CALLBACK(leave, seat));
    engine_expect(&leaving);
}

static void close_meeting(struct meeting *meeting)
{
    meeting->comm->shared->coll->first++;
    if (meeting->agenda.all_joined)
        meeting->agenda.all_joined(meeting);
    for (int member = 0; meeting->agenda.gate && member < meeting->group->size; member++)
        if (meeting->seats[member]->gated)
            meeting_schedule_ended(meeting->seats[member]);
}

struct seat *meeting_join(struct comm *comm, const struct agenda *agenda, void *contribution,
                          struct callback done)
{
    if (!comm->shared->coll) {
        comm->shared->coll = g_new0(struct coll_shared, 1);
        comm->shared->free_coll = free_shared;
    }
    struct coll_shared *shared = comm->shared->coll;
    uint32_t number = comm->collectives++;
    struct meeting *meeting =
        number == shared->end ? open_meeting(comm, agenda) : *slot_of(shared, number);
    check_agreement(meeting, comm, agenda);
    check_root_between_sides(meeting, comm, agenda->inter.root);

    struct seat *seat = meeting_seat(meeting, comm->member);
    seat->joined = true;
    seat->contribution = contribution;
    seat->done = done;
    seat->listens = agenda->listens;
    if (agenda->speaks)
        coll_order_speak(seat);
    meeting->last_join = engine_now();
    if (agenda->one_joined)
        agenda->one_joined(meeting, contribution);
    if (++meeting->joined == meeting->group->size)
        close_meeting(meeting);
    stage_begin(seat, comm, agenda);
    player_start(seat);
    return seat;
}

int meeting_describe(struct meeting *meeting, GString *text)
{
    if (!meeting || meeting_is_full(meeting)) {
        g_string_append(text, "a collective's data that no rank sends; do the counts agree?");
        return -1;
    }
    while (meeting->seats[meeting->first_missing] && meeting->seats[meeting->first_missing]->joined)
        meeting->first_missing++;
    int missing = group_at(meeting->group, meeting->first_missing);
    int others = meeting->group->size - meeting->joined - 1;
    g_string_append_printf(text, "rank %d", describe_rank(missing));
    if (others > 0)
        g_string_append_printf(text, " and %d more", others);
    g_string_append(text, " to make this collective call");
    return missing;
}

int coll_describe_wait(const void *subject, GString *text)
{
    const struct comm *comm = subject;
    const struct coll_shared *shared = comm->shared->coll;
    uint32_t number = comm->collectives - 1;
    bool open = shared && number - shared->first < shared->end - shared->first;
    return meeting_describe(open ? *slot_of(shared, number) : NULL, text);
}
