#include "mpi/coll/gathered.h"

/* For longer blocks, finding one costs little beside copying it. */
enum { LONGEST_MEAN_BLOCK = 1024 };

struct gathered {
    bool is_even;
    char *bytes;
    int64_t starts[]; /* of each source's block, and the end of the last */
};

static const struct blocks *gift_of(const struct meeting *meeting, struct members sources, int i)
{
    return &coll_request_of(meeting, sources.first + i)->send;
}

static struct gathered *measure(const struct meeting *meeting, struct members sources)
{
    struct gathered *gathered =
        g_malloc0(sizeof *gathered + ((size_t)sources.count + 1) * sizeof *gathered->starts);
    gathered->is_even = true;
    for (int i = 0; i < sources.count; i++) {
        int64_t size = blocks_size_at(gift_of(meeting, sources, i), 0);
        gathered->starts[i + 1] = gathered->starts[i] + size;
        gathered->is_even &= size == gathered->starts[1];
    }
    return gathered;
}

static void pack(struct gathered *gathered, const struct meeting *meeting, struct members sources)
{
    const int64_t *starts = gathered->starts;
    gathered->bytes = g_malloc((size_t)starts[sources.count]);
    for (int i = 0; i < sources.count; i++)
        if (starts[i + 1] > starts[i])
            buffer_pack(&gift_of(meeting, sources, i)->first,
                        (struct range){0, starts[i + 1] - starts[i]}, gathered->bytes + starts[i]);
}

static bool fits(const struct gathered *gathered, const struct blocks *receive)
{
    return receive->form == BLOCKS_LISTED
               ? blocks_have_sizes(receive, gathered->starts)
               : gathered->is_even && blocks_size_at(receive, 0) == gathered->starts[1];
}

bool gathered_deliver(struct meeting *meeting, const struct coll_request *receiver)
{
    enum coll_pattern pattern = meeting->agenda.cost.pattern;
    if ((pattern != COLL_ALLGATHER && pattern != COLL_ALLGATHERV) || receiver->flow != FLOW_COPY ||
        receiver->receive.form == BLOCKS_NONE || !meeting_is_full(meeting))
        return false;
    struct members sources = receiver->sources;
    struct gathered **gathered = &meeting->gathered[sources.first > 0];
    if (!*gathered)
        *gathered = measure(meeting, sources);
    int64_t total = (*gathered)->starts[sources.count];
    if (total / sources.count > LONGEST_MEAN_BLOCK || !fits(*gathered, &receiver->receive))
        return false;
    if (!mpi.payload || total == 0)
        return true;
    if (!(*gathered)->bytes)
        pack(*gathered, meeting, sources);
    blocks_fill(&receiver->receive, (*gathered)->starts, (*gathered)->bytes);
    return true;
}

void gathered_free(struct gathered *gathered)
{
    if (gathered)
        g_free(gathered->bytes);
    g_free(gathered);
}
