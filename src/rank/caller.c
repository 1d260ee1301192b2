/* Finds the program's line behind a call that came through MPICH's Fortran or C++ bindings. */
#include "rank/internal.h"
#include "rank/stack.h"

#include <unwind.h>

static struct code {
    const char *begin, *end;
} bindings[4];
static size_t binding_count;
static site_id last_site;

void ranks_add_binding(const void *begin, const void *end)
{
    if (binding_count < G_N_ELEMENTS(bindings))
        bindings[binding_count++] = (struct code){begin, end};
}

static bool is_in_binding(const char *address)
{
    for (size_t i = 0; i < binding_count; i++)
        if (address >= bindings[i].begin && address < bindings[i].end)
            return true;
    return false;
}

struct search {
    const void *from, *found;
    bool (*wanted)(const void *address);
    bool reached;
    const char *frame_end; /* of the function that the found one called */
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *arg)
{
    struct search *search = arg;
    const void *address = (const void *)_Unwind_GetIP(frame);
    search->reached |= address == search->from;
    if (!search->reached || is_in_binding(address) || (search->wanted && !search->wanted(address)))
        return _URC_NO_REASON;
    search->found = address;
    search->frame_end = (const char *)_Unwind_GetCFA(frame);
    return _URC_END_OF_STACK;
}

const void *rank_find_caller(const void *address, bool (*wanted)(const void *address))
{
    struct search search = {address, address, wanted, false, NULL};
    _Unwind_Backtrace(visit_frame, &search);
    return search.found;
}

/* Unwinding takes a microsecond. But a binding's frame has a fixed size, so its return address is
 * where it was the last time: it is believed if unwinding has found that caller there before. */
struct shortcut {
    ptrdiff_t distance; /* from this function's frame */
    GHashTable *callers;
};

__attribute__((noinline)) static const void *caller_of_binding(const void *address)
{
    static GHashTable *shortcuts;
    if (!rank_current || !rank_is_main_thread())
        return rank_find_caller(address, NULL);
    if (!shortcuts)
        shortcuts = g_hash_table_new(NULL, NULL);
    struct shortcut *shortcut = g_hash_table_lookup(shortcuts, address);
    if (!shortcut) {
        shortcut = g_new(struct shortcut, 1);
        *shortcut = (struct shortcut){0, g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(shortcuts, (void *)address, shortcut);
    }
    const char *here = __builtin_frame_address(0);
    if (here + shortcut->distance < stack_top(rank_current->place.rank)) {
        const void *caller = *(const void *const *)(here + shortcut->distance);
        if (g_hash_table_contains(shortcut->callers, caller))
            return caller;
    }
    struct search search = {address, address, NULL, false, NULL};
    _Unwind_Backtrace(visit_frame, &search);
    if (search.frame_end) {
        ptrdiff_t distance = search.frame_end - sizeof(void *) - here;
        if (distance != shortcut->distance)
            g_hash_table_remove_all(shortcut->callers);
        shortcut->distance = distance;
        g_hash_table_add(shortcut->callers, (void *)search.found);
    }
    return search.found;
}

void rank_set_call_site(site_id site)
{
    rank_current->site_is_set = true;
    rank_current->site = site;
}

site_id rank_call_site(const void *address)
{
    if (rank_current && rank_current->site_is_set)
        return rank_current->site;
    last_site = site_of_address(is_in_binding(address) ? caller_of_binding(address) : address);
    return last_site;
}

site_id caller_last_site(void)
{
    return last_site;
}
