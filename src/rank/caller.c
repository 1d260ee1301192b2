/* Finds the program's line behind a call that came through a binding or a library such as HDF5. */
#include "base/home.h"
#include "rank/internal.h"
#include "rank/stack.h"

#include <dlfcn.h>
#include <unwind.h>

static PER_PROCESS struct code {
    const void *begin, *end;
} bindings[32];
static PER_PROCESS size_t binding_count;

void ranks_add_binding(const void *begin, const void *end)
{
    if (binding_count < G_N_ELEMENTS(bindings))
        bindings[binding_count++] = (struct code){begin, end};
}

bool rank_is_in_binding(const void *address)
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
    if (!search->reached || rank_is_in_binding(address) ||
        (search->wanted && !search->wanted(address)))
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

/* Unwinding takes a microsecond for each frame. But nearly all frames have a fixed size, so the
 * return addresses are found by stepping over the sizes that unwinding has shown before. */
enum { FRAME_OF_CALLER = -1, FRAME_VARIES = -2 };
static PER_PROCESS GHashTable *frame_sizes; /* by an address in the function */
static PER_PROCESS GHashTable
    *first_steps; /* by the address that a call returns to: where the stack has it */

static intptr_t step_of(GHashTable *steps, const void *address)
{
    return (intptr_t)g_hash_table_lookup(steps, address);
}

static void learn_step(GHashTable *steps, const void *address, intptr_t step)
{
    intptr_t known = step_of(steps, address);
    g_hash_table_insert(steps, (void *)address,
                        (void *)(known && known != step ? FRAME_VARIES : step));
}

/* NULL if the stack holds something that unwinding has not seen. */
static const void *step_to_caller(const char *slot, const void *address)
{
    const char *top = stack_top(rank_current->place.rank);
    intptr_t step = step_of(first_steps, address);
    for (int frames = 0; step > 0 && step < top - slot; frames++) {
        slot += step;
        const void *next = *(const void *const *)slot;
        if (frames == 0 && next != address)
            return NULL;
        step = step_of(frame_sizes, next);
        if (step == FRAME_OF_CALLER)
            return next;
    }
    return NULL;
}

struct lesson {
    const void *from, *last, *found;
    const char *slot; /* that holds `last` */
};

/* Farside calls a library's exit handlers and callbacks, and is no place in the program. */
static bool is_in_farside(const void *address)
{
    Dl_info found, own;
    return dladdr(address, &found) && dladdr(bindings, &own) && found.dli_fbase == own.dli_fbase;
}

static _Unwind_Reason_Code learn_frame(struct _Unwind_Context *frame, void *arg)
{
    struct lesson *lesson = arg;
    const void *address = (const void *)_Unwind_GetIP(frame);
    const char *slot = (const char *)_Unwind_GetCFA(frame) - sizeof(void *);
    if (!lesson->last && address != lesson->from)
        return _URC_NO_REASON;
    if (lesson->last)
        learn_step(frame_sizes, lesson->last, slot - lesson->slot);
    else
        learn_step(first_steps, address, slot - lesson->slot);
    lesson->last = address;
    lesson->slot = slot;
    if (rank_is_in_binding(address))
        return _URC_NO_REASON;
    if (step_of(frame_sizes, address) == FRAME_OF_CALLER || !is_in_farside(address)) {
        learn_step(frame_sizes, address, FRAME_OF_CALLER);
        lesson->found = address;
    }
    return _URC_END_OF_STACK;
}

__attribute__((noinline)) static const void *caller_of_binding(const void *address)
{
    if (!rank_current || !rank_is_main_thread())
        return rank_find_caller(address, NULL);
    if (!frame_sizes) {
        frame_sizes = g_hash_table_new(NULL, NULL);
        first_steps = g_hash_table_new(NULL, NULL);
    }
    const char *here = __builtin_frame_address(0);
    struct lesson lesson = {.from = address, .found = step_to_caller(here, address), .slot = here};
    if (!lesson.found)
        _Unwind_Backtrace(learn_frame, &lesson);
    return lesson.found ? lesson.found : address;
}

void rank_set_call_site(site_id site)
{
    rank_current->site_is_set = true;
    rank_current->site = site;
}

site_id rank_call_site(const void *address)
{
    if (!rank_current->site_is_set)
        rank_current->site =
            site_of_address(rank_is_in_binding(address) ? caller_of_binding(address) : address);
    return rank_current->site;
}
