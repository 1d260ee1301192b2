/* The OTF2 archive being written, and its definitions, each made at its first use. */
#pragma once

#include "mpi/comm/comm.h"
#include "replay/formats/otf2_shared.h"
#include "summary/observer.h"

enum { ARCHIVE_POSIX, ARCHIVE_MPI_IO }; /* its I/O paradigms */
enum { ARCHIVE_OFFSET };                /* its attributes */

/* `path` is the anchor file if it ends in .otf2, and otherwise a folder for traces.otf2. */
bool archive_open(const struct run_description *run, const char *path, GError **error);
bool archive_close(sim_time end, GError **error);

OTF2_EvtWriter *archive_events(int rank);

/* For an operation of the trace schema. */
OTF2_RegionRef archive_region(int op);
OTF2_GroupRef archive_group(const struct group *group);
OTF2_CommRef archive_comm(const struct comm *comm);
OTF2_RmaWinRef archive_window(int id, const struct comm *comm);
OTF2_IoFileRef archive_file(const char *path);

/* A new one each time. `comm` is NULL for a POSIX file. */
OTF2_IoHandleRef archive_handle(const char *path, const struct comm *comm);
