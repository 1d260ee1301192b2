#include "overlay/supervisor/loading.h"

#include <elf.h>
#include <sys/ptrace.h>

enum { BREAKPOINT = 0xcc };

void loading_begin(struct tracee *tracee)
{
    struct breakpoint point = {.address = tracee_auxiliary(tracee, AT_ENTRY)};
    if (tracee_auxiliary(tracee, AT_BASE) &&
        tracee_read(tracee, point.address, &point.covered, 1) &&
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
