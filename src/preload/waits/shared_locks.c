#include "preload/waits/shared_locks.h"

#include "preload/loader/interpose.h"
#include "preload/waits/stall.h"

#include <pthread.h>
#include <semaphore.h>

bool shared_locks_exist;

static void note(bool is_shared)
{
    if (!is_shared || !called_by_program())
        return;
    IN_SIMULATOR;
    shared_locks_exist = true;
    ranks_note_shared_memory();
    stall_resume();
}

#define SET_SHARED(kind) \
    INTERPOSE int pthread_##kind##attr_setpshared(pthread_##kind##attr_t *attributes, int how) \
    { \
        note(how == PTHREAD_PROCESS_SHARED); \
        return REAL(pthread_##kind##attr_setpshared)(attributes, how); \
    }

SET_SHARED(mutex)
SET_SHARED(cond)
SET_SHARED(rwlock)
SET_SHARED(barrier)

INTERPOSE int sem_init(sem_t *semaphore, int is_shared, unsigned value)
{
    note(is_shared);
    return REAL(sem_init)(semaphore, is_shared, value);
}
