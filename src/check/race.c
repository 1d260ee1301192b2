#include "check/race.h"

#include "check/finding.h"
#include "rank/rank.h"

#include <inttypes.h>

static bool is_plain(const struct footprint *print)
{
    return print->role <= ROLE_STORE;
}

static bool is_atomic(const struct footprint *print)
{
    return print->role >= ROLE_ATOMIC_READ;
}

/* Whether two footprints of the same bytes, one of which writes, may be concurrent. */
static bool go_together(const struct footprint *a, const struct footprint *b)
{
    const struct deed *first = a->deed, *second = b->deed;
    if (is_plain(a) && is_plain(b))
        return true;
    if (first == second && a->role == b->role)
        return true;
    /* A lock that is taken lazily keeps them apart, though neither rank knows yet in which order.
     */
    if (a->lock == b->lock && first->rank != second->rank && MIN(a->hold, b->hold) > HOLD_NONE &&
        MAX(a->hold, b->hold) == HOLD_EXCLUSIVE)
        return true;
    if (!is_atomic(a) || !is_atomic(b))
        return false;
    if (first->rank == second->rank && first->ordered && a->lock == b->lock)
        return true;
    return first->element == second->element &&
           (first->op == second->op || !first->op || !second->op);
}

static char *describe_footprint(const struct footprint *print)
{
    static const char *const phrases[] = {
        [ROLE_LOAD] = "the program loads them",
        [ROLE_STORE] = "the program stores to them",
        [ROLE_SOURCE] = " reads them as its origin buffer",
        [ROLE_RESULT] = " writes them as its result",
        [ROLE_GET] = " reads them",
        [ROLE_PUT] = " writes them",
        [ROLE_ATOMIC_READ] = " reads them atomically",
        [ROLE_ATOMIC_WRITE] = " updates them",
    };
    g_autofree char *rank = rank_describe(rank_at(print->deed->rank));
    return g_strconcat(rank, ", ", site_describe(print->deed->site), ": ",
                       is_plain(print) ? "" : call_rows[print->deed->call].name,
                       phrases[print->role], NULL);
}

static char *describe_bytes(const struct space *space, const struct footprint *old,
                            struct range bytes)
{
    const struct exposure *exposure =
        (const struct exposure *)range_tree_overlapping(space->exposures, bytes);
    int64_t base = exposure ? exposure->node.range.begin : old->node.range.begin;
    g_autofree char *numbers =
        g_strdup_printf("bytes [%" PRId64 ", %" PRId64 ")", bytes.begin - base, bytes.end - base);
    if (!exposure)
        return g_strdup_printf("%s of a buffer of rank %d", numbers, old->deed->rank);
    return g_strdup_printf(exposure->attached ? "%s of the memory that rank %d attached at %s"
                                              : "%s of rank %d's window, created at %s",
                           numbers, exposure->rank, site_describe(exposure->site));
}

static const char *remedy(const struct footprint *old, const struct footprint *new)
{
    if (old->deed == new->deed)
        return "the buffers and the target of one call must not overlap";
    if (is_atomic(old) && is_atomic(new))
        return "concurrent accumulates need one type, and one operation or MPI_NO_OP";
    if (old->deed->rank == new->deed->rank)
        return "the first is not complete: flush it, wait for it or end its epoch before the "
               "second";
    return "nothing orders them: complete one, and synchronise the two ranks, before the other";
}

static void report(const struct space *space, const struct footprint *old,
                   const struct footprint *new, struct range bytes)
{
    struct finding finding = {FINDING_RACE, old->deed->site, new->deed->site};
    if (!finding_is_new(finding))
        return;
    g_autofree char *where = describe_bytes(space, old, bytes);
    g_autofree char *first = describe_footprint(old), *second = describe_footprint(new);
    finding_report(finding, "race on %s\n  %s\n  %s\n  %s", where, first, second, remedy(old, new));
}

static bool are_alike(const struct footprint *a, const struct footprint *b)
{
    return a->deed->site == b->deed->site && a->role == b->role && a->lock == b->lock &&
           a->hold == b->hold && a->deed->op == b->deed->op && a->deed->element == b->deed->element;
}

