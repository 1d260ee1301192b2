/* Waiting for children. Call these as the program. */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

/* As wait4. */
pid_t reap_child(pid_t wanted, int *status, int options, struct rusage *used, const void *caller);

/* Waits for a child's end, and leaves it for the caller to reap. */
void reap_await_end(pid_t child, const void *caller);
