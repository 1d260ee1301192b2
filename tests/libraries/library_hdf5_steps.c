/* Reopens a file again and again, and adds groups with attributes and data sets of many lengths.
 * Rank 0 then reads all the metadata through POSIX calls, and prints the file's host space.
 * The argument is serial, parallel, or collective for metadata that is written collectively. */
#include "support/expect.h"

#include <hdf5.h>
#include <string.h>
#include <sys/stat.h>

enum { OPENINGS = 4, STEPS = 200, CHUNKS = 16, LONGEST_CHUNK = 4000, ATTRIBUTES = 6 };

static int rank, ranks;

static hsize_t chunk_of(int step)
{
    return 20 + (hsize_t)step * 997 % (LONGEST_CHUNK - 20);
}

static const char *name_of(const char *kind, int number)
{
    static char name[32];
    sprintf(name, "%s%d", kind, number);
    return name;
}

static void write_step(hid_t file, int step)
{
    static int data[CHUNKS * LONGEST_CHUNK];
    hsize_t chunk = chunk_of(step), all = chunk * CHUNKS, own = all / ranks, first = own * rank;
    hid_t group = H5Gcreate2(file, name_of("step", step), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, &all, NULL), memory = H5Screate_simple(1, &own, NULL);
    hid_t layout = H5Pcreate(H5P_DATASET_CREATE), scalar = H5Screate(H5S_SCALAR);
    H5Pset_chunk(layout, 1, &chunk);
    hid_t set = H5Dcreate2(group, "data", H5T_NATIVE_INT, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, NULL, &own, NULL);
    memset(data, 0x55, sizeof data);
    EXPECT(H5Dwrite(set, H5T_NATIVE_INT, memory, space, H5P_DEFAULT, data) >= 0);
    for (int i = 0; i < ATTRIBUTES; i++) {
        hid_t note =
            H5Acreate2(group, name_of("note", i), H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT);
        EXPECT(H5Awrite(note, H5T_NATIVE_INT, &(int){step + i}) >= 0 && H5Aclose(note) >= 0);
    }
    EXPECT(H5Dclose(set) >= 0 && H5Gclose(group) >= 0);
}

static void check_step(hid_t file, int step)
{
    hid_t group = H5Gopen2(file, name_of("step", step), H5P_DEFAULT);
    hid_t set = H5Dopen2(group, "data", H5P_DEFAULT);
    EXPECT(H5Dget_storage_size(set) == chunk_of(step) * CHUNKS * sizeof(int));
    for (int i = 0, value; i < ATTRIBUTES; i++) {
        hid_t note = H5Aopen(group, name_of("note", i), H5P_DEFAULT);
        EXPECT(H5Aread(note, H5T_NATIVE_INT, &value) >= 0 && value == step + i);
        H5Aclose(note);
    }
    EXPECT(H5Dclose(set) >= 0 && H5Gclose(group) >= 0);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    if (strcmp(argv[1], "serial") != 0)
        H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_coll_metadata_write(access, strcmp(argv[1], "collective") == 0);
    for (int step = 0; step < STEPS;) {
        hid_t file = step == 0 ? H5Fcreate("steps.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access)
                               : H5Fopen("steps.h5", H5F_ACC_RDWR, access);
        for (int i = 0; i < STEPS / OPENINGS; i++)
            write_step(file, step++);
        EXPECT(H5Fclose(file) >= 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        hid_t file = H5Fopen("steps.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
        for (int step = 0; step < STEPS; step++)
            check_step(file, step);
        struct stat status;
        EXPECT(H5Fclose(file) >= 0 && stat("steps.h5", &status) == 0);
        printf("%ld\n", status.st_blocks * 512);
    }
    return MPI_Finalize();
}
