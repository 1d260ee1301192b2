#include "check/knowledge.h"

#include "base/pool.h"

#include <glib.h>
#include <string.h>

enum { LEAF_BITS = 5, BRANCH_BITS = 4, LEAF = 1 << LEAF_BITS, BRANCHES = 1 << BRANCH_BITS };

union contents {
    struct knowledge *parts[BRANCHES];
    uint32_t counts[LEAF]; /* at height 0 */
};

struct knowledge {
    int references, height;
    /* `covered` is the serial of a tree that was found to add nothing to this one. Many ranks bring
     * the same parts to a barrier, and those are then compared once. */
    uint64_t serial, covered;
    union contents of;
};

static struct pool trees = POOL_OF(struct knowledge);
static int top_height;

void knowledge_start(int ranks)
{
    top_height = 0;
    for (int64_t reach = LEAF; reach < ranks; reach *= BRANCHES)
        top_height++;
}

struct knowledge *knowledge_hold(struct knowledge *known)
{
    if (known)
        known->references++;
    return known;
}

static void release_parts(const union contents *contents, int height)
{
    for (int i = 0; height > 0 && i < BRANCHES; i++)
        knowledge_release(contents->parts[i]);
}

void knowledge_release(struct knowledge *known)
{
    if (!known || --known->references > 0)
        return;
    release_parts(&known->of, known->height);
    pool_give(&trees, known);
}

/* It takes the references to the parts. */
static struct knowledge *tree_new(const union contents *contents, int height)
{
    static uint64_t serial;
    struct knowledge *known = pool_take(&trees);
    *known = (struct knowledge){1, height, ++serial, 0, *contents};
    return known;
}

static bool is_known_to_cover(const struct knowledge *known, const struct knowledge *other)
{
    return !other || known == other || (known && known->covered == other->serial);
}

static struct knowledge *joined(struct knowledge *a, struct knowledge *b)
{
    if (is_known_to_cover(a, b))
        return knowledge_hold(a);
    if (is_known_to_cover(b, a))
        return knowledge_hold(b);
    union contents both;
    for (int i = 0; a->height == 0 && i < LEAF; i++)
        both.counts[i] = MAX(a->of.counts[i], b->of.counts[i]);
    for (int i = 0; a->height > 0 && i < BRANCHES; i++)
        both.parts[i] = joined(a->of.parts[i], b->of.parts[i]);
    struct knowledge *same = memcmp(both.counts, a->of.counts, sizeof both) == 0   ? a
                             : memcmp(both.counts, b->of.counts, sizeof both) == 0 ? b
                                                                                   : NULL;
    if (!same)
        return tree_new(&both, a->height);
    release_parts(&both, a->height);
    same->covered = (same == a ? b : a)->serial;
    return knowledge_hold(same);
}

static void replace(struct knowledge **known, struct knowledge *next)
{
    knowledge_release(*known);
    *known = next;
}

void knowledge_learn(struct knowledge **known, struct knowledge *news)
{
    replace(known, joined(*known, news));
}

static int branch_of(int rank, int height)
{
    return rank >> (LEAF_BITS + (height - 1) * BRANCH_BITS) & (BRANCHES - 1);
}

static struct knowledge *with_tick(const struct knowledge *known, struct tick tick, int height)
{
    union contents contents = known ? known->of : (union contents){0};
    if (height == 0)
        contents.counts[tick.rank % LEAF] = tick.count;
    for (int i = 0; height > 0 && i < BRANCHES; i++)
        contents.parts[i] = i == branch_of(tick.rank, height)
                                ? with_tick(contents.parts[i], tick, height - 1)
                                : knowledge_hold(contents.parts[i]);
    struct knowledge *more = tree_new(&contents, height);
    more->covered = known ? known->covered : 0;
    return more;
}

void knowledge_learn_tick(struct knowledge **known, struct tick tick)
{
    if (!knowledge_has(*known, tick))
        replace(known, with_tick(*known, tick, top_height));
}

bool knowledge_has(const struct knowledge *known, struct tick tick)
{
    while (known && known->height > 0)
        known = known->of.parts[branch_of(tick.rank, known->height)];
    return tick.count <= (known ? known->of.counts[tick.rank % LEAF] : 0);
}

bool knowledge_covers(struct knowledge *known, struct knowledge *other)
{
    if (is_known_to_cover(known, other))
        return true;
    if (!known)
        return false;
    for (int i = 0; known->height == 0 && i < LEAF; i++)
        if (known->of.counts[i] < other->of.counts[i])
            return false;
    for (int i = 0; known->height > 0 && i < BRANCHES; i++)
        if (!knowledge_covers(known->of.parts[i], other->of.parts[i]))
            return false;
    known->covered = other->serial;
    return true;
}
