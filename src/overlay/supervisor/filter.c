#include "overlay/supervisor/filter.h"

#include <linux/audit.h>
#include <linux/seccomp.h>

static void add(struct overlay_filter *filter, uint16_t code, uint32_t value, uint8_t skip_if_true,
                uint8_t skip_if_false)
{
    g_assert(filter->length < OVERLAY_LONGEST_FILTER);
    filter->code[filter->length++] = (struct sock_filter){code, skip_if_true, skip_if_false, value};
}

static void add_load(struct overlay_filter *filter, size_t offset)
{
    add(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

static void add_return(struct overlay_filter *filter, uint32_t action)
{
    add(filter, BPF_RET | BPF_K, action, 0, 0);
}

void filter_begin(struct overlay_filter *filter, uint32_t last_known, uint32_t for_unknown)
{
    add_load(filter, offsetof(struct seccomp_data, arch));
    add(filter, BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0);
    add_return(filter, for_unknown);
    add_load(filter, offsetof(struct seccomp_data, nr));
    add(filter, BPF_JMP | BPF_JEQ | BPF_K, UINT32_MAX, 2, 0); /* a call that we have answered */
    add(filter, BPF_JMP | BPF_JGT | BPF_K, last_known, 0, 1);
    add_return(filter, for_unknown);
}

/* The call's number is loaded before and after. */
void filter_add(struct overlay_filter *filter, const struct trap_row *row, uint32_t action)
{
    add(filter, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)row->number, 0, row->only.argument ? 4 : 1);
    if (!row->only.argument) {
        add_return(filter, action);
        return;
    }
    add_load(filter, offsetof(struct seccomp_data, args) +
                         sizeof(uint64_t) * (size_t)(row->only.argument - 1));
    if (row->lacks || row->has)
        add(filter, BPF_JMP | BPF_JSET | BPF_K, row->only.value, row->lacks, row->has);
    else
        add(filter, BPF_JMP | BPF_JEQ | BPF_K, row->only.value, 0, 1);
    add_return(filter, action);
    add_load(filter, offsetof(struct seccomp_data, nr));
}

void filter_end(struct overlay_filter *filter)
{
    add_return(filter, SECCOMP_RET_ALLOW);
}

bool filter_stops(const struct trap_row *row, const struct trap *trap)
{
    if ((uint64_t)row->number != trap->tracee->given.orig_rax)
        return false;
    if (!row->only.argument)
        return true;
    uint32_t given = (uint32_t)trap_argument(trap, row->only.argument - 1);
    return row->lacks || row->has ? !(given & row->only.value) == row->lacks
                                  : given == row->only.value;
}
