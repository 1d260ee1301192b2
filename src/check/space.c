#include "check/space.h"

#include "base/pool.h"

#include <glib.h>

enum { LEAST_SWEPT = 1024 };

struct signal {
    struct range_node node;
    struct token token;
};

static struct space *spaces, shared_space;
static struct pool deeds = POOL_OF(struct deed);
static struct pool footprints = POOL_OF(struct footprint);
static struct pool signals = POOL_OF(struct signal);

void spaces_start(int ranks)
{
    spaces = g_new0(struct space, (size_t)ranks);
}

struct space *space_of(int rank, struct range addresses)
{
    if (shared_space.exposures && range_tree_overlapping(shared_space.exposures, addresses))
        return &shared_space;
    return spaces ? &spaces[rank] : NULL;
}

struct deed *deed_new(const struct deed *model)
{
    struct deed *deed = pool_take(&deeds);
    *deed = *model;
    deed->references = 1;
    return deed;
}

void deed_release(struct deed *deed)
{
    if (--deed->references == 0)
        pool_give(&deeds, deed);
}

static struct range_node **tree_for(struct space *space, const struct footprint *print)
{
    return role_writes(print->role) ? &space->writes : &space->reads;
}

void space_forget(struct space *space, struct footprint *print)
{
    range_tree_remove(tree_for(space, print), &print->node);
    print->forgotten = true;
    if (print->is_private)
        return;
    if (print->crowd) {
        space->size -= g_hash_table_size(print->crowd->deeds);
        g_hash_table_unref(print->crowd->deeds);
        token_clear(&print->crowd->ends);
        g_free(print->crowd);
    }
    space->size--;
    deed_release(print->deed);
    pool_give(&footprints, print);
}

void deed_end_locally(struct deed *deed)
{
    deed->local_end = order_now(deed->rank);
    while (deed->private_prints) {
        struct footprint *print = deed->private_prints;
        deed->private_prints = print->next_private;
        if (!print->forgotten)
            space_forget(&spaces[deed->rank], print);
        pool_give(&footprints, print);
    }
}

static bool collect(struct range_node *node, void *nodes)
{
    g_ptr_array_add(nodes, node);
    return true;
}

static gboolean is_over_for_all(void *rank, void *deed, void *print)
{
    (void)rank;
    struct footprint one = footprint_with(print, deed);
    return order_precedes_all(footprint_end(&one));
}

/* Returns whether nothing is left of it. */
static bool thin_out(struct space *space, struct footprint *print)
{
    if (!print->crowd)
        return order_precedes_all(footprint_end(print));
    space->size -= g_hash_table_foreach_remove(print->crowd->deeds, is_over_for_all, print);
    return g_hash_table_size(print->crowd->deeds) == 0;
}

/* Forgets what can race with nothing to come: all ranks know that it is over, or it lies in memory
 * that is no longer exposed. */
static void sweep(struct space *space, struct range addresses)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    range_tree_visit(space->reads, addresses, collect, nodes);
    range_tree_visit(space->writes, addresses, collect, nodes);
    for (unsigned i = 0; i < nodes->len; i++) {
        struct footprint *print = nodes->pdata[i];
        if (!print->is_private && (thin_out(space, print) ||
                                   !range_tree_overlapping(space->exposures, print->node.range)))
            space_forget(space, print);
    }
    g_ptr_array_set_size(nodes, 0);
    range_tree_visit(space->signals, addresses, collect, nodes);
    for (unsigned i = 0; i < nodes->len; i++) {
        struct signal *signal = nodes->pdata[i];
        if (!token_is_spent(&signal->token) &&
            range_tree_overlapping(space->exposures, signal->node.range))
            continue;
        range_tree_remove(&space->signals, &signal->node);
        token_clear(&signal->token);
        pool_give(&signals, signal);
        space->size--;
    }
}

static void grow(struct space *space)
{
    if (++space->size > MAX(space->sweep_at, LEAST_SWEPT)) {
        sweep(space, RANGE_EVERYTHING);
        space->sweep_at = 2 * space->size;
    }
}

void space_remember(struct space *space, const struct footprint *model)
{
    struct footprint *print = pool_take(&footprints);
    *print = *model;
    range_tree_add(tree_for(space, print), &print->node);
    if (print->is_private) {
        print->next_private = print->deed->private_prints;
        print->deed->private_prints = print;
        return;
    }
    print->deed->references++;
    grow(space);
}

void space_found_crowd(struct space *space, const struct footprint *print)
{
    struct footprint shared = *print;
    shared.crowd = g_new0(struct crowd, 1);
    shared.crowd->deeds = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)deed_release);
    space_join_crowd(space, shared.crowd, print->deed);
    space_remember(space, &shared);
}

void space_join_crowd(struct space *space, struct crowd *crowd, struct deed *deed)
{
    deed->references++;
    g_hash_table_insert(crowd->deeds, GINT_TO_POINTER(deed->rank), deed);
    token_clear(&crowd->ends);
    grow(space);
}

void space_leave_crowd(struct space *space, struct crowd *crowd, int rank)
{
    space->size -= g_hash_table_remove(crowd->deeds, GINT_TO_POINTER(rank));
}

void space_expose(const struct exposure *exposure, bool shared)
{
    struct space *space = shared ? &shared_space : space_of(exposure->rank, exposure->node.range);
    range_tree_add(&space->exposures, g_memdup2(exposure, sizeof *exposure));
}

static bool has_other_lock(struct range_node *node, void *lock)
{
    return ((struct exposure *)node)->lock != lock;
}

void space_conceal(int rank, struct range addresses, const struct check_lock *lock)
{
    struct space *space = &spaces[rank];
    struct range_node *node =
        range_tree_visit(space->exposures, addresses, has_other_lock, (void *)lock);
    if (!node) {
        space = &shared_space;
        node = range_tree_visit(space->exposures, addresses, has_other_lock, (void *)lock);
    }
    range_tree_remove(&space->exposures, node);
    g_free(node);
    if (space->exposures) {
        sweep(space, addresses);
        return;
    }
    sweep(space, RANGE_EVERYTHING);
    space->sweep_at = 0;
}

static bool differs(struct range_node *node, void *bytes)
{
    return node->range.begin != ((struct range *)bytes)->begin ||
           node->range.end != ((struct range *)bytes)->end;
}

void space_signal(struct space *space, struct range bytes, struct moment moment)
{
    struct signal *signal =
        (struct signal *)range_tree_visit(space->signals, bytes, differs, &bytes);
    if (!signal) {
        signal = pool_take(&signals);
        *signal = (struct signal){.node.range = bytes};
        range_tree_add(&space->signals, &signal->node);
        space->size++;
    }
    token_add(&signal->token, moment);
}

static bool read_signal(struct range_node *node, void *taken)
{
    token_add_token(taken, &((struct signal *)node)->token);
    return true;
}

void space_read_signals(struct space *space, struct range bytes, struct token *taken)
{
    range_tree_visit(space->signals, bytes, read_signal, taken);
}
