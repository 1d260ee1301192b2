/* The buffers of a trial. */
#include "probe.h"

struct data data;

/* With room to start at a page, as direct I/O must. */
void *data_allocate(size_t bytes)
{
    void *memory = calloc(bytes + PAGE, 1);
    if (!memory)
        job_fail("ran out of", "memory");
    return memory;
}

static void choose_element(const struct trial *trial)
{
    int is_odd = trial_is(trial, "accumulate") && trial->bytes % (int)sizeof(long) != 0;
    data.element = trial_has(trial, "int")              ? MPI_INT
                   : trial_has(trial, "double")         ? MPI_DOUBLE
                   : trial_has(trial, "float")          ? MPI_FLOAT
                   : trial_has(trial, "char") || is_odd ? MPI_SIGNED_CHAR
                                                        : MPI_LONG;
    MPI_Type_size(data.element, &data.element_size);
}

/* Untouched pages would all be one cached page of zeros. Bytes of 64 make floats that add fast. */
void data_make(const struct trial *trial, size_t sent, size_t received, size_t requests)
{
    data.outgoing = data_allocate(sent);
    data.incoming = data_allocate(received);
    data.requests = data_allocate(sizeof *data.requests * (requests + 4));
    if (!job.quick)
        memset(data.outgoing, 64, sent + PAGE);
    choose_element(trial);
}

void data_free(void)
{
    free(data.outgoing);
    free(data.incoming);
    free(data.requests);
    data.outgoing = data.incoming = NULL;
    data.requests = NULL;
}
