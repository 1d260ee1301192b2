#include "overlay/supervisor/loading.h"

#include <elf.h>
#include <sys/ptrace.h>

enum { BREAKPOINT = 0xcc, CODE_OF_64_BITS = 0x33 };

/* 0 if the program has no loader. */
static uint64_t entry_point(pid_t id)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/auxv", id), *bytes = NULL;
    size_t size = 0;
    g_file_get_contents(path, &bytes, &size, NULL);
    uint64_t entry = 0, loader = 0;
    for (size_t at = 0; at + sizeof(Elf64_auxv_t) <= size; at += sizeof(Elf64_auxv_t)) {
        Elf64_auxv_t pair;
        memcpy(&pair, bytes + at, sizeof pair);
        entry = pair.a_type == AT_ENTRY ? pair.a_un.a_val : entry;
        loader = pair.a_type == AT_BASE ? pair.a_un.a_val : loader;
    }
    return loader ? entry : 0;
}

void loading_begin(struct tracee *tracee)
{
    struct user_regs_struct registers;
    struct breakpoint point = {.address = entry_point(tracee->id)};
    if (point.address && ptrace(PTRACE_GETREGS, tracee->id, NULL, &registers) == 0 &&
        registers.cs == CODE_OF_64_BITS && tracee_read(tracee, point.address, &point.covered, 1) &&
        tracee_write(tracee, point.address, &(uint8_t){BREAKPOINT}, 1))
        tracee->process->loading = point;
}

bool loading_end(struct tracee *tracee)
{
    struct breakpoint *point = &tracee->process->loading;
    struct user_regs_struct registers;
    if (!point->address || ptrace(PTRACE_GETREGS, tracee->id, NULL, &registers) != 0 ||
        --registers.rip != point->address)
        return false;
    tracee_write(tracee, point->address, &point->covered, 1);
    ptrace(PTRACE_SETREGS, tracee->id, NULL, &registers);
    *point = (struct breakpoint){0};
    return true;
}
