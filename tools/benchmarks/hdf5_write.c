/* Writes a matrix of doubles collectively with HDF5, each rank a block of its columns.
 * Usage: hdf5_write SIDE FILE. Rank 0 prints: hdf5 ranks=P time=SECONDS. */
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc != 3)
        return MPI_Abort(MPI_COMM_WORLD, 2);
    hsize_t side = strtoull(argv[1], NULL, 10), whole[2] = {side, side};
    hsize_t part[2] = {side, side / (hsize_t)size}, start[2] = {0, part[1] * (hsize_t)rank};
    double *block = malloc(part[0] * part[1] * sizeof *block);
    for (hsize_t i = 0; i < part[0] * part[1]; i++)
        block[i] = (double)i;
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), how = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(how, H5FD_MPIO_COLLECTIVE);
    hid_t in_file = H5Screate_simple(2, whole, NULL), in_memory = H5Screate_simple(2, part, NULL);

    MPI_Barrier(MPI_COMM_WORLD);
    double begin = MPI_Wtime();
    hid_t file = H5Fcreate(argv[2], H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hid_t set = H5Dcreate2(file, "matrix", H5T_NATIVE_DOUBLE, in_file, H5P_DEFAULT, H5P_DEFAULT,
                           H5P_DEFAULT);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, part, NULL);
    int failed = H5Dwrite(set, H5T_NATIVE_DOUBLE, in_memory, in_file, how, block) < 0 ||
                 H5Dclose(set) < 0 || H5Fclose(file) < 0;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0 && !failed)
        printf("hdf5 ranks=%d time=%.9f\n", size, MPI_Wtime() - begin);
    free(block);
    MPI_Finalize();
    return failed;
}
