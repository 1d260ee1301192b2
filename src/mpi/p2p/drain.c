/* Memory that sends hold after their calls have returned, and waiting to get it back. */
#include "mpi/p2p/message.h"

struct drain {
    const struct p2p_process *state;
    bool only_buffered;
};

static const struct message *first_held(const struct drain *drain)
{
    for (struct link *link = drain->state->held.next; link != &drain->state->held;
         link = link->next) {
        const struct message *message = CONTAINER_OF(link, struct message, held);
        if (!drain->only_buffered || message->mode == P2P_BUFFERED)
            return message;
    }
    return NULL;
}

static int describe_drain(const void *drain, GString *text)
{
    return describe_unreceived(first_held(drain), text);
}

static void wait_for_held(struct p2p_process *state, bool only_buffered)
{
    struct drain drain = {state, only_buffered};
    state->draining = true;
    while (first_held(&drain))
        process_block((struct process_wait){describe_drain, &drain});
    state->draining = false;
}

int p2p_attach_buffer(void *address, int64_t size)
{
    struct p2p_process *state = p2p_of(process_current());
    if (state->attached)
        return mpi_error(MPI_ERR_BUFFER, "was called when a buffer was already attached");
    if (size < MPI_BSEND_OVERHEAD)
        return mpi_error(MPI_ERR_BUFFER,
                         "was given %" PRId64 " bytes, but even an empty message needs %d", size,
                         MPI_BSEND_OVERHEAD);
    state->attached = true;
    state->buffer = address;
    state->buffer_size = size;
    return MPI_SUCCESS;
}

void p2p_detach_buffer(void **address, int64_t *size)
{
    struct p2p_process *state = p2p_of(process_current());
    wait_for_held(state, true);
    *address = g_steal_pointer(&state->buffer);
    *size = state->buffer_size;
    state->buffer_size = 0;
    state->attached = false;
}

void p2p_finalize(void)
{
    struct p2p_process *state = process_current()->p2p;
    if (state)
        wait_for_held(state, false);
}
