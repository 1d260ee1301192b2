/* otf2_script RANKS: writes script.otf2 from lines of standard input, "RANK MICROSECONDS RECORD
 * ARGUMENTS". It defines MPI_COMM_WORLD, a window on it, and a file with three handles: 0 of
 * MPI-IO, 1 of POSIX and 2 of NetCDF. A region's argument is its name, and all others are numbers.
 */
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 16, MOST_STRINGS = 256 };

static OTF2_GlobalDefWriter *definitions;
static char *strings[MOST_STRINGS];

/* Each string is also the region of that name. */
static uint32_t name(const char *text)
{
    uint32_t id = 0;
    while (strings[id] && strcmp(strings[id], text) != 0)
        id++;
    if (strings[id])
        return id;
    strings[id] = strdup(text);
    OTF2_GlobalDefWriter_WriteString(definitions, id, text);
    OTF2_GlobalDefWriter_WriteRegion(
        definitions, id, id, id, id, OTF2_REGION_ROLE_FUNCTION,
        strncmp(text, "MPI_", 4) ? OTF2_PARADIGM_USER : OTF2_PARADIGM_MPI, 0, id, 0, 0);
    return id;
}

static void define(int ranks)
{
    const char *const paradigms[] = {"MPI-IO", "POSIX", "NetCDF"};
    uint64_t members[MOST_RANKS];
    uint32_t none = name("");
    OTF2_GlobalDefWriter_WriteClockProperties(definitions, 1000000, 0, 1000000000, 0);
    for (int rank = 0; rank < ranks; rank++)
        OTF2_GlobalDefWriter_WriteLocation(definitions, members[rank] = rank, none,
                                           OTF2_LOCATION_TYPE_CPU_THREAD, 0, rank);
    for (int group = 0; group < 2; group++)
        OTF2_GlobalDefWriter_WriteGroup(definitions, group, none,
                                        group ? OTF2_GROUP_TYPE_COMM_GROUP
                                              : OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                        OTF2_PARADIGM_MPI, 0, ranks, members);
    OTF2_GlobalDefWriter_WriteComm(definitions, 0, none, 1, OTF2_UNDEFINED_COMM, 0);
    OTF2_GlobalDefWriter_WriteRmaWin(definitions, 0, none, 0, 0);
    OTF2_GlobalDefWriter_WriteIoRegularFile(definitions, 0, name("/data"), 0);
    for (int i = 0; i < 3; i++) {
        uint32_t id = name(paradigms[i]);
        OTF2_GlobalDefWriter_WriteIoParadigm(definitions, i, id, id, 0, 0, 0, NULL, NULL, NULL);
        OTF2_GlobalDefWriter_WriteIoHandle(definitions, i, none, 0, i, 0,
                                           i ? OTF2_UNDEFINED_COMM : 0, OTF2_UNDEFINED_IO_HANDLE);
    }
}

#define RECORD(Name, ...) \
    if (strcmp(record, #Name) == 0) \
    return OTF2_EvtWriter_##Name(writer, NULL, time, __VA_ARGS__)

static int add(OTF2_EvtWriter *writer, uint64_t time, const char *record, char *rest)
{
    uint64_t n[6];
    RECORD(Enter, name(strtok(rest, " \n")));
    RECORD(Leave, name(strtok(rest, " \n")));
    for (int i = 0; i < 6; i++)
        n[i] = strtoull(rest, &rest, 10);
    RECORD(BufferFlush, n[0]);
    RECORD(MeasurementOnOff, n[0]);
    RECORD(MpiSend, n[0], 0, 0, n[1]);
    RECORD(MpiRecv, n[0], 0, 0, n[1]);
    RECORD(MpiIrecvRequest, n[0]);
    RECORD(MpiRequestCancelled, n[0]);
    RECORD(MpiCollectiveEnd, n[0], 0, 0, n[1], n[2]);
    RECORD(RmaGroupSync, n[0], 0, 1);
    RECORD(IoCreateHandle, n[0], OTF2_IO_ACCESS_MODE_READ_WRITE, n[1], n[2]);
    RECORD(IoDestroyHandle, n[0]);
    RECORD(IoOperationBegin, n[0], n[1], 0, n[2], 0);
    RECORD(IoOperationComplete, n[0], n[1], 0);
    RECORD(IoAcquireLock, n[0], OTF2_LOCK_EXCLUSIVE);
    RECORD(IoDeleteFile, n[0], 0);
    return OTF2_ERROR_INVALID_RECORD;
}

static OTF2_FlushType always(void *data, OTF2_FileType type, OTF2_LocationRef location,
                             void *caller, bool last)
{
    return OTF2_FLUSH;
}

int main(int argc, char **argv)
{
    OTF2_EvtWriter *writers[MOST_RANKS];
    int ranks = atoi(argv[1]), rank, used, failed = 0;
    OTF2_Archive *archive = OTF2_Archive_Open(".", "script", OTF2_FILEMODE_WRITE, 1 << 20, 1 << 20,
                                              OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_FlushCallbacks flushing = {always, NULL};
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    define(ranks);
    for (rank = 0; rank < ranks; rank++)
        writers[rank] = OTF2_Archive_GetEvtWriter(archive, rank);
    uint64_t time;
    for (char line[256], record[32]; !failed && fgets(line, sizeof line, stdin);)
        failed = sscanf(line, "%d %" SCNu64 " %31s%n", &rank, &time, record, &used) != 3 ||
                 add(writers[rank], time, record, line + used) != OTF2_SUCCESS;
    for (rank = 0; rank < ranks; rank++)
        OTF2_Archive_CloseEvtWriter(archive, writers[rank]);
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS || failed;
}
