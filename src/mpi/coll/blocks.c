#include "mpi/coll/blocks.h"

#include <string.h>

struct block {
    int64_t peer, count;
    int64_t offset;        /* in bytes */
    struct datatype *type; /* held; NULL stands for the one of all blocks */
};

/* Counted, and never changed. */
struct block_list {
    int64_t count;
    struct block at[]; /* by ascending peer */
};

static void release_types(void *pointer)
{
    const struct block_list *list = pointer;
    for (int i = 0; i < list->count && list->at[i].type; i++)
        datatype_release(list->at[i].type);
}

/* Ranks mostly give equal lists one after another, as they must in an allgather, and so share one.
 */
static struct block_list *list_of(const struct block *blocks, int count)
{
    static struct block_list *latest;
    size_t bytes = (size_t)count * sizeof *blocks;
    if (latest && latest->count == count && memcmp(latest->at, blocks, bytes) == 0)
        return g_rc_box_acquire(latest);
    struct block_list *list = g_rc_box_alloc(sizeof *list + bytes);
    list->count = count;
    memcpy(list->at, blocks, bytes);
    if (count > 0 && blocks[0].type)
        return list;
    if (latest)
        g_rc_box_release(latest);
    return latest = g_rc_box_acquire(list);
}

static int resolve(const void *base, int64_t count, MPI_Datatype type, struct buffer *buffer)
{
    if (base == MPI_IN_PLACE && count > 0)
        return mpi_error(MPI_ERR_BUFFER, "was given MPI_IN_PLACE where it is not allowed");
    return buffer_resolve(base, count, type, buffer);
}

int blocks_even(struct blocks *blocks, int peers, const void *base, int64_t count,
                MPI_Datatype type)
{
    MPI_TRY(resolve(base, count, type, &blocks->first));
    datatype_hold(blocks->first.type);
    blocks->form = BLOCKS_EVEN;
    blocks->peers = peers;
    return MPI_SUCCESS;
}

int blocks_one(struct blocks *blocks, const void *base, int64_t count, MPI_Datatype type)
{
    MPI_TRY(blocks_even(blocks, 1, base, count, type));
    blocks->form = BLOCKS_ONE;
    return MPI_SUCCESS;
}

int blocks_listed(struct blocks *blocks, int peers, const void *base, struct numbers counts,
                  struct numbers displacements, MPI_Datatype type, const MPI_Datatype *types)
{
    if (peers > 0 && (!counts.at || !displacements.at))
        return mpi_error(MPI_ERR_ARG, "was given a null array of counts or displacements");
    g_autofree struct block *found = g_new(struct block, (size_t)peers + 1);
    int count = 0, error = MPI_SUCCESS;
    /* The type of an empty block need not be valid. */
    struct buffer one = buffer_of_bytes(NULL, 0);
    struct datatype *of_all = one.type;
    for (int peer = numbers_skip_zeros(counts, 0, peers); peer < peers;
         peer = numbers_skip_zeros(counts, peer + 1, peers)) {
        int64_t offset = numbers_get(displacements, peer);
        error = resolve(types && !base ? (void *)offset : base, numbers_get(counts, peer),
                        types ? types[peer] : type, &one);
        if (error != MPI_SUCCESS)
            break;
        of_all = types ? of_all : one.type;
        found[count++] = types ? (struct block){peer, one.count, offset, datatype_hold(one.type)}
                               : (struct block){peer, one.count, offset * one.type->extent, NULL};
    }
    *blocks = (struct blocks){.form = BLOCKS_LISTED,
                              .peers = peers,
                              .first = {rank_current, (char *)base, 0, datatype_hold(of_all)},
                              .list = list_of(found, count)};
    return error;
}

void blocks_pick(struct blocks *blocks, const struct blocks *from, int peer)
{
    *blocks = (struct blocks){.form = BLOCKS_ONE, .peers = 1, .first = blocks_at(from, peer)};
    datatype_hold(blocks->first.type);
}

struct blocks blocks_share(const struct blocks *blocks)
{
    struct blocks copy = *blocks;
    copy.snapshot = NULL;
    if (copy.list)
        g_rc_box_acquire(copy.list);
    if (copy.form != BLOCKS_NONE)
        datatype_hold(copy.first.type);
    return copy;
}

void blocks_clear(struct blocks *blocks)
{
    if (blocks->list)
        g_rc_box_release_full(blocks->list, release_types);
    if (blocks->form != BLOCKS_NONE)
        datatype_release(blocks->first.type);
    g_free(blocks->snapshot);
    *blocks = (struct blocks){0};
}

