/* Random nested datatypes from every constructor, against type maps that list each element.
 * With an argument it also checks what MPICH 4.0.2 fails: "external32", element counts, and that
 * true bounds are tight. */
#include "support/draw.h"
#include "support/expect.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 1500, MOST = 20000, COPIES = 2, BLOCKS = 3, DIMENSIONS = 2 };

struct map {
    MPI_Datatype type;
    int count, alignment;
    long lower, upper;
    struct {
        long offset;
        int size;
    } elements[MOST];
};

static int roll(int low, int high)
{
    return low + draw(high - low + 1);
}

static long extent_of(const struct map *map)
{
    return map->upper - map->lower;
}

static void place(struct map *map, const struct map *old, long offset, int copies)
{
    for (int copy = 0; copy < copies; copy++, offset += extent_of(old)) {
        if (map->count == 0 || offset + old->lower < map->lower)
            map->lower = offset + old->lower;
        if (map->count == 0 || offset + old->upper > map->upper)
            map->upper = offset + old->upper;
        EXPECT(map->count + old->count <= MOST);
        for (int i = 0; i < old->count; i++) {
            map->elements[map->count] = old->elements[i];
            map->elements[map->count++].offset += offset;
        }
    }
    if (old->alignment > map->alignment)
        map->alignment = old->alignment;
}

static void free_map(struct map *map)
{
    int unused, combiner;
    MPI_Type_get_envelope(map->type, &unused, &unused, &unused, &combiner);
    if (combiner != MPI_COMBINER_NAMED)
        MPI_Type_free(&map->type);
    free(map);
}

static struct map *random_map(int depth);

static void make_vector(struct map *map, const struct map *old)
{
    int count = roll(1, 3), length = roll(1, 2), stride = roll(-3, 4), kind = roll(0, 2);
    long bytes = stride * (kind == 2 ? 8 : extent_of(old));
    if (kind == 0)
        MPI_Type_contiguous(length, old->type, &map->type);
    else if (kind == 1)
        MPI_Type_vector(count, length, stride, old->type, &map->type);
    else
        MPI_Type_create_hvector(count, length, bytes, old->type, &map->type);
    for (int i = 0; i < (kind == 0 ? 1 : count); i++)
        place(map, old, i * bytes, length);
}

static void make_indexed(struct map *map, const struct map *old)
{
    int count = roll(1, BLOCKS), kind = roll(0, 3), lengths[BLOCKS], indices[BLOCKS];
    MPI_Aint bytes[BLOCKS];
    for (int i = 0; i < count; i++) {
        lengths[i] = i == 0 ? roll(1, 2) : kind < 2 ? roll(0, 2) : lengths[0];
        indices[i] = roll(-2, 6);
        bytes[i] = indices[i] * (kind % 2 ? 8 : extent_of(old));
        place(map, old, bytes[i], lengths[i]);
    }
    if (kind == 0)
        MPI_Type_indexed(count, lengths, indices, old->type, &map->type);
    else if (kind == 1)
        MPI_Type_create_hindexed(count, lengths, bytes, old->type, &map->type);
    else if (kind == 2)
        MPI_Type_create_indexed_block(count, lengths[0], indices, old->type, &map->type);
    else
        MPI_Type_create_hindexed_block(count, lengths[0], bytes, old->type, &map->type);
}

static void make_struct(struct map *map, const struct map *old, int depth)
{
    struct map *other = random_map(roll(0, depth - 1));
    int lengths[] = {roll(1, 2), roll(1, 2)};
    MPI_Aint offsets[] = {8L * roll(-2, 4), 8L * roll(0, 12)};
    MPI_Type_create_struct(2, lengths, offsets, (MPI_Datatype[]){old->type, other->type},
                           &map->type);
    place(map, old, offsets[0], lengths[0]);
    place(map, other, offsets[1], lengths[1]);
    while (old->type != other->type && extent_of(map) % map->alignment)
        map->upper++;
    free_map(other);
}

/* Places the cells of a two-dimensional array whose row and column are both chosen. */
static void place_cells(struct map *map, const struct map *old, const int *sizes, int order,
                        int chosen[DIMENSIONS][8])
{
    for (int cell = 0; cell < sizes[0] * sizes[1]; cell++) {
        int row = order == MPI_ORDER_C ? cell / sizes[1] : cell % sizes[0];
        int column = order == MPI_ORDER_C ? cell % sizes[1] : cell / sizes[0];
        if (chosen[0][row] && chosen[1][column])
            place(map, old, cell * extent_of(old), 1);
    }
    map->lower = 0;
    map->upper = extent_of(old) * sizes[0] * sizes[1];
}

