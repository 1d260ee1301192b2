/* Collectives. A record has only a rank's totals, sent and received, which Score-P counts with the
 * rank's own block unless that is MPI_IN_PLACE. Each rank gets the sizes of its own record, so the
 * replay refuses those that do not fit together. */
#include "replay/import/otf2/translate.h"

#include <mpi.h>
#include <string.h>

/* Above the numbers of the archive's communicators. */
#define SCRATCH_COMM (INT64_C(1) << 33)

struct totals {
    int64_t sent, received;
};

/* One rank's part in one collective. */
struct part {
    enum call_id call;
    int64_t rank, size;
    bool is_root;
    struct totals own;
    const struct totals *all; /* by rank, if the blocks have several sizes */
    struct totals sum;        /* of all */
};

/* What the call is given: a size for each side, or a list of them. */
struct sizes {
    int64_t sent, received;
    int64_t *sent_list, *received_list;
};

/* The block that `bytes` holds once for each rank, or for each but one. */
static int64_t block_in(int64_t bytes, int64_t size)
{
    return bytes % size == 0 ? bytes / size : bytes % (size - 1) == 0 ? bytes / (size - 1) : bytes;
}

/* `one` is the side with a single block, and `many` the root's other side. */
static void size_rooted(const struct part *part, int64_t *one, int64_t *many)
{
    if (!part->is_root)
        *many = *one;
    else if (*one == 0)
        *one = *many /= MAX(part->size - 1, 1);
    else if (*many != *one)
        *many /= part->size;
}

/* A scan counts a block for each rank above and below, and two for itself unless it is in place. */
static int64_t scan_block(const struct part *part)
{
    int64_t blocks = part->own.sent + part->own.received, whole = blocks / (part->size + 1);
    bool counts_itself = part->call == CALL_Scan &&
                         part->own.received == whole * (part->rank + 1) &&
                         part->own.sent == whole * (part->size - part->rank);
    return counts_itself ? whole : blocks / MAX(part->size - 1, 1);
}

static struct sizes even_sizes(const struct part *part)
{
    struct sizes sizes = {.sent = part->own.sent, .received = part->own.received};
    if (part->call == CALL_Gather || part->call == CALL_Reduce)
        size_rooted(part, &sizes.sent, &sizes.received);
    else if (part->call == CALL_Scatter)
        size_rooted(part, &sizes.received, &sizes.sent);
    else if (part->call == CALL_Bcast)
        sizes.sent = part->is_root && sizes.received == 0 ? sizes.sent : sizes.received;
    else if (part->call == CALL_Scan || part->call == CALL_Exscan)
        sizes.sent = scan_block(part);
    else
        sizes = (struct sizes){.sent = block_in(sizes.sent, part->size),
                               .received = block_in(sizes.received, part->size)};
    return sizes;
}

/* Each rank's block, of which its total on that side holds `copies`. */
static int64_t *list_blocks(const struct part *part, bool sent, int64_t copies)
{
    int64_t *blocks = g_new(int64_t, (size_t)part->size);
    for (int64_t rank = 0; rank < part->size; rank++)
        blocks[rank] = (sent ? part->all[rank].sent : part->all[rank].received) / copies;
    return blocks;
}

/* How many copies of its own block a rank counts, from their sum and one rank's whole buffer. */
static int64_t copies_in(const struct part *part, int64_t sum, int64_t whole)
{
    if (sum == whole)
        return 1;
    return sum / part->size == whole ? part->size : MAX(part->size - 1, 1);
}

/* What `sender` gives the ranks that receive the first `reach` bytes of all. Senders round at
 * different points, so that their odd bytes go to different ranks. */
static int64_t share_within(const struct part *part, int64_t sender, int64_t reach)
{
    __extension__ typedef __int128 wide;
    wide total = MAX(part->sum.received, 1);
    return (int64_t)(((wide)part->all[sender].sent * reach + total * sender / part->size) / total);
}

