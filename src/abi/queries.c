/* What tracing asks about a rank's handles. */
#include "abi/abi.h"
#include "mpi/comm/topology.h"
#include "mpi/datatype/datatype.h"

static struct call_comm_shape comm_shape(int handle)
{
    struct comm *comm = comm_of(handle);
    if (!comm)
        return (struct call_comm_shape){0};
    struct call_comm_shape shape = {.rank = comm->rank,
                                    .size = comm_size(comm),
                                    .remote_size = comm->remote->size,
                                    .inter = comm_is_inter(comm)};
    struct neighbours neighbours;
    if (comm->shared->topology && comm_neighbours(comm, &neighbours) == MPI_SUCCESS) {
        shape.sources = neighbours.source_count;
        shape.destinations = neighbours.destination_count;
        shape.dimensions = comm->shared->topology->dimension_count;
    }
    return shape;
}

static int64_t type_parts(int datatype)
{
    MPI_Count integers, addresses, counts, parts = 0;
    int combiner;
    if (datatype_of(datatype))
        abi_type_get_envelope_c(datatype, &integers, &addresses, &counts, &parts, &combiner);
    return parts;
}

__attribute__((constructor)) static void answer_queries(void)
{
    call_queries = (struct call_queries){comm_shape, type_parts};
}
