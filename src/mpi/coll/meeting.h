/* One collective call on a communicator, shared by its members, who join it as they arrive. */
#pragma once

#include "mpi/coll/plan.h"

struct meeting;
struct seat;

/* Messages that do not follow from a cost alone, as between neighbours. Peers are members.
 * It returns false past its last round. */
typedef bool coll_script(const struct seat *seat, struct coll_round *round);

/* What members must agree on. The first to arrive sets it for all. */
struct agenda {
    const char *name; /* of the call, or NULL for another module's step; compared by address */
    struct coll_cost cost;
    struct coll_traits traits;
    struct uneven *blocks; /* if the members' blocks differ, and all know how */
    coll_script *script;   /* if not NULL, in place of the cost's algorithm */
    /* For a pattern in which each member knows only its own blocks. */
    int64_t (*own_block)(const void *contribution, int member, bool sent);
    int (*distance_to_own_block)(const void *contribution, int member, int direction, bool sent);
    /* They run as each member joins, and when the last one has. */
    void (*one_joined)(struct meeting *meeting, void *contribution);
    void (*all_joined)(struct meeting *meeting);
    coll_work *work; /* for all_joined */
    bool gate;       /* no member is done before all have joined */
    /* Each member's own: listeners come after what speakers did before they joined. */
    bool speaks, listens;
    struct {
        bool is_between_sides; /* a program's call on an intercommunicator */
        int root;              /* a member; NO_MEMBER for the others on the root's side */
        int64_t others_blocks; /* as in struct coll_sides */
    } inter;
};

/* One member's part. It exists from when it joins or is first sent a message. */
struct seat {
    struct meeting *meeting;
    int member;
    bool joined, gated, listens;
    void *contribution;
    struct callback done;

    /* The player's place in the schedule. */
    bool attended; /* its rank stays in MPI until it is done */
    bool in_round; /* it has sent the round's messages, and takes those that come */
    bool in_place;
    uint8_t step;
    int round, next_round;
    int awaited; /* messages of this round, to receive or to see taken */
    sim_time busy_until;
    sim_time put_off; /* work that waits for its rank to come into MPI */
    struct early_messages *early, *last_early;
    const struct coll_plan *plan;
    const struct coll_stage *stage; /* NULL if it has none, or follows a script */
    struct team_view team;
};

struct meeting {
    struct agenda agenda;
    struct comm *comm; /* the first member's, held */
    struct group *group;
    struct coll_plan *plans[2]; /* the sides of an intercommunicator may have one each */
    GHashTable *rings;          /* see ring.h; made at the first relay */
    site_id first_site;
    int joined, first_missing;
    int references; /* members that are not done, and messages under way */
    sim_time last_join;
    struct result {
        char *bytes;
        int64_t size;
    } results[2]; /* of reductions */
    struct givers {
        bool any;
        struct gift {
            int rank;
            int64_t bytes;
        } least, most;
        int64_t total;
    } givers[2]; /* the blocks that each side's members have joined with */
    int64_t
        *given; /* by member, in an all-to-all: the bytes that those who have joined list for it */
    struct gathered *gathered[2]; /* each side's; see gathered.h */
    int scanned;                  /* members whose data is in a scan's running result */
    struct seat *seats[];
};

/* Joins the member's next meeting and starts its messages. `done` runs as a later event. The seat
 * is good until `done` returns. Members that disagree end the run with a message. */
struct seat *meeting_join(struct comm *comm, const struct agenda *agenda, void *contribution,
                          struct callback done);

static inline bool meeting_is_full(const struct meeting *meeting)
{
    return meeting->joined == meeting->group->size;
}

/* As in struct process_wait. */
int meeting_describe(struct meeting *meeting, GString *text);

/* Where the members of one side of an intercommunicator are. */
const struct node_map *coll_nodes_of_side(struct comm_shared *comm, int side);

/* For the player. */
struct seat *meeting_seat(struct meeting *meeting, int member);
void meeting_release(struct meeting *meeting);
void meeting_schedule_ended(struct seat *seat);