/* Each rank's data is divided among the others as their totals are. */
static struct sizes spread_sizes(const struct part *part)
{
    struct sizes sizes = {.sent_list = g_new(int64_t, (size_t)part->size),
                          .received_list = g_new(int64_t, (size_t)part->size)};
    int64_t reach = 0, own_start = 0;
    for (int64_t to = 0; to < part->size; reach += part->all[to++].received) {
        sizes.sent_list[to] = share_within(part, part->rank, reach + part->all[to].received) -
                              share_within(part, part->rank, reach);
        own_start = to == part->rank ? reach : own_start;
    }
    for (int64_t from = 0; from < part->size; from++)
        sizes.received_list[from] = share_within(part, from, own_start + part->own.received) -
                                    share_within(part, from, own_start);
    return sizes;
}

static struct sizes uneven_sizes(struct translation *t, const struct part *part)
{
    struct sizes sizes = {.sent = part->own.sent, .received = part->own.received};
    if (part->call == CALL_Gatherv) {
        sizes.received_list = part->is_root ? list_blocks(part, true, 1) : NULL;
    } else if (part->call == CALL_Scatterv) {
        sizes.sent_list = part->is_root ? list_blocks(part, false, 1) : NULL;
    } else if (part->call == CALL_Allgatherv) {
        sizes.received_list =
            list_blocks(part, true, copies_in(part, part->sum.sent, part->all[0].received));
        sizes.sent = sizes.received_list[part->rank];
    } else if (part->call == CALL_Reduce_scatter) {
        sizes.received_list =
            list_blocks(part, false, copies_in(part, part->sum.received, part->all[0].sent));
    } else {
        import_assume(t->import, "OTF2 has only each rank's totals for MPI_Alltoallv and "
                                 "MPI_Alltoallw: its data is divided as the receivers' totals are");
        sizes = spread_sizes(part);
    }
    return sizes;
}

/* The survey notes the rank's totals among those of the others. */
static void gather_totals(struct translation *t, uint32_t comm, struct part *part)
{
    uint64_t nth = (uint64_t)++ * translation_entry(&t->state, KEY_COLLECTIVES, comm, 0);
    int64_t *place = translation_entry(&t->facts, KEY_TOTALS, comm, nth);
    if (!*place) {
        g_ptr_array_add(t->totals, g_new0(struct totals, (size_t)part->size));
        *place = t->totals->len;
    }
    struct totals *all = t->totals->pdata[*place - 1];
    all[part->rank] = part->own;
    part->all = all;
    for (int64_t rank = 0; !t->surveying && rank < part->size; rank++)
        if (__builtin_add_overflow(part->sum.sent, all[rank].sent, &part->sum.sent) ||
            __builtin_add_overflow(part->sum.received, all[rank].received, &part->sum.received)) {
            error_set(t->error, "its size is out of range");
            return;
        }
    if (part->sum.sent > part->sum.received)
        error_set(t->error,
                  "the ranks of %s send %" G_GINT64_FORMAT " bytes, and expect %" G_GINT64_FORMAT,
                  call_rows[part->call].name, part->sum.sent, part->sum.received);
}

/* A reduction's algorithm depends on its number of elements, which are taken to be of 8 bytes if
 * they can be. Blocks may all start at 0, since no data moves. */
