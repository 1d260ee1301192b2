/* Grids and graphs, on four ranks or more. */
#include "support/expect.h"

#define WORLD MPI_COMM_WORLD

static int rank, size;

static int kind_of(MPI_Comm comm)
{
    int kind;
    MPI_Topo_test(comm, &kind);
    return kind;
}

/* Rows of two, which wrap round; the columns do not. */
static void grid(void)
{
    MPI_Comm made, copy, column;
    int rows = size / 2, row = rank / 2, dims[2], periods[2], coords[2], from, to, around[4];
    MPI_Cart_create(WORLD, 2, (int[]){rows, 2}, (int[]){0, 1}, 0, &made);
    EXPECT((made == MPI_COMM_NULL) == (row == rows));
    if (made == MPI_COMM_NULL)
        return;
    MPI_Comm_dup(made, &copy);
    MPI_Comm_free(&made);
    EXPECT(kind_of(copy) == MPI_CART);
    MPI_Cart_get(copy, 2, dims, periods, coords);
    EXPECT(dims[0] == rows && !periods[0] && periods[1]);
    EXPECT(coords[0] == row && coords[1] == rank % 2);
    MPI_Cart_rank(copy, (int[]){row, coords[1] - 5}, &to);
    EXPECT(to == (rank ^ 1));
    MPI_Cart_shift(copy, 0, 1, &from, &to);
    EXPECT(from == (row > 0 ? rank - 2 : MPI_PROC_NULL));
    EXPECT(to == (row < rows - 1 ? rank + 2 : MPI_PROC_NULL));
    around[0] = around[1] = MPI_PROC_NULL;
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, around, 1, MPI_INT, copy);
    EXPECT(around[0] == from && around[1] == to && around[2] == (rank ^ 1));
    MPI_Cart_sub(copy, (int[]){1, 0}, &column);
    MPI_Cart_get(column, 1, dims, periods, coords);
    EXPECT(dims[0] == rows && !periods[0] && coords[0] == row);
    MPI_Allreduce(&rank, &to, 1, MPI_INT, MPI_MIN, column);
    EXPECT(to == rank % 2);
    MPI_Comm_free(&column);
    MPI_Comm_free(&copy);
}

static void graph(void)
{
    MPI_Comm made;
    int nodes, count, index[3], edges[4];
    MPI_Graph_create(WORLD, 3, (int[]){2, 3, 4}, (int[]){2, 1, 0, 0}, 1, &made);
    EXPECT((made == MPI_COMM_NULL) == (rank >= 3));
    if (made == MPI_COMM_NULL)
        return;
    MPI_Graphdims_get(made, &nodes, &count);
    EXPECT(kind_of(made) == MPI_GRAPH && nodes == 3 && count == 4);
    MPI_Graph_get(made, 3, 4, index, edges);
    EXPECT(index[1] == 3 && edges[0] == 2 && edges[3] == 0);
    MPI_Graph_neighbors_count(made, rank, &count);
    MPI_Graph_neighbors(made, rank, count, edges);
    EXPECT(count == (rank == 0 ? 2 : 1) && edges[0] == (rank == 0 ? 2 : 0));
    MPI_Comm_free(&made);
}

/* Each rank has one edge to the next, whose weight is ten more than its source. */
static void expect_ring(MPI_Comm ring, int wanted_weighted)
{
    int in, out, weighted, from, to, from_weight, to_weight, value;
    MPI_Dist_graph_neighbors_count(ring, &in, &out, &weighted);
    EXPECT(kind_of(ring) == MPI_DIST_GRAPH && in == 1 && out == 1 && weighted == wanted_weighted);
    MPI_Dist_graph_neighbors(ring, 1, &from, &from_weight, 1, &to, &to_weight);
    EXPECT(from == (rank + size - 1) % size && to == (rank + 1) % size);
    EXPECT(!weighted || (from_weight == from + 10 && to_weight == rank + 10));
    MPI_Neighbor_alltoall(&rank, 1, MPI_INT, &value, 1, MPI_INT, ring);
    EXPECT(value == from);
    MPI_Comm_free(&ring);
}

static void distributed_graphs(void)
{
    MPI_Comm ring;
    int previous = (rank + size - 1) % size, next = (rank + 1) % size, after = (rank + 2) % size;
    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, &(int){previous + 10}, 1, &next,
                                   &(int){rank + 10}, MPI_INFO_NULL, 0, &ring);
    expect_ring(ring, 1);
    MPI_Dist_graph_create(WORLD, 1, &next, &(int){1}, &after, &(int){next + 10}, MPI_INFO_NULL, 0,
                          &ring);
    expect_ring(ring, 1);
    MPI_Dist_graph_create(WORLD, 1, &rank, &(int){1}, &next, MPI_UNWEIGHTED, MPI_INFO_NULL, 0,
                          &ring);
    expect_ring(ring, 0);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    EXPECT(kind_of(WORLD) == MPI_UNDEFINED);
    grid();
    graph();
    distributed_graphs();
    MPI_Finalize();
    puts("done");
}
