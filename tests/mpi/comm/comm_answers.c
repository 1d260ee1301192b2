/* Prints what MPI_Dims_create answers, and the error class of each mistake, for comparison with
 * MPICH. One rank. An argument adds checks that only Farside passes. */
#include "support/expect.h"

#define WORLD MPI_COMM_WORLD
#define SHOW(call) printf("%s: %d\n", #call, error_class_of(call))

static int number, numbers[4];
static MPI_Comm comm;

static void show_dims(int ranks)
{
    printf("%d:", ranks);
    for (int count = 1; count <= 6; count++) {
        int dims[6] = {0};
        dims[1] = count == 6 && ranks % 3 == 0 ? 3 : 0;
        MPI_Dims_create(ranks, count, dims);
        for (int i = 0; i < count; i++)
            printf("%c%d", i ? 'x' : ' ', dims[i]);
    }
    printf("\n");
}

static void group_mistakes(void)
{
    MPI_Group world, group = MPI_GROUP_NULL;
    MPI_Comm_group(WORLD, &world);
    SHOW(MPI_Group_free(&group));
    SHOW(MPI_Group_size(MPI_GROUP_NULL, &number));
    SHOW(MPI_Group_incl(world, 1, (int[]){1}, &group));
    SHOW(MPI_Group_incl(world, -1, numbers, &group));
    SHOW(MPI_Group_excl(world, 1, (int[]){-1}, &group));
    SHOW(MPI_Group_range_incl(world, 1, (int[][3]){{0, 0, 0}}, &group));
    SHOW(MPI_Group_range_incl(world, 1, (int[][3]){{0, 1, 1}}, &group));
    SHOW(MPI_Group_range_incl(world, 1, (int[][3]){{0, 1, 2}}, &group));
    SHOW(MPI_Group_range_excl(world, 2, (int[][3]){{0, 0, 1}, {0, 0, 1}}, &group));
    SHOW(MPI_Group_translate_ranks(world, 1, (int[]){1}, world, numbers));
    SHOW(MPI_Comm_create_group(WORLD, world, -2, &comm));
    MPI_Group_free(&world);
}

static void communicator_mistakes(void)
{
    SHOW(MPI_Comm_free(&(MPI_Comm){WORLD}));
    SHOW(MPI_Comm_free(&(MPI_Comm){MPI_COMM_NULL}));
    SHOW(MPI_Comm_dup(MPI_COMM_NULL, &comm));
    SHOW(MPI_Comm_rank(WORLD, NULL));
    SHOW(MPI_Comm_remote_size(WORLD, &number));
    SHOW(MPI_Intercomm_create(WORLD, 1, WORLD, 0, 0, &comm));
    SHOW(MPI_Intercomm_create(WORLD, 0, WORLD, 0, 0, &comm));
    SHOW(MPI_Intercomm_create(WORLD, 0, WORLD, 3, 0, &comm));
}

static void topology_mistakes(void)
{
    SHOW(MPI_Dims_create(7, 2, (int[]){2, 0}));
    SHOW(MPI_Dims_create(8, 2, (int[]){-2, 0}));
    SHOW(MPI_Dims_create(8, -1, numbers));
    SHOW(MPI_Cart_create(WORLD, 1, (int[]){2}, numbers, 0, &comm));
    SHOW(MPI_Cart_create(WORLD, -1, numbers, numbers, 0, &comm));
    SHOW(MPI_Cart_map(WORLD, 1, (int[]){2}, numbers, &number));
    SHOW(MPI_Cartdim_get(WORLD, &number));
    SHOW(MPI_Graph_create(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &comm));
    SHOW(MPI_Graph_create(WORLD, 1, (int[]){1}, (int[]){4}, 0, &comm));
    SHOW(MPI_Dist_graph_neighbors_count(WORLD, numbers, numbers + 1, numbers + 2));
    MPI_Cart_create(WORLD, 2, (int[]){1, 1}, (int[]){0, 1}, 0, &comm);
    SHOW(MPI_Cart_rank(comm, (int[]){1, 0}, &number));
    SHOW(MPI_Cart_coords(comm, 1, 2, numbers));
    SHOW(MPI_Cart_coords(comm, 0, 1, numbers));
    SHOW(MPI_Cart_shift(comm, 2, 1, numbers, numbers + 1));
    SHOW(MPI_Graphdims_get(comm, numbers, numbers + 1));
    MPI_Comm_free(&comm);
}

/* MPICH lets these through, or crashes. */
static void mistakes_that_mpich_misses(void)
{
    MPI_Group world, group;
    MPI_Comm_group(WORLD, &world);
    EXPECT_CLASS(MPI_Group_incl(world, 2, (int[]){0, 0}, &group), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Intercomm_merge(WORLD, 0, &comm), MPI_ERR_COMM);
    MPI_Group_free(&world);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (argc > 1)
        mistakes_that_mpich_misses();
    group_mistakes();
    communicator_mistakes();
    topology_mistakes();
    for (int ranks = 1; ranks <= 5000; ranks++)
        show_dims(ranks);
    for (int nodes = 1; nodes <= 1000; nodes++)
        show_dims(nodes * 1344);
    show_dims(1 << 20);
    MPI_Finalize();
}