static void make_subarray(struct map *map, const struct map *old)
{
    int sizes[DIMENSIONS], subsizes[DIMENSIONS], starts[DIMENSIONS], chosen[DIMENSIONS][8];
    int order = roll(0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    for (int d = 0; d < DIMENSIONS; d++) {
        subsizes[d] = roll(1, 3);
        starts[d] = roll(0, 1);
        sizes[d] = starts[d] + subsizes[d] + roll(0, 1);
        for (int i = 0; i < sizes[d]; i++)
            chosen[d][i] = i >= starts[d] && i < starts[d] + subsizes[d];
    }
    MPI_Type_create_subarray(DIMENSIONS, sizes, subsizes, starts, order, old->type, &map->type);
    place_cells(map, old, sizes, order, chosen);
}

static void make_darray(struct map *map, const struct map *old)
{
    int sizes[DIMENSIONS], kinds[DIMENSIONS], blocks[DIMENSIONS], grid[DIMENSIONS];
    int chosen[DIMENSIONS][8], rank = 0, order = roll(0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    for (int d = 0; d < DIMENSIONS; d++) {
        kinds[d] = roll(MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_NONE);
        grid[d] = kinds[d] == MPI_DISTRIBUTE_NONE ? 1 : 2;
        sizes[d] = roll(3, 3 * grid[d] + grid[d] / 2);
        int cyclic = kinds[d] == MPI_DISTRIBUTE_CYCLIC, coordinate = roll(0, grid[d] - 1);
        int block = cyclic ? roll(1, 2) : (sizes[d] + grid[d] - 1) / grid[d];
        blocks[d] = cyclic && block > 1 ? block : MPI_DISTRIBUTE_DFLT_DARG;
        rank = rank * grid[d] + coordinate;
        for (int i = 0; i < sizes[d]; i++)
            chosen[d][i] = i / block % grid[d] == coordinate;
    }
    MPI_Type_create_darray(grid[0] * grid[1], rank, DIMENSIONS, sizes, kinds, blocks, grid, order,
                           old->type, &map->type);
    place_cells(map, old, sizes, order, chosen);
}

static void make_resized(struct map *map, const struct map *old)
{
    place(map, old, 0, 1);
    map->lower += 8L * roll(-1, 1);
    map->upper = map->lower + extent_of(old) + 8L * roll(0, 2);
    MPI_Type_create_resized(old->type, map->lower, extent_of(map), &map->type);
}

static struct map *random_map(int depth)
{
    struct map *map = malloc(sizeof *map);
    map->count = map->alignment = 0;
    if (depth == 0) {
        int log = roll(0, 3);
        map->type = (MPI_Datatype[]){MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE}[log];
        map->lower = map->elements[0].offset = 0;
        map->upper = map->alignment = map->elements[map->count++].size = 1 << log;
        return map;
    }
    struct map *old = random_map(depth - 1);
    void (*makers[])(struct map *, const struct map *) = {make_vector, make_indexed, make_subarray,
                                                          make_darray, make_resized};
    int kind = roll(0, 5);
    if (kind == 5)
        make_struct(map, old, depth);
    else
        makers[kind](map, old);
    free_map(old);
    return map;
}

/* All its copies as one map, with the bounds of the data itself. */
static struct map *copies_of(const struct map *map, int copies, int *size)
{
    struct map *all = malloc(sizeof *all);
    all->count = all->alignment = *size = 0;
    place(all, map, 0, copies);
    all->lower = all->upper = all->elements[0].offset;
    for (int i = 0; i < all->count; i++) {
        long begin = all->elements[i].offset, end = begin + all->elements[i].size;
        all->lower = begin < all->lower ? begin : all->lower;
        all->upper = end > all->upper ? end : all->upper;
        *size += all->elements[i].size;
    }
    return all;
}

static void check_bounds(const struct map *map, int everything)
{
    int size, wanted;
    struct map *one = copies_of(map, 1, &wanted);
    MPI_Aint lower, extent;
    MPI_Type_size(map->type, &size);
    EXPECT(size == wanted);
    MPI_Type_get_extent(map->type, &lower, &extent);
    EXPECT(lower == map->lower && extent == extent_of(map));
    MPI_Type_get_true_extent(map->type, &lower, &extent);
    EXPECT(lower <= one->lower && lower + extent >= one->upper);
    EXPECT(!everything || extent == extent_of(one));
    free(one);
}

static void check_data(const struct map *map, int everything)
{
    int size, position = 0, cut = 0, cut_bytes = 0;
    struct map *all = copies_of(map, COPIES, &size);
    size_t span = (size_t)extent_of(all);
    char *memory = malloc(span), *wanted = calloc(span, 1), *got = calloc(span, 1);
    char *packed = malloc((size_t)size), *external = malloc((size_t)size);
    for (size_t i = 0; i < span; i++)
        memory[i] = (char)roll(1, 127);
    MPI_Pack(memory - all->lower, COPIES, map->type, packed, size, &position, MPI_COMM_SELF);
    EXPECT(position == size);
    if (everything)
        MPI_Pack_external("external32", memory - all->lower, COPIES, map->type, external, size,
                          &(MPI_Aint){0});
    position = 0;
    for (int i = 0, last = roll(0, all->count - 1); i < all->count; i++) {
        long offset = all->elements[i].offset - all->lower;
        int length = all->elements[i].size;
        for (int byte = 0; byte < length; byte++) {
            EXPECT(packed[position + byte] == memory[offset + byte]);
            EXPECT(!everything || external[position + length - 1 - byte] == memory[offset + byte]);
        }
        position += length;
        if (i <= last) {
            memcpy(wanted + offset, memory + offset, (size_t)length);
            cut = i + 1;
            cut_bytes = position;
        }
    }
    /* A short message fills the first elements, and nothing else. */
    MPI_Status status;
    MPI_Sendrecv(packed, cut_bytes, MPI_PACKED, 0, 0, got - all->lower, COPIES, map->type, 0, 0,
                 MPI_COMM_SELF, &status);
    EXPECT(memcmp(got, wanted, span) == 0);
    if (everything) {
        MPI_Get_elements(&status, map->type, &position);
        EXPECT(position == cut);
    }
    free(memory), free(wanted), free(got), free(packed), free(external), free(all);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int round = 0; round < ROUNDS; round++) {
        struct map *map = random_map(roll(1, 3));
        MPI_Type_commit(&map->type);
        check_bounds(map, argc > 1);
        check_data(map, argc > 1);
        free_map(map);
    }
    return MPI_Finalize();
}