/* Whether whatever would race with `old` from now on also races with `new`, from the same line. */
static bool stands_for(const struct footprint *new, const struct footprint *old)
{
    if (!are_alike(new, old) || !pattern_covers(footprint_pattern(new), footprint_pattern(old)))
        return false;
    if (order_precedes(footprint_end(old), new->deed->rank))
        return true;
    return old->deed->rank == new->deed->rank &&new->deed->target &&
           old->deed->target == new->deed->target;
}

/* So many footprints of the same bytes from one line, and the next one starts a crowd. */
enum { MOST_APART = 8 };

struct search {
    struct space *space;
    struct footprint *new;
    struct pattern touched;
    GPtrArray *replaced;
    int twins;           /* footprints that differ from the new one only in their deeds */
    struct crowd *crowd; /* of such, with room for it */
};

static bool conflicts(const struct footprint *old, const struct footprint *new)
{
    return (role_writes(old->role) || role_writes(new->role)) && !go_together(old, new);
}

static void judge_one(const struct search *search, const struct footprint *old)
{
    if (!conflicts(old, search->new) || order_precedes(footprint_end(old), search->new->deed->rank))
        return;
    struct range bytes = pattern_overlap(footprint_pattern(old), search->touched);
    if (!range_is_empty(bytes))
        report(search->space, old, search->new, bytes);
}

static bool may_race_with_strangers(const struct search *search, const struct footprint *old)
{
    struct deed stranger = *old->deed;
    stranger.rank = -1;
    struct footprint any = footprint_with(old, &stranger);
    const struct deed *deed = search->new->deed;
    return conflicts(&any, search->new) &&
           !range_is_empty(pattern_overlap(footprint_pattern(old), search->touched)) &&
           !finding_was_asked((struct finding){FINDING_RACE, stranger.site, deed->site}) &&
           !(old->crowd->ends.known && order_token_precedes(&old->crowd->ends, deed->rank));
}

static void judge_whole_crowd(const struct search *search, const struct footprint *old)
{
    struct token *ends = &old->crowd->ends;
    bool all_ended = true;
    GHashTableIter deeds;
    g_hash_table_iter_init(&deeds, old->crowd->deeds);
    for (void *deed; g_hash_table_iter_next(&deeds, NULL, &deed);) {
        struct footprint one = footprint_with(old, deed);
        judge_one(search, &one);
        all_ended &= footprint_end(&one).count > 0;
        if (all_ended)
            token_add(ends, (struct moment){.tick = footprint_end(&one)});
    }
    if (!all_ended)
        token_clear(ends);
}

static bool is_twin(const struct footprint *old, const struct footprint *new)
{
    return !old->is_private && !new->is_private &&are_alike(old, new) &&
           old->node.range.begin == new->node.range.begin &&
           old->node.range.end == new->node.range.end && old->length == new->length &&
           old->stride == new->stride;
}

static void judge_crowd(struct search *search, const struct footprint *old)
{
    int rank = search->new->deed->rank;
    if (may_race_with_strangers(search, old))
        judge_whole_crowd(search, old);
    struct footprint own = footprint_with(old, crowd_deed_of(old->crowd, rank));
    if (own.deed) {
        judge_one(search, &own);
        if (!stands_for(search->new, &own))
            return;
        space_leave_crowd(search->space, old->crowd, rank);
    }
    if (is_twin(old, search->new))
        search->crowd = old->crowd;
}

static bool judge(struct range_node *node, void *context)
{
    struct search *search = context;
    struct footprint *old = (struct footprint *)node;
    if (old->crowd) {
        judge_crowd(search, old);
        return true;
    }
    judge_one(search, old);
    if (stands_for(search->new, old))
        g_ptr_array_add(search->replaced, old);
    else
        search->twins += is_twin(old, search->new) && old->deed->rank != search->new->deed->rank;
    return true;
}