/* How many listed blocks are for peers before that one. A full list takes no search. */
static int listed_before(const struct blocks *blocks, int peer)
{
    int count = (int)blocks->list->count;
    int low = MAX(peer - (blocks->peers - count), 0), high = MIN(peer, count);
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (blocks->list->at[middle].peer < peer)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct buffer listed_at(const struct blocks *blocks, int index)
{
    const struct block *block = &blocks->list->at[index];
    return (struct buffer){blocks->first.owner, blocks->first.base + block->offset, block->count,
                           block->type ? block->type : blocks->first.type};
}

struct buffer blocks_at(const struct blocks *blocks, int peer)
{
    struct buffer buffer = blocks->first;
    if (blocks->form == BLOCKS_EVEN)
        buffer.base += peer * buffer.count * buffer.type->extent;
    if (!blocks->list)
        return buffer;
    int index = listed_before(blocks, peer);
    bool is_listed = index < blocks->list->count && blocks->list->at[index].peer == peer;
    return is_listed ? listed_at(blocks, index) : buffer;
}

int64_t blocks_size_at(const struct blocks *blocks, int peer)
{
    if (blocks->form == BLOCKS_NONE)
        return 0;
    struct buffer buffer = blocks_at(blocks, peer);
    return buffer_size(&buffer);
}

static int64_t listed_size(const struct blocks *blocks, int index)
{
    struct buffer buffer = listed_at(blocks, index);
    return buffer_size(&buffer);
}

int64_t blocks_total_size(const struct blocks *blocks)
{
    if (!blocks->list)
        return blocks->peers * blocks_size_at(blocks, 0);
    int64_t total = 0;
    for (int i = 0; i < blocks->list->count; i++)
        total += listed_size(blocks, i);
    return total;
}

int blocks_next(const struct blocks *blocks, int peer)
{
    if (!blocks->list)
        return peer;
    int index = listed_before(blocks, MIN(peer, blocks->peers));
    return index < blocks->list->count ? (int)blocks->list->at[index].peer : INT_MAX;
}

int blocks_distance(const struct blocks *blocks, int peer, int direction)
{
    if (!blocks->list)
        return 0;
    int count = (int)blocks->list->count;
    if (count == 0)
        return blocks->peers;
    int index = direction > 0 ? listed_before(blocks, peer) : listed_before(blocks, peer + 1) - 1;
    int nearest = (int)blocks->list->at[index < 0 ? count - 1 : index < count ? index : 0].peer;
    int steps = direction * (nearest - peer);
    return steps < 0 ? steps + blocks->peers : steps;
}

bool blocks_have_sizes(const struct blocks *blocks, const int64_t *starts)
{
    for (int i = 0; i < blocks->list->count; i++) {
        int64_t peer = blocks->list->at[i].peer;
        if (listed_size(blocks, i) != starts[peer + 1] - starts[peer])
            return false;
    }
    return blocks_total_size(blocks) == starts[blocks->peers];
}

/* Blocks that follow each other in memory are filled as one. */
void blocks_fill(const struct blocks *blocks, const int64_t *starts, const char *packed)
{
    if (!blocks->list) {
        struct buffer all = blocks->first;
        all.count *= blocks->peers;
        buffer_unpack(&all, (struct range){0, buffer_size(&all)}, packed);
        return;
    }
    for (int i = 0; i < blocks->list->count;) {
        const char *from = packed + starts[blocks->list->at[i].peer];
        struct buffer run = listed_at(blocks, i);
        for (i++; i < blocks->list->count; i++) {
            struct buffer next = listed_at(blocks, i);
            if (next.type != run.type || next.base != run.base + run.count * run.type->extent)
                break;
            run.count += next.count;
        }
        buffer_unpack(&run, (struct range){0, buffer_size(&run)}, from);
    }
}

void blocks_snapshot(struct blocks *blocks)
{
    if (blocks->form == BLOCKS_NONE || blocks->snapshot || !mpi.payload)
        return;
    int count = blocks->list ? (int)blocks->list->count : blocks->peers;
    g_autofree struct block *list = blocks->list ? g_new(struct block, (size_t)count + 1) : NULL;
    char *bytes = g_malloc((size_t)blocks_total_size(blocks) + 1);
    int64_t offset = 0;
    for (int i = 0; i < count; i++) {
        struct buffer block = list ? listed_at(blocks, i) : blocks_at(blocks, i);
        int64_t size = buffer_size(&block);
        buffer_pack(&block, (struct range){0, size}, bytes + offset);
        if (list)
            list[i] = (struct block){blocks->list->at[i].peer, size, offset, NULL};
        offset += size;
    }
    struct blocks packed = {.form = blocks->form,
                            .peers = blocks->peers,
                            .first = buffer_of_bytes(bytes, list ? 0 : blocks_size_at(blocks, 0)),
                            .list = list ? list_of(list, count) : NULL,
                            .snapshot = bytes};
    datatype_hold(packed.first.type);
    blocks_clear(blocks);
    *blocks = packed;
}
