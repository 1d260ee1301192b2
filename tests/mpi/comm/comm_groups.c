/* Random group operations, held against plain lists. Every rank makes the same ones. */
#include "support/draw.h"
#include "support/expect.h"

#include <stdlib.h>

enum { MOST_RANKS = 64, KEPT = 12, STEPS = 1500 };

struct list {
    int size, at[MOST_RANKS];
    MPI_Group group;
};

static int position(const struct list *list, int member)
{
    for (int i = 0; i < list->size; i++)
        if (list->at[i] == member)
            return i;
    return MPI_UNDEFINED;
}

static void append_those(struct list *to, const struct list *of, const struct list *other, int in)
{
    for (int i = 0; i < of->size; i++)
        if ((position(other, of->at[i]) != MPI_UNDEFINED) == in)
            to->at[to->size++] = of->at[i];
}

static struct list combine(const struct list *a, const struct list *b, int how)
{
    struct list result = {0};
    append_those(&result, a, how == 0 ? a : b, how < 2);
    if (how == 0)
        append_those(&result, b, a, 0);
    (how == 0   ? MPI_Group_union
     : how == 1 ? MPI_Group_intersection
                : MPI_Group_difference)(a->group, b->group, &result.group);
    return result;
}

static struct list choose(const struct list *from, int ranges, int exclude)
{
    struct list ranks = {0}, chosen = {0}, rest = {0};
    int triple[1][3] = {{draw(from->size), draw(from->size), 1 + draw(3)}};
    int *range = triple[0];
    range[2] *= range[0] > range[1] ? -1 : 1;
    for (int rank = range[0]; ranges && (range[1] - rank) * range[2] >= 0; rank += range[2])
        ranks.at[ranks.size++] = rank;
    for (int tries = ranges ? 0 : draw(2 * from->size); tries > 0; tries--) {
        int rank = draw(from->size);
        if (position(&ranks, rank) == MPI_UNDEFINED)
            ranks.at[ranks.size++] = rank;
    }
    for (; chosen.size < ranks.size; chosen.size++)
        chosen.at[chosen.size] = from->at[ranks.at[chosen.size]];
    append_those(&rest, from, &chosen, 0);
    struct list result = exclude ? rest : chosen;
    if (ranges)
        (exclude ? MPI_Group_range_excl : MPI_Group_range_incl)(from->group, 1, triple,
                                                                &result.group);
    else
        (exclude ? MPI_Group_excl : MPI_Group_incl)(from->group, ranks.size, ranks.at,
                                                    &result.group);
    return result;
}

static void check(const struct list *list, const struct list *other, int me)
{
    int size, rank, comparison, ranks[MOST_RANKS], translated[MOST_RANKS];
    MPI_Group_size(list->group, &size);
    MPI_Group_rank(list->group, &rank);
    EXPECT(size == list->size && rank == position(list, me));
    for (int i = 0; i < other->size; i++)
        ranks[i] = i;
    MPI_Group_translate_ranks(other->group, other->size, ranks, list->group, translated);
    int similar = size == other->size, same = similar;
    for (int i = 0; i < other->size; i++) {
        EXPECT(translated[i] == position(list, other->at[i]));
        similar &= translated[i] != MPI_UNDEFINED;
        same &= translated[i] == i;
    }
    MPI_Group_compare(list->group, other->group, &comparison);
    EXPECT(comparison == (same ? MPI_IDENT : similar ? MPI_SIMILAR : MPI_UNEQUAL));
}

int main(int argc, char **argv)
{
    struct list kept[KEPT];
    int me;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    for (int i = 0; i < KEPT; i++) {
        MPI_Comm_size(MPI_COMM_WORLD, &kept[i].size);
        MPI_Comm_group(MPI_COMM_WORLD, &kept[i].group);
        for (int rank = 0; rank < kept[i].size; rank++)
            kept[i].at[rank] = rank;
    }
    for (int step = 0; step < STEPS; step++) {
        const struct list *a = &kept[draw(KEPT)], *b = &kept[draw(KEPT)];
        int how = draw(a->size > 0 ? 7 : 3), slot = 1 + draw(KEPT - 1);
        struct list made = how < 3 ? combine(a, b, how) : choose(a, how % 2, how > 4);
        check(&made, &kept[0], me);
        check(&made, a, me);
        MPI_Group_free(&kept[slot].group);
        kept[slot] = made;
    }
    MPI_Finalize();
    puts("done");
}
