/* Finds the program's line behind a call that came through MPICH's Fortran or C++ bindings. */
#include "rank/internal.h"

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
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *arg)
{
    struct search *search = arg;
    const void *address = (const void *)_Unwind_GetIP(frame);
    search->reached |= address == search->from;
    if (!search->reached || is_in_binding(address) || (search->wanted && !search->wanted(address)))
        return _URC_NO_REASON;
    search->found = address;
    return _URC_END_OF_STACK;
}

const void *rank_find_caller(const void *address, bool (*wanted)(const void *address))
{
    struct search search = {address, address, wanted, false};
    _Unwind_Backtrace(visit_frame, &search);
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
    last_site = site_of_address(is_in_binding(address) ? rank_find_caller(address, NULL) : address);
    return last_site;
}

site_id caller_last_site(void)
{
    return last_site;
}