/* `new` may have more bytes than those `touched` just now. */
static struct search examine(struct space *space, struct footprint *new, struct pattern touched)
{
    static GPtrArray *replaced;
    if (!replaced)
        replaced = g_ptr_array_new();
    struct search search = {space, new, touched, replaced, 0, NULL};
    range_tree_visit(space->writes, touched.hull, judge, &search);
    if (role_writes(new->role) || !new->is_private)
        range_tree_visit(space->reads, touched.hull, judge, &search);
    while (replaced->len > 0)
        space_forget(space, g_ptr_array_steal_index_fast(replaced, replaced->len - 1));
    return search;
}

static void remember(struct search search)
{
    if (search.crowd)
        space_join_crowd(search.space, search.crowd, search.new->deed);
    else if (search.twins >= MOST_APART)
        space_found_crowd(search.space, search.new);
    else
        space_remember(search.space, search.new);
}

static struct footprint footprint_of(struct deed *deed, enum role role, struct pattern bytes)
{
    return (struct footprint){.node.range = bytes.hull,
                              .length = bytes.length,
                              .stride = bytes.stride,
                              .deed = deed,
                              .role = role};
}

void race_touch_target(struct deed *deed, enum role role, struct pattern bytes, int target,
                       const struct check_lock *lock, enum hold hold)
{
    struct space *space = space_of(target, bytes.hull);
    struct footprint print = footprint_of(deed, role, bytes);
    print.lock = lock;
    print.hold = hold;
    remember(examine(space, &print, bytes));
}

static struct footprint local_footprint(const struct space *space, struct deed *deed,
                                        enum role role, struct pattern bytes)
{
    const struct exposure *exposure =
        (const struct exposure *)range_tree_overlapping(space->exposures, bytes.hull);
    struct footprint print = footprint_of(deed, role, bytes);
    print.is_private = !exposure;
    if (exposure && exposure->rank == deed->rank) {
        print.lock = exposure->lock;
        print.hold = exposure->lock->own;
    }
    return print;
}

void race_touch_buffer(struct deed *deed, enum role role, struct pattern bytes)
{
    struct space *space = space_of(deed->rank, bytes.hull);
    struct footprint print = local_footprint(space, deed, role, bytes);
    remember(examine(space, &print, bytes));
}

static bool is_other_stretch(struct range_node *node, void *context)
{
    const struct footprint *old = (struct footprint *)node, *new = context;
    struct tick then = old->deed->local_end, now = new->deed->local_end;
    return old->crowd || !are_alike(old, new) || then.rank != now.rank || then.count != now.count;
}

/* A loop's loads or stores grow one footprint. */
static void touch_plainly(struct space *space, struct deed *deed, enum role role,
                          struct range bytes)
{
    struct footprint print = local_footprint(space, deed, role, pattern_of_range(bytes));
    struct footprint *neighbour = (struct footprint *)range_tree_visit(
        role_writes(role) ? space->writes : space->reads,
        (struct range){bytes.begin - 1, bytes.end + 1}, is_other_stretch, &print);
    if (neighbour) {
        print.node.range = range_hull(bytes, neighbour->node.range);
        print.length = print.stride = range_length(print.node.range);
        space_forget(space, neighbour);
    }
    struct search search = examine(space, &print, pattern_of_range(bytes));
    if (!print.is_private)
        remember(search);
}

static bool is_of_interest(const struct space *space, struct range bytes, enum role role)
{
    return range_tree_overlapping(space->exposures, bytes) ||
           range_tree_overlapping(space->writes, bytes) ||
           (role_writes(role) && range_tree_overlapping(space->reads, bytes));
}

void race_touch_memory(const void *address, size_t size, enum role role, const void *caller)
{
    if (!rank_current || size == 0 || !rank_is_main_thread())
        return;
    int rank = rank_current->place.rank;
    struct range bytes = {(int64_t)address, (int64_t)((uintptr_t)address + size)};
    struct space *space = space_of(rank, bytes);
    if (!space || !is_of_interest(space, bytes, role))
        return;
    bool from_program = rank_enter_simulator();
    struct deed *deed = deed_new(&(struct deed){.rank = rank,
                                                .site = site_of_address(caller),
                                                .call = CALL_ID_COUNT,
                                                .local_end = order_now(rank)});
    touch_plainly(space, deed, role, bytes);
    deed_release(deed);
    if (from_program)
        rank_enter_program();
}
