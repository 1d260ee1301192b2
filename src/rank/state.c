#include "rank/state.h"

#include "base/checksum.h"
#include "rank/internal.h"
#include "rank/stack.h"

#include <string.h>
#include <unwind.h>

/* The linker's names for the ends of the object that holds the simulator. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern const char _end[] __attribute__((visibility("hidden")));

/* By their numbers in DWARF. */
static const int kept_registers[] = {3, 6, 12, 13, 14, 15};

bool state_is_simulators(uintptr_t address)
{
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)_end;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *arg)
{
    struct glance *glance = arg;
    if (state_is_simulators(_Unwind_GetIP(frame)))
        return _URC_NO_REASON;
    glance->instruction = _Unwind_GetIP(frame);
    glance->stack = (const char *)_Unwind_GetCFA(frame);
    for (size_t i = 0; i < G_N_ELEMENTS(kept_registers); i++)
        glance->words[i] = _Unwind_GetGR(frame, kept_registers[i]);
    return _URC_END_OF_STACK;
}

static size_t stack_depth(const char *stack)
{
    struct range own = stack_range(rank_current->place.rank);
    return (int64_t)stack >= own.begin && (int64_t)stack < own.end
               ? (size_t)(own.end - (int64_t)stack)
               : 0;
}

bool state_glance(struct glance *glance)
{
    enum { FIRST = G_N_ELEMENTS(kept_registers) };
    *glance = (struct glance){0};
    _Unwind_Backtrace(visit_frame, glance);
    size_t depth = stack_depth(glance->stack);
    if (depth > 0)
        memcpy(glance->words + FIRST, glance->stack,
               MIN(depth, (GLANCE_WORDS - FIRST) * sizeof *glance->words));
    return depth > 0;
}

struct range state_part(const char *stack, size_t index)
{
    return index > 0 ? image_part(index - 1)
                     : (struct range){(int64_t)stack, (int64_t)(stack + stack_depth(stack))};
}

size_t state_size(const char *stack)
{
    size_t size = 0;
    struct range part;
    for (size_t i = 0; (part = state_part(stack, i)).begin; i++)
        size += (size_t)(part.end - part.begin);
    return size;
}

uint64_t state_hash(const char *stack)
{
    uint64_t hash = rank_current->hidden_changes;
    struct range part;
    for (size_t i = 0; (part = state_part(stack, i)).begin; i++)
        hash = checksum_add(hash, (const void *)part.begin, (size_t)(part.end - part.begin));
    return hash;
}
