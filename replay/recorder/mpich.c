#include "replay/recorder/mpich.h"

#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void add_topology(MPI_Comm comm, struct call_comm_shape *shape)
{
    int kind;
    PMPI_Topo_test(comm, &kind);
    if (kind == MPI_CART) {
        PMPI_Cartdim_get(comm, &shape->dimensions);
        shape->sources = shape->destinations = 2 * shape->dimensions;
    } else if (kind == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, shape->rank, &shape->sources);
        shape->destinations = shape->sources;
    } else if (kind == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &shape->sources, &shape->destinations, &(int){0});
    }
}

static struct call_comm_shape comm_shape(int comm)
{
    struct call_comm_shape shape = {0};
    int inter;
    if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &inter) != MPI_SUCCESS)
        return shape;
    shape.inter = inter;
    PMPI_Comm_rank(comm, &shape.rank);
    PMPI_Comm_size(comm, &shape.size);
    (inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &shape.remote_size);
    add_topology(comm, &shape);
    return shape;
}

static int64_t type_parts(int datatype)
{
    MPI_Count integers, addresses, counts, parts = 0;
    PMPI_Type_get_envelope_c(datatype, &integers, &addresses, &counts, &parts, &(int){0});
    return parts;
}

const struct call_queries mpich_queries = {comm_shape, type_parts};

static int give_status(void *kept, MPI_Status *status)
{
    *status = *(MPI_Status *)kept;
    return MPI_SUCCESS;
}

static int free_status(void *kept)
{
    free(kept);
    return MPI_SUCCESS;
}

static int ignore_cancel(void *kept, int complete)
{
    (void)kept, (void)complete;
    return MPI_SUCCESS;
}

void mpich_separate_request(const struct call *call)
{
    int made = call_find_made(call->id, CALL_KIND_REQUEST);
    if (made < 0)
        return;
    MPI_Request *request = (MPI_Request *)call->arguments[made];
    bool shared = (unsigned)*request >> 30 == 1;
    MPI_Status *status = shared ? calloc(1, sizeof *status) : NULL;
    if (!status)
        return;
    PMPI_Wait(request, status);
    PMPI_Grequest_start(give_status, free_status, ignore_cancel, status, request);
    PMPI_Grequest_complete(*request);
}

static void add_system_hints(FILE *note)
{
    const char *path = getenv("ROMIO_HINTS");
    FILE *file = fopen(path ? path : "/etc/romio-hints", "re");
    char line[2 * MPI_MAX_INFO_VAL], key[MPI_MAX_INFO_KEY + 1], value[MPI_MAX_INFO_VAL + 1];
    while (file && fgets(line, sizeof line, file))
        if (sscanf(line, "%255s %1024s", key, value) == 2 && *key != '#')
            fprintf(note, "hint %s %s\n", key, value);
    if (file)
        fclose(file);
    const char *of_cray = getenv("MPICH_MPIIO_HINTS");
    if (!of_cray)
        return;
    fputs("hint MPICH_MPIIO_HINTS ", note);
    for (; *of_cray; of_cray++)
        fputc(*of_cray == '\n' ? ' ' : *of_cray, note);
    fputc('\n', note);
}

char *mpich_describe_file(const struct call *call)
{
    bool opening = call->id == CALL_File_open;
    const char *name = (const char *)call_argument(call, CALL_KIND_TEXT);
    char *text = NULL;
    size_t length;
    if (!name || (opening && comm_shape((int)call->arguments[0]).rank != 0))
        return NULL;
    FILE *note = open_memstream(&text, &length);
    if (!note)
        return NULL;
    /* ROMIO takes what precedes a colon for a file system's name. */
    const char *colon = strchr(name, ':');
    struct stat status;
    if (stat(colon ? colon + 1 : name, &status) == 0)
        fprintf(note, "size %jd\n", (intmax_t)status.st_size);
    else if (errno == ENOENT)
        fputs("absent\n", note);
    else
        fprintf(note, "errno %d\n", errno);
    if (opening)
        add_system_hints(note);
    fclose(note);
    return text;
}
