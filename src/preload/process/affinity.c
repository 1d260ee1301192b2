/* A rank's process is mostly bound to the core that the simulator is on, which it must not see. */
#include "preload/loader/interpose.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

INTERPOSE int sched_getaffinity(pid_t id, size_t size, cpu_set_t *cores)
{
    rank_release_core();
    return REAL(sched_getaffinity)(called_by_rank() && id == getpid() ? 0 : id, size, cores);
}

INTERPOSE int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *cores)
{
    rank_release_core();
    return REAL(pthread_getaffinity_np)(thread, size, cores);
}
