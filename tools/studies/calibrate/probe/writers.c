/* The ranks that use files. */
#include "probe.h"

struct writers writers_join(const struct trial *trial)
{
    int spacing = job.size / trial->writers;
    struct writers writers = {MPI_COMM_NULL, job.rank / spacing};
    int writes = job.rank % spacing == 0 && writers.mine < trial->writers;
    MPI_Comm_split(MPI_COMM_WORLD, writes ? 0 : MPI_UNDEFINED, job.rank, &writers.comm);
    return writers;
}

void writers_leave(struct writers *writers)
{
    if (writers->comm != MPI_COMM_NULL)
        MPI_Comm_free(&writers->comm);
    MPI_Barrier(MPI_COMM_WORLD);
}

int writer_shifted(const struct trial *trial, int writer, long long nodes)
{
    int spacing = job.size / trial->writers;
    return (int)((writer + nodes * ((job.ranks_per_node + spacing - 1) / spacing)) %
                 trial->writers);
}
