/* Each rank writes, then reads, one column of an HDF5 data set, collectively. */
#include <hdf5.h>

enum { ROWS = 512, COLUMNS = 32 };

int main(int argc, char **argv)
{
    static double values[ROWS * COLUMNS];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    hid_t file = H5Fcreate("columns.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hsize_t whole[] = {ROWS, COLUMNS * size}, part[] = {ROWS, COLUMNS}, at[] = {0, COLUMNS * rank};
    hid_t space = H5Screate_simple(2, whole, NULL), memory = H5Screate_simple(2, part, NULL);
    hid_t set =
        H5Dcreate(file, "values", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, at, NULL, part, NULL);
    int failed = H5Dwrite(set, H5T_NATIVE_DOUBLE, memory, space, transfer, values) < 0 ||
                 H5Dread(set, H5T_NATIVE_DOUBLE, memory, space, transfer, values) < 0;
    /* The file is left for HDF5 to close, which it does from inside MPI_Finalize. */
    MPI_Finalize();
    return failed;
}
