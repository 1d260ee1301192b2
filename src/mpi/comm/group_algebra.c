/* Groups made from other groups. */
#include "mpi/comm/group.h"

enum operation { UNION, INTERSECTION, DIFFERENCE, RANGES };
enum { REMEMBERED = 32 };

/* It holds its groups, so that their addresses keep their meaning. */
struct memo {
    enum operation operation;
    struct group *a, *b, *result;
    int *triples; /* of RANGES, whose `b` is `a` */
    size_t triples_size;
};

static struct memo memos[REMEMBERED]; /* the most recently used first */

static void put_first(struct memo memo, size_t vacant)
{
    memmove(memos + 1, memos, vacant * sizeof *memos);
    memos[0] = memo;
}

static struct group *recall(struct memo wanted)
{
    for (size_t i = 0; i < REMEMBERED; i++) {
        struct memo memo = memos[i];
        if (memo.a == wanted.a && memo.b == wanted.b && memo.operation == wanted.operation &&
            memo.triples_size == wanted.triples_size &&
            (!memo.triples || memcmp(memo.triples, wanted.triples, memo.triples_size) == 0)) {
            put_first(memo, i);
            return group_hold(memo.result);
        }
    }
    return NULL;
}

static struct group *remember(struct memo memo, struct group *result)
{
    struct memo oldest = memos[REMEMBERED - 1];
    group_hold(memo.a);
    group_hold(memo.b);
    memo.result = group_hold(result);
    memo.triples = g_memdup2(memo.triples, memo.triples_size);
    put_first(memo, REMEMBERED - 1);
    if (oldest.result) {
        group_release(oldest.a);
        group_release(oldest.b);
        group_release(oldest.result);
        g_free(oldest.triples);
    }
    return result;
}

static void append_those(GArray *members, struct group *of, struct group *other, bool in_other)
{
    for (int rank = 0; rank < of->size; rank++) {
        int member = group_at(of, rank);
        if ((group_rank_of(other, member) != MPI_UNDEFINED) == in_other)
            g_array_append_val(members, member);
    }
}

static struct group *group_of_array(GArray *members)
{
    int size = (int)members->len;
    return group_listed((int *)g_array_free(members, false), size);
}

static struct group *combine(enum operation operation, struct group *a, struct group *b)
{
    struct memo memo = {.operation = operation, .a = a, .b = b};
    struct group *result = recall(memo);
    if (result)
        return result;
    GArray *members = g_array_new(false, false, sizeof(int));
    if (operation == UNION) {
        append_those(members, a, a, true);
        append_those(members, b, a, false);
    } else {
        append_those(members, a, b, operation == INTERSECTION);
    }
    return remember(memo, group_of_array(members));
}

struct group *group_union(struct group *a, struct group *b)
{
    return combine(UNION, a, b);
}

struct group *group_intersection(struct group *a, struct group *b)
{
    return combine(INTERSECTION, a, b);
}

struct group *group_difference(struct group *a, struct group *b)
{
    return combine(DIFFERENCE, a, b);
}

bool group_is_within(struct group *part, struct group *whole)
{
    struct group *outside = group_difference(part, whole);
    bool within = outside->size == 0;
    group_release(outside);
    return within;
}

int group_compare(struct group *a, struct group *b)
{
    if (a == b)
        return MPI_IDENT;
    return a->size == b->size && group_is_within(a, b) ? MPI_SIMILAR : MPI_UNEQUAL;
}

/* The ranks chosen so far in the running call are those that bear its stamp. */
static uint64_t *stamps, stamp;

static int choose_rank(const struct group *group, int rank, int error_class, GArray *members)
{
    if (rank < 0 || rank >= group->size)
        return mpi_error(error_class, "was given rank %d, but the group has %d ranks", rank,
                         group->size);
    if (stamps[rank] == stamp)
        return mpi_error(error_class, "was given rank %d twice", rank);
    stamps[rank] = stamp;
    int member = group_at(group, rank);
    g_array_append_val(members, member);
    return MPI_SUCCESS;
}

static int choose_range(const struct group *group, const int *triple, GArray *members)
{
    int first = triple[0], last = triple[1], stride = triple[2];
    if (stride == 0 || (stride > 0 ? first > last : first < last))
        return mpi_error(MPI_ERR_ARG, "was given a range from %d by %d, which never reaches %d",
                         first, stride, last);
    for (int64_t rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride)
        MPI_TRY(choose_rank(group, (int)rank, MPI_ERR_ARG, members));
    return MPI_SUCCESS;
}

static int include(struct group *group, struct group_choice choice, struct group **result)
{
    struct memo memo = {
        RANGES, group, group, NULL, (int *)choice.numbers, 3 * (size_t)choice.count * sizeof(int)};
    if (choice.ranges && (*result = recall(memo)))
        return MPI_SUCCESS;
    if (!stamps)
        stamps = g_new0(uint64_t, (size_t)ranks_count());
    stamp++;
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < choice.count; i++)
        MPI_TRY(choice.ranges ? choose_range(group, &choice.numbers[3 * i], members)
                              : choose_rank(group, choice.numbers[i], MPI_ERR_RANK, members));
    *result = group_of_array(g_steal_pointer(&members));
    if (choice.ranges)
        remember(memo, *result);
    return MPI_SUCCESS;
}

int group_choose(struct group *group, struct group_choice choice, struct group **result)
{
    MPI_TRY(include(group, choice, result));
    if (choice.exclude) {
        struct group *chosen = *result;
        *result = group_difference(group, chosen);
        group_release(chosen);
    }
    return MPI_SUCCESS;
}
