/* Seeded random accesses with close and distant pieces, in every form of call, for comparing what
 * reaches the file system. Usage: io_calls CASES. Case N uses the file case-N.dat. */
#include "support/draw.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum form { INDEPENDENT, NONBLOCKING, NONBLOCKING_ALL, SPLIT, ALL, FORMS = 2 * ALL + 2 };

enum { MEMORY = 1 << 16, FILE_SIZE = 16 << 20 };

static int rank, size;

struct access {
    enum form form;
    MPI_Offset offset;
    int count;
    MPI_Datatype type;
};

static void set_number(MPI_Info info, const char *key, int value)
{
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    MPI_Info_set(info, key, text);
}

static MPI_Comm draw_communicator(void)
{
    MPI_Comm comm;
    int kind = draw(8);
    if (kind == 0)
        MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, size / 2}, (int[]){0, 0}, 0, &comm);
    else
        MPI_Comm_split(MPI_COMM_WORLD, rank < (kind < 3 ? size - kind : size) ? 0 : MPI_UNDEFINED,
                       rank, &comm);
    return comm;
}

/* Every rank draws every rank's numbers, so that all stay in step. */
static int draw_own(int limit)
{
    int own = 0;
    for (int other = 0; other < size; other++) {
        int number = draw(limit);
        own = other == rank ? number : own;
    }
    return own;
}

static void draw_view(MPI_File file, MPI_Info info)
{
    static const int widest_gaps[] = {1, 1, 50, 3000, 20000};
    int block = 20 + draw(200), place = block + draw(widest_gaps[draw(5)]);
    MPI_Offset start = draw(2) * draw(5000);
    if (draw(5) == 0) {
        start += rank * (3000 + draw(2) * draw(9000));
        MPI_File_set_view(file, start, MPI_BYTE, MPI_BYTE, "native", info);
        return;
    }
    MPI_Datatype bytes, view;
    MPI_Type_contiguous(block, MPI_BYTE, &bytes);
    MPI_Type_create_resized(bytes, 0, (MPI_Aint)size * place, &view);
    MPI_Type_commit(&view);
    MPI_File_set_view(file, start + (MPI_Offset)rank * place, MPI_BYTE, view, "native", info);
    MPI_Type_free(&view);
    MPI_Type_free(&bytes);
}

static struct access draw_access(void)
{
    int form = draw(FORMS), same = draw(2), block = draw(3) ? 0 : 1 + draw(40);
    struct access access = {form < ALL ? (enum form)form : ALL, 0, 100 + draw(2400), MPI_BYTE};
    if (!same) {
        access.offset = draw_own(400);
        access.count = 100 + draw_own(2400);
        access.count *= draw_own(8) > 0;
    }
    if (block && access.count) {
        MPI_Type_vector(access.count / block, block, block + 1, MPI_BYTE, &access.type);
        MPI_Type_commit(&access.type);
        access.count = 1;
    }
    return access;
}

#define CALL(verb, file, access, data) \
    do { \
        MPI_Request request = MPI_REQUEST_NULL; \
        struct access a = (access); \
        if (a.form == INDEPENDENT) \
            MPI_File_##verb##_at(file, a.offset, data, a.count, a.type, MPI_STATUS_IGNORE); \
        if (a.form == NONBLOCKING) \
            MPI_File_i##verb##_at(file, a.offset, data, a.count, a.type, &request); \
        if (a.form == NONBLOCKING_ALL) \
            MPI_File_i##verb##_at_all(file, a.offset, data, a.count, a.type, &request); \
        if (a.form == SPLIT) { \
            MPI_File_##verb##_at_all_begin(file, a.offset, data, a.count, a.type); \
            MPI_File_##verb##_at_all_end(file, data, MPI_STATUS_IGNORE); \
        } \
        if (a.form == ALL) \
            MPI_File_##verb##_at_all(file, a.offset, data, a.count, a.type, MPI_STATUS_IGNORE); \
        MPI_Wait(&request, MPI_STATUS_IGNORE); \
    } while (0)

static void run_case(int seed, MPI_Comm comm)
{
    static char data[MEMORY];
    char name[32];
    MPI_Info infos[2]; /* of the open and of the view */
    MPI_Info_create(&infos[0]);
    MPI_Info_create(&infos[1]);
    if (draw(4))
        set_number(infos[draw(2)], "cb_nodes", 1 + draw(size + 1));
    if (draw(3))
        set_number(infos[draw(4) == 0], "cb_buffer_size", 200 + draw(4000));
    MPI_Info_set(infos[0], "romio_cb_write", "disable");
    MPI_File file;
    snprintf(name, sizeof name, "case-%d.dat", seed);
    MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, infos[0],
                  &file);
    MPI_File_set_size(file, FILE_SIZE);
    draw_view(file, infos[1]);
    struct access access = draw_access();
    CALL(write, file, access, data);
    MPI_Barrier(comm);
    CALL(read, file, access, data);
    MPI_File_close(&file);
    if (access.type != MPI_BYTE)
        MPI_Type_free(&access.type);
    MPI_Info_free(&infos[0]);
    MPI_Info_free(&infos[1]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    for (int seed = 1; seed <= strtol(argv[1], NULL, 10); seed++) {
        draw_state = (uint64_t)seed;
        MPI_Comm comm = draw_communicator();
        if (comm == MPI_COMM_NULL)
            continue;
        run_case(seed, comm);
        MPI_Comm_free(&comm);
    }
    MPI_Finalize();
    return 0;
}
