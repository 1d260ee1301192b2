/* The kernel lets a process read the clocks without a system call, by code that it maps into each.
 * These change the process's own copy of that code. */
#pragma once

#include "overlay/supervisor/tracee.h"

/* From now on it makes the system calls. So do its children, until they run a program. */
void vdso_divert(struct tracee *tracee);

void vdso_restore(struct tracee *tracee);
