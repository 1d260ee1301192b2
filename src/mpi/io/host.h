/* Names of files on the host. With io.data=discard the host is only looked at, and in a replay not
 * even that: what the run creates and deletes is then kept in memory. */
#pragma once

#include "base/host_file.h"
#include "models/storage/storage.h"
#include "mpi/object/info.h"

/* Stands where an errno would, for a write that does not fit on the modelled devices. */
enum { ERRNO_MODEL_FULL = -1 };

void host_init(void);

/* Whether real bytes are read and written. */
bool host_stores_data(void);

/* What an open found. */
struct host_answer {
    int error; /* an errno, or 0 */
    bool existed;
    int64_t size;
    struct host_file *file; /* NULL unless real bytes are stored */
};

/* The hints of ROMIO_HINTS for the running rank's open, as a new info object. A replay takes those
 * that were recorded, unless the variable is set. */
struct info *host_system_hints(void);

/* These act for the running rank, and emit an io_note_event. Paths are from storage_path. */
struct host_answer host_open(const char *path, int amode, const struct info *system_hints);
int host_delete(const char *path);

/* The same without a note, for MPI_MODE_DELETE_ON_CLOSE. */
int host_unlink(const char *path);

/* Counts the groups that have a path open. Returns whether there was no other. */
bool host_attach(const char *path, struct storage_file *storage);
void host_detach(const char *path);

/* The MPI error for an errno, in a call that tried to `verb` the file. */
int host_error(int error, const char *verb, const char *path);