static void add_call(struct translation *t, int call, const struct part *part, struct sizes sizes,
                     const struct import_field given[3])
{
    bool reduces = call_has((enum call_id)call, CALL_KIND_OP);
    int64_t unit = reduces && !sizes.received_list && sizes.sent % 8 == 0 ? 8 : 1;
    int64_t sent_length = sizes.sent_list ? part->size : 0;
    int64_t received_length = sizes.received_list ? part->size : 0;
    int64_t longest = MAX(sent_length, received_length);
    g_autofree int64_t *zeros = g_new0(int64_t, (size_t)longest);
    const struct import_field fields[] = {
        NUMBER(count, sizes.sent / unit),
        NUMBER(sendcount, sizes.sent),
        NUMBER(recvcount, reduces ? sizes.sent / unit : sizes.received),
        PREDEFINED(datatype, unit == 1 ? MPI_BYTE : MPI_INT64_T),
        LIST(sendcounts, sizes.sent_list, sent_length),
        LIST(recvcounts, sizes.received_list, received_length),
        LIST(displs, zeros, longest),
        LIST(sdispls, zeros, longest),
        LIST(rdispls, zeros, longest),
        given[0],
        given[1],
        given[2]};
    import_add_some(t->import, call, fields, G_N_ELEMENTS(fields));
}

/* The new communicator exists from the start, so a duplicate that is thrown away stands in for the
 * time that it takes the ranks to meet and make it. */
static void add_creation(struct translation *t, const struct otf2_event *event, uint64_t id)
{
    const struct otf2_definition *parent = otf2_find(&t->archive, OTF2_COMMS, event->object);
    if (!parent || parent->inter || g_str_has_prefix(t->region, "MPI_Init")) {
        t->recorded = false;
        return;
    }
    int64_t comm = translation_comm(t, event->object, &(int64_t){0});
    import_assume(t->import, "making a communicator takes the time of MPI_Comm_dup");
    translation_settle(t);
    if (event->kind == OTF2_ICOLLECTIVE) {
        IMPORT(t->import, CALL_Comm_idup, NUMBER(comm, comm), NUMBER(newcomm, SCRATCH_COMM),
               NUMBER(request, translation_request(t, KEY_REQUEST, id)));
        return;
    }
    IMPORT(t->import, CALL_Comm_dup, NUMBER(comm, comm), NUMBER(newcomm, SCRATCH_COMM));
    IMPORT(t->import, CALL_Comm_free, NUMBER(comm, SCRATCH_COMM));
}

static void add_collective(struct translation *t, const struct otf2_event *event, uint64_t id)
{
    const struct otf2_collective *collective = &otf2_collectives[event->detail];
    struct part part = {collective->call == CALL_Alltoallw ? CALL_Alltoallv : collective->call,
                        .own = {(int64_t)event->bytes, (int64_t)event->received}};
    int64_t comm = translation_comm(t, event->object, &part.size);
    part.rank = translation_rank_in(t, event->object);
    part.is_root = event->peer == part.rank;
    if (collective->uneven && !*t->error)
        gather_totals(t, event->object, &part);
    if (*t->error || t->surveying)
        return;
    struct sizes sizes = collective->uneven ? uneven_sizes(t, &part) : even_sizes(&part);
    bool blocking = event->kind == OTF2_COLLECTIVE;
    const struct import_field given[] = {
        NUMBER(root, event->peer), NUMBER(comm, comm),
        NUMBER(request, blocking ? 0 : translation_request(t, KEY_REQUEST, id))};
    translation_settle(t);
    add_call(t, blocking ? (int)part.call : (int)call_nonblocking_twin(part.call), &part, sizes,
             given);
    g_free(sizes.sent_list);
    g_free(sizes.received_list);
}

/* Freeing a communicator waits for no other rank. */
void translate_collective(struct translation *t, const struct otf2_event *event, uint64_t id)
{
    if (MAX(event->bytes, event->received) > OTF2_LARGEST_SIZE)
        error_set(t->error, "its size is out of range");
    else if (event->detail < OTF2_MPI_COLLECTIVES)
        add_collective(t, event, id);
    else if (event->detail == OTF2_COLLECTIVE_OP_CREATE_HANDLE)
        add_creation(t, event, id);
    else if (event->detail != OTF2_COLLECTIVE_OP_DESTROY_HANDLE)
        import_omit(t->import,
                    "collectives of OTF2's kind %u, which MPI does not have, are left out",
                    event->detail);
}
