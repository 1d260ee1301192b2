/* Heat spreading over a square plate. Each rank holds one tile, puts its edges into its neighbours'
 * halos between two fences, and at the end all write one checkpoint with a collective call.
 * Usage: heat [TILE_EDGE [STEPS [FILE]]] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tile {
    MPI_Comm grid;
    int dims[2], at[2];
    int edge, padded; /* cells across, without and with the halo */
    double *cells;
    MPI_Win window;
    MPI_Datatype sides[2]; /* a row and a column */
};

static void make_tile(struct tile *tile, int edge)
{
    int size, rank;
    *tile = (struct tile){.edge = edge, .padded = edge + 2};
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, tile->dims);
    MPI_Cart_create(MPI_COMM_WORLD, 2, tile->dims, (int[]){1, 1}, 0, &tile->grid);
    MPI_Comm_rank(tile->grid, &rank);
    MPI_Cart_coords(tile->grid, rank, 2, tile->at);

    size_t bytes = sizeof(double) * tile->padded * tile->padded;
    MPI_Win_allocate((MPI_Aint)bytes, sizeof(double), MPI_INFO_NULL, tile->grid, &tile->cells,
                     &tile->window);
    memset(tile->cells, 0, bytes);
    tile->cells[tile->padded + 1] = rank == 0 ? 1000 : 0;
    MPI_Type_contiguous(edge, MPI_DOUBLE, &tile->sides[0]);
    MPI_Type_vector(edge, 1, tile->padded, MPI_DOUBLE, &tile->sides[1]);
    MPI_Type_commit(&tile->sides[0]);
    MPI_Type_commit(&tile->sides[1]);
}

static void exchange_halos(const struct tile *tile)
{
    int first = tile->padded + 1;
    MPI_Win_fence(MPI_MODE_NOPRECEDE, tile->window);
    for (int d = 0; d < 2; d++) {
        int before, after, step = d == 0 ? tile->padded : 1, last = first + (tile->edge - 1) * step;
        MPI_Datatype side = tile->sides[d];
        MPI_Cart_shift(tile->grid, d, 1, &before, &after);
        MPI_Put(tile->cells + first, 1, side, before, last + step, 1, side, tile->window);
        MPI_Put(tile->cells + last, 1, side, after, first - step, 1, side, tile->window);
    }
    MPI_Win_fence(MPI_MODE_NOSUCCEED, tile->window);
}

/* Returns the tile's heat. `next` gets the new cells without their halo. */
static double relax(const struct tile *tile, double *next)
{
    double heat = 0;
    int edge = tile->edge, padded = tile->padded;
    for (int y = 0; y < edge; y++)
        for (int x = 0; x < edge; x++) {
            const double *c = &tile->cells[(y + 1) * padded + x + 1];
            heat += next[y * edge + x] = 0.2 * (c[0] + c[-1] + c[1] + c[-padded] + c[padded]);
        }
    for (int y = 0; y < edge; y++)
        memcpy(&tile->cells[(y + 1) * padded + 1], &next[y * edge], sizeof(double) * edge);
    return heat;
}

static void write_checkpoint(const struct tile *tile, const double *cells, const char *path)
{
    int edge = tile->edge, whole[2] = {tile->dims[0] * edge, tile->dims[1] * edge};
    MPI_Datatype view;
    MPI_File file;
    MPI_Type_create_subarray(2, whole, (int[]){edge, edge},
                             (int[]){tile->at[0] * edge, tile->at[1] * edge}, MPI_ORDER_C,
                             MPI_DOUBLE, &view);
    MPI_Type_commit(&view);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(tile->grid, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 0, MPI_DOUBLE, view, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, cells, edge * edge, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Type_free(&view);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int edge = argc > 1 ? atoi(argv[1]) : 128, steps = argc > 2 ? atoi(argv[2]) : 100;
    struct tile tile;
    make_tile(&tile, edge);
    double *next = calloc((size_t)edge * edge, sizeof *next), heat = 0, total;

    double start = MPI_Wtime();
    for (int step = 0; step < steps; step++) {
        exchange_halos(&tile);
        heat = relax(&tile, next);
    }
    double solved = MPI_Wtime();
    write_checkpoint(&tile, next, argc > 3 ? argv[3] : "heat.dat");
    MPI_Reduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, 0, tile.grid);
    if (tile.at[0] == 0 && tile.at[1] == 0)
        printf("heat=%.3f solve=%.4fs checkpoint=%.4fs\n", total, solved - start,
               MPI_Wtime() - solved);

    free(next);
    MPI_Type_free(&tile.sides[0]);
    MPI_Type_free(&tile.sides[1]);
    MPI_Win_free(&tile.window);
    MPI_Comm_free(&tile.grid);
    MPI_Finalize();
    return 0;
}
