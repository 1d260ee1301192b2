#include "mpi/core/handle.h"

#include "base/message.h"

/* MPICH's "indirect" form, which none of the handles in mpi.h has. */
#define INDIRECT 0xc0000000U

/* The list of free slots counts from 1, so that 0 ends it. */
static int take_slot(struct process *process)
{
    if (process->free_handle) {
        int index = process->free_handle - 1;
        process->free_handle = process->handles[index].handle;
        return index;
    }
    if (process->handle_count == 1 << HANDLE_INDEX_BITS)
        message_fatal("rank %d holds %d MPI objects, which is the limit; are they never freed?",
                      process->rank->place.rank, process->handle_count);
    if (process->handle_count == process->handle_capacity) {
        process->handle_capacity = MAX(2 * process->handle_capacity, 4);
        process->handles =
            g_renew(struct handle_slot, process->handles, (size_t)process->handle_capacity);
    }
    return process->handle_count++;
}

int handle_create(enum handle_kind kind, void *object)
{
    struct process *process = process_current();
    int index = take_slot(process);
    int handle = (int)(INDIRECT | kind << HANDLE_INDEX_BITS | (unsigned)index);
    process->handles[index] = (struct handle_slot){object, handle};
    return handle;
}

void handle_free(int handle)
{
    struct process *process = process_current();
    int index = handle_index_of(handle);
    process->handles[index] = (struct handle_slot){NULL, process->free_handle};
    process->free_handle = index + 1;
}
