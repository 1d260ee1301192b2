#include "mpi/coll/blocks.h"

int blocks_even(struct blocks *blocks, int peers, const void *base, int64_t count,
                MPI_Datatype type)
{
    if (base == MPI_IN_PLACE && count > 0)
        return mpi_error(MPI_ERR_BUFFER, "was given MPI_IN_PLACE where it is not allowed");
    MPI_TRY(buffer_resolve(base, count, type, &blocks->first));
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
    *blocks = (struct blocks){.form = BLOCKS_LISTED,
                              .first = {rank_current, (char *)base, 0, NULL},
                              .list = g_new(struct block, (size_t)peers)};
    for (int peer = 0; peer < peers; peer++) {
        int64_t count = numbers_get(counts, peer), offset = numbers_get(displacements, peer);
        /* The type of an empty block need not be valid. */
        MPI_Datatype handle = count == 0 ? MPI_BYTE : types ? types[peer] : type;
        struct blocks one = {0};
        MPI_TRY(blocks_one(&one, types && !base ? (void *)offset : base, count, handle));
        blocks->list[blocks->peers++] =
            (struct block){types ? offset : offset * one.first.type->extent, count, one.first.type};
    }
    return MPI_SUCCESS;
}

void blocks_pick(struct blocks *blocks, const struct blocks *from, int peer)
{
    *blocks = (struct blocks){.form = BLOCKS_ONE, .peers = 1, .first = blocks_at(from, peer)};
    datatype_hold(blocks->first.type);
}

void blocks_clear(struct blocks *blocks)
{
    for (int peer = 0; blocks->list && peer < blocks->peers; peer++)
        datatype_release(blocks->list[peer].type);
    if (blocks->form == BLOCKS_ONE || blocks->form == BLOCKS_EVEN)
        datatype_release(blocks->first.type);
    g_free(blocks->list);
    g_free(blocks->snapshot);
    *blocks = (struct blocks){0};
}

struct buffer blocks_at(const struct blocks *blocks, int peer)
{
    struct buffer buffer = blocks->first;
    if (blocks->form == BLOCKS_EVEN) {
        buffer.base += peer * buffer.count * buffer.type->extent;
    } else if (blocks->form == BLOCKS_LISTED) {
        const struct block *block = &blocks->list[peer];
        buffer =
            (struct buffer){buffer.owner, buffer.base + block->offset, block->count, block->type};
    }
    return buffer;
}

int64_t blocks_size_at(const struct blocks *blocks, int peer)
{
    if (blocks->form == BLOCKS_NONE)
        return 0;
    struct buffer buffer = blocks_at(blocks, peer);
    return buffer_size(&buffer);
}

int64_t blocks_total_size(const struct blocks *blocks)
{
    if (blocks->form != BLOCKS_LISTED)
        return blocks->peers * blocks_size_at(blocks, 0);
    int64_t total = 0;
    for (int peer = 0; peer < blocks->peers; peer++)
        total += blocks_size_at(blocks, peer);
    return total;
}

void blocks_snapshot(struct blocks *blocks)
{
    if (blocks->form == BLOCKS_NONE || blocks->snapshot || !mpi.payload)
        return;
    char *bytes = blocks->snapshot = g_malloc((size_t)blocks_total_size(blocks) + 1);
    struct buffer packed = buffer_of_bytes(bytes, blocks->list ? 0 : blocks_size_at(blocks, 0));
    int64_t offset = 0;
    for (int peer = 0; peer < blocks->peers; peer++) {
        struct buffer block = blocks_at(blocks, peer);
        int64_t size = buffer_size(&block);
        buffer_pack(&block, (struct range){0, size}, bytes + offset);
        if (blocks->list) {
            blocks->list[peer] = (struct block){offset, size, datatype_hold(packed.type)};
            datatype_release(block.type);
        }
        offset += size;
    }
    if (!blocks->list) {
        datatype_hold(packed.type);
        datatype_release(blocks->first.type);
    }
    blocks->first = packed;
}
