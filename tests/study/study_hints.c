/* Prints the hints in force for a new file. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int count, found;
    char key[MPI_MAX_INFO_KEY + 1], value[MPI_MAX_INFO_VAL + 1];
    MPI_File file;
    MPI_Info info;
    MPI_Init(&argc, &argv);
    MPI_File_open(MPI_COMM_WORLD, "hinted.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_get_info(file, &info);
    MPI_Info_get_nkeys(info, &count);
    for (int i = 0; i < count; i++) {
        MPI_Info_get_nthkey(info, i, key);
        MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &found);
        printf("%s %s\n", key, value);
    }
    MPI_Info_free(&info);
    MPI_File_close(&file);
    return MPI_Finalize();
}
