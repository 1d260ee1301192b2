#include "mpi/newcomm/split_type.h"

#include "abi/abi.h"

int abi_comm_split_type(struct comm *comm, int split_type, int key, struct info *info,
                        MPI_Comm *newcomm)
{
    struct comm *result = NULL;
    int code = comm_split_type(comm, split_type, key, info, &result);
    *newcomm = comm_publish(result, comm);
    return code;
}
