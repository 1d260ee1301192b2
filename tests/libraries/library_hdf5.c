/* Writes a matrix to the named file collectively, by blocks of columns, as a contiguous, a chunked
 * and a compressed data set. Each rank then reads blocks of rows back. */
#include "support/expect.h"

#include <hdf5.h>
#include <stdbool.h>
#include <stdlib.h>

enum { BLOCK = 24 };

static int rank;
static hsize_t side;

static int value_at(hsize_t row, hsize_t column)
{
    return (int)(row * 1000 + column / 3);
}

static void transfer(hid_t set, bool write, const hsize_t start[2], const hsize_t count[2],
                     int *data)
{
    hid_t in_file = H5Dget_space(set), in_memory = H5Screate_simple(2, count, NULL);
    hid_t how = H5Pcreate(H5P_DATASET_XFER);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL);
    H5Pset_dxpl_mpio(how, H5FD_MPIO_COLLECTIVE);
    EXPECT((write ? H5Dwrite(set, H5T_NATIVE_INT, in_memory, in_file, how, data)
                  : H5Dread(set, H5T_NATIVE_INT, in_memory, in_file, how, data)) >= 0);
    H5D_mpio_actual_io_mode_t mode;
    H5Pget_mpio_actual_io_mode(how, &mode);
    EXPECT(!write || mode != H5D_MPIO_NO_COLLECTIVE);
    H5Pclose(how);
    H5Sclose(in_memory);
    H5Sclose(in_file);
}

static void write_columns(hid_t file, const char *name, bool chunked, bool compressed, int *data)
{
    hid_t space = H5Screate_simple(2, (hsize_t[]){side, side}, NULL);
    hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    if (chunked) /* chunks straddle the ranks' blocks */
        H5Pset_chunk(layout, 2, (hsize_t[]){10, 17});
    if (compressed)
        H5Pset_deflate(layout, 6);
    hid_t set = H5Dcreate2(file, name, H5T_NATIVE_INT, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    EXPECT(set >= 0);
    hsize_t first = (hsize_t)rank * BLOCK;
    for (hsize_t i = 0; i < side * BLOCK; i++)
        data[i] = value_at(i / BLOCK, first + i % BLOCK);
    transfer(set, true, (hsize_t[]){0, first}, (hsize_t[]){side, BLOCK}, data);
    H5Dclose(set);
    H5Pclose(layout);
    H5Sclose(space);
}

static void check_rows(hid_t file, const char *name, int *data)
{
    hid_t set = H5Dopen2(file, name, H5P_DEFAULT);
    hsize_t first = (hsize_t)rank * BLOCK;
    transfer(set, false, (hsize_t[]){first, 0}, (hsize_t[]){BLOCK, side}, data);
    for (hsize_t i = 0; i < side * BLOCK; i++)
        EXPECT(data[i] == value_at(first + i / side, i % side));
    if (rank == 0)
        printf("%s takes %llu bytes\n", name, (unsigned long long)H5Dget_storage_size(set));
    H5Dclose(set);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"contiguous", "chunked", "compressed"};
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    side = (hsize_t)size * BLOCK;
    int *data = malloc(side * BLOCK * sizeof *data);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);

    hid_t file = H5Fcreate(argv[1], H5F_ACC_TRUNC, H5P_DEFAULT, access);
    for (int i = 0; i < 3; i++)
        write_columns(file, names[i], i >= 1, i == 2, data);
    EXPECT(H5Fclose(file) >= 0);
    file = H5Fopen(argv[1], H5F_ACC_RDONLY, access);
    for (int i = 0; i < 3; i++)
        check_rows(file, names[i], data);
    EXPECT(H5Fclose(file) >= 0);

    H5Pclose(access);
    free(data);
    return MPI_Finalize();
}
