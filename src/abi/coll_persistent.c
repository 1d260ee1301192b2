/* Persistent collectives. The standard defines no hints for them. */
#include "abi/abi.h"
#include "mpi/coll/persistent.h"
#include "mpi/newcomm/create.h"

/* Nothing blocks between the two functions, so all ranks can share it. */
static struct persistent_plan caught;

MPI_Request *abi_catch_persistent(enum call_id id)
{
    caught = (struct persistent_plan){.name = call_rows[id].name};
    return persistent_catch(&caught);
}

int abi_publish_persistent(int error, MPI_Request *request)
{
    MPI_TRY(error);
    struct persistent_plan plan = caught;
    *request = persistent_publish(&plan, comm_dup_private(plan.model->comm));
    return MPI_SUCCESS;
}
