#include "preload/posix/owed.h"

#include "preload/posix/posix.h"

enum { MOST_STREAMS = 64 };

struct owed_call {
    struct posix_call call;
    const void *caller;
    struct opening *released; /* in place of a call */
};

static GQueue *queues; /* by rank */

static GQueue *queue_of(struct rank *rank)
{
    if (!queues)
        queues = g_new0(GQueue, (size_t)ranks_count());
    rank->debt.files = true;
    return &queues[rank->place.rank];
}

static void owe(struct rank *rank, struct owed_call owed)
{
    g_queue_push_tail(queue_of(rank), g_memdup2(&owed, sizeof owed));
}

/* A loop may go through several arrays side by side, and memcpy goes backwards when it likes. */
static struct posix_call *find_neighbour(const struct opening *opening, enum posix_op op,
                                         struct range range)
{
    GList *link = queue_of(opening->rank)->tail;
    for (int i = 0; link && i < MOST_STREAMS; i++, link = link->prev) {
        struct owed_call *owed = link->data;
        struct posix_call *call = &owed->call;
        if (!owed->released && call->op == op && call->file == opening->number &&
            (call->offset + call->bytes == range.begin || call->offset == range.end))
            return call;
    }
    return NULL;
}

void owed_transfer(const struct opening *opening, enum posix_op op, struct range range,
                   const void *caller)
{
    struct posix_call *neighbour = find_neighbour(opening, op, range);
    if (neighbour) {
        neighbour->offset = MIN(neighbour->offset, range.begin);
        neighbour->bytes += range_length(range);
        return;
    }
    owe(opening->rank,
        (struct owed_call){{op, opening->number, .offset = range.begin, range_length(range)},
                           .caller = caller});
}

void owed_release(struct opening *opening)
{
    owe(opening->rank, (struct owed_call){.released = opening});
}

/* Each call settles too, and must not come back here for the next. */
void posix_spend_owed(void)
{
    static GHashTable *spending;
    if (!spending)
        spending = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_add(spending, rank_current))
        return;
    site_id site = engine.site;
    for (struct owed_call *owed; (owed = g_queue_pop_head(queue_of(rank_current))); g_free(owed)) {
        struct visit visit = {.caller = owed->caller, .timed = true};
        if (owed->released)
            opening_release(owed->released, &visit);
        else
            visit_spend(&visit, owed->call);
    }
    rank_current->debt.files = false;
    g_hash_table_remove(spending, rank_current);
    engine_set_site(site);
}
