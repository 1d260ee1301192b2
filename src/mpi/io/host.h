/* MPI-IO's files on the host. A replay does not look at the host: what it creates and deletes is
 * kept in memory. */
#pragma once

#include "models/storage/storage.h"
#include "mpi/object/info.h"
#include "overlay/discard/discard.h"
#include "overlay/host_file.h"

/* Stands where an errno would, for a write that does not fit on the modelled devices. */
enum { ERRNO_MODEL_FULL = -1 };

/* What rank 0 of an open has found. */
struct host_answer {
    int error; /* an errno, or 0 */
    bool existed;
    int64_t size;
    const char *path;       /* the model's; interned */
    struct host_link *link; /* unless there is an error */
    dev_t device;           /* of a file that existed on the host */
    ino_t inode;
};

/* Between a group's open file and the host. */
struct host_link {
    char *name;             /* absolute; NULL in a replay */
    struct host_file *file; /* NULL in a replay */
    dev_t device;           /* as in the answer */
    ino_t inode;
    bool is_postponed; /* `file` is open only for reading until it is first changed */
    struct discard_file discard;
    struct known_file *known;
    const struct storage_file *storage;
};

/* The hints of ROMIO_HINTS for the running rank's open, as a new info object. A replay takes those
 * that were recorded, unless the variable is set. */
struct info *host_system_hints(void);

/* These act for the running rank, and emit an io_note_event. `name` is as the program gave it. */
struct host_answer host_open(const char *name, int amode, const struct info *system_hints);
struct host_answer host_delete(const char *name);

/* What the running rank finds under `name`, beside the file that another node has open. */
enum host_likeness { HOST_ABSENT, HOST_SAME, HOST_OTHER };
enum host_likeness host_compare(const struct host_link *link, const char *name);

/* Call this once the model has the file open. Returns whether no other group has. */
bool host_attach(struct host_link *link, struct storage_file *storage);

/* These return an errno. The last frees the link, and with `remove` deletes the file. */
int host_make_writable(struct host_link *link, bool emptied);
int host_resize(struct host_link *link, int64_t size);
int host_allocate(struct host_link *link, int64_t size);
int host_close(struct host_link *link, const char *path, bool remove);

/* Takes the errno of making the file longer, and returns what is left of it. With io.data=discard,
 * a file may be longer than the host allows. */
int host_note_size(struct host_link *link, int error);

/* While any write to a file is under way, its sizes in the model and on the host may differ. */
void host_count_writes(struct host_link *link, int change);

/* Brings the two sizes into step: a child process may have changed the host's. It acts for the
 * running rank. */
void host_settle_size(struct host_link *link, const char *path);

/* The MPI error for an errno, in a call that tried to `verb` the file. If the host is at fault and
 * not the program, it ends the run. */
int host_error(int error, const char *verb, const char *path);
