/* What a file system's work costs. These functions change time and never data. None blocks: each
 * runs its `done` as a later event, when the client's system call would return. */
#pragma once

#include "base/range.h"
#include "engine/engine.h"
#include "event/layout.h"
#include "platform/platform.h"

/* One for each path, or for each path and node on a node-local file system. It lasts all run. */
struct storage_file;

struct storage_layout {
    const char *type;    /* "nfs", "lustre", "gpfs", "beegfs", "local", "burst_buffer", "default" */
    int64_t stripe_size; /* a block, on GPFS; 0 if the file is not striped */
    int stripe_count;
    /* NULL unless it is progressive. The size and count are then what Lustre told the first who has
     * it open: those of the last component that it reaches, or of the very last if it is empty. */
    const struct layout_component *components;
};

struct storage_open {
    bool create;  /* the file did not exist, and this call makes it */
    int64_t size; /* what it holds already, if the model has not met it */
    /* For a file being created; 0 takes the file system's own. */
    int64_t stripe_size;
    int stripe_count;
    bool overstripe; /* the count may pass that of the targets, as with lfs setstripe -C */
    bool append;     /* Lustre gives such a file one stripe */
    const struct storage_file *beside; /* if not NULL, the file is on the same disk as that */
    /* If not NULL, the file is that one's part on another disk. It shrinks, moves and goes with it.
     */
    struct storage_file *whole;
};

enum storage_op { STORAGE_READ, STORAGE_WRITE };

enum storage_flag {
    STORAGE_DIRECT = 1,      /* past the client's caches, as with O_DIRECT */
    STORAGE_UNLISTED = 2,    /* the model's own, which emits no access_event */
    STORAGE_SYNCHRONOUS = 4, /* a write that returns when it is committed, as with O_SYNC */
    STORAGE_APPEND = 8,      /* a write that must find the end of the file, as with O_APPEND */
};

/* Builds the platform's file systems, or the default one. It adds their servers to the platform,
 * so it comes before network_init. */
bool storage_init(struct platform *platform, const struct settings *settings, GError **error);

/* The platform's file systems for people to read: whole lines, indented by two spaces. It adds no
 * servers, and fails as storage_init would. */
char *storage_describe(const struct platform *platform, const struct settings *settings,
                       GError **error);

/* The layout of a new file at `path`, or in that folder. NULL if that is not on Lustre. */
const struct storage_layout *storage_layout_at(const char *path);

bool storage_has_lustre(void);

/* Names the user's folders that gave no file a layout and do not exist. A program may make them, so
 * this is for the end of a run. */
void storage_warn_of_stray_layouts(void);

/* A value of fs.layouts that storage_init has taken, for a replay in any folder. */
char *storage_portable_layouts(const char *text);

/* `path` is as the program wrote it, made absolute only if it is outside the folder in which the
 * run started; storage_path does that for a rank whose working folder is `folder`. */
char *storage_path(const char *folder, const char *path);

/* The same for an absolute path without links. A folder that the platform or fs.map names keeps
 * that name, wherever the host's links lead it. */
char *storage_path_of_resolved(const char *resolved);

/* Returns the file at once, so that its layout can be read before `done`. */
struct storage_file *storage_open(struct place client, const char *path,
                                  const struct storage_open *how, struct callback done);
void storage_close(struct storage_file *file, struct place client, struct callback done);

const struct storage_layout *storage_layout(const struct storage_file *file);

/* The most stripes that a new file beside it could ask for; 0 if files have no say. */
int storage_most_stripes(const struct storage_file *file);

/* Lustre refuses a size that is not a multiple of 64 KiB, and with it the count. */
bool storage_takes_stripe_size(const struct storage_file *file, int64_t size);

/* Its size after all the writes and resizes that have been started. */
int64_t storage_size(const struct storage_file *file);

/* NULL unless the model has met the file, and it still exists. */
struct storage_file *storage_find(struct place client, const char *path);

bool storage_is_open(const struct storage_file *file);

/* Whether it is on a file system of type local, which a SimGrid <disk> is not. */
bool storage_is_node_local(const struct storage_file *file);

/* For a change that was made outside the model. It takes no time. */
void storage_set_size(struct storage_file *file, int64_t size);

/* One pread or pwrite, which --accesses lists as it is asked for. Only the part of a read that is
 * inside the file costs transfer time. Returns false, with nothing done and `done` never run, if a
 * write does not fit on the modelled devices. */
bool storage_access(struct storage_file *file, struct place client, enum storage_op op,
                    struct range range, unsigned flags, struct callback done);

/* Whether a write of `range` would fit. */
bool storage_fits(const struct storage_file *file, struct range range);

void storage_sync(struct storage_file *file, struct place client, struct callback done);
void storage_sync_node(struct place client, struct callback done);
void storage_resize(struct storage_file *file, struct place client, int64_t size,
                    struct callback done);
void storage_stat(struct place client, const char *path, struct callback done);
void storage_unlink(struct place client, const char *path, struct callback done);
void storage_mkdir(struct place client, const char *path, struct callback done);

/* As a stat, but with no need of the size. */
void storage_look_up(struct place client, const char *path, struct callback done);

/* Sets a mode, an owner or times. */
void storage_change(struct place client, const char *path, struct callback done);

/* One request about a lock that the caller keeps track of itself. */
void storage_ask_lock(struct place client, const char *path, struct callback done);

/* Reads those of a folder's entries, counted from 0. */
void storage_list(struct place client, const char *path, struct range entries,
                  struct callback done);

/* Whether the two are on different file systems. */
bool storage_differs(struct place client, const char *path, const char *other);

/* Between file systems, which a trace may ask for, the client copies. `size` is what a file holds
 * that the model has not met.
 */
void storage_rename(struct place client, const char *path, const char *new_path, int64_t size,
                    struct callback done);

/* An exclusive fcntl lock, held by the client's rank. Conflicting requests wait in order. */
void storage_lock(struct storage_file *file, struct place client, struct range range,
                  struct callback granted);
void storage_unlock(struct storage_file *file, struct place client, struct range range,
                    struct callback done);

/* These three do nothing on a file system without Lustre's extent locks. */

/* Asks for exact write locks on `range`, and does not wait. A request that meets another lock is
 * refused. From then on, the node's locks on the file do not grow. */
void storage_lock_ahead(struct storage_file *file, struct place client, struct range range);

/* The nodes whose ranks hold the group lock use the file with no other locks. The other nodes'
 * reads and writes wait until the last rank has given it up. */
void storage_group_lock(struct storage_file *file, struct place client, struct callback done);
void storage_group_unlock(struct storage_file *file, struct place client, struct callback done);

/* Whether `path` is one folder for all nodes, and not a node-local one. */
bool storage_is_shared(const char *path);

/* The host on whose own disk `host` finds `path`, or -1 if all nodes share that file system. */
int storage_owner(int host, const char *path);

bool storage_has_local_files(void);

/* The host folders at which that may change, as struct storage_folder. For any resolved path, the
 * longest that holds it counts. The caller frees the array. */
struct storage_folder {
    char *path;
    int owner;
    const char *mount; /* of its file system */
};
GArray *storage_folders(int host);

/* Whether POSIX calls on `path` take time: see fs.posix and fs.untimed. */
bool storage_times_posix(const char *path);

/* Whether the user has let POSIX calls drop their data, with io.data=discard. */
bool storage_discards_data(void);

struct storage_backlog {
    int64_t cached;     /* by all nodes together, and not yet confirmed by a target */
    GArray *cached_for; /* the same for each device, as int64_t; the caller frees it */
    int64_t buffered;   /* by burst buffers, and not yet drained */
};
struct storage_backlog storage_backlog(void);

/* For the end of a run: the caches hold nothing back from now on. Runs `durable`, perhaps at once,
 * when all that was written is on the targets, and burst buffers have drained. */
void storage_write_out(struct callback durable);

struct storage_device {
    const char *name;
    const char *mount, *type; /* of its file system */
    double read_bandwidth, write_bandwidth;
    const char *zone; /* the ID of --set ID:fs.KEY; NULL if plain --set reaches it */
    bool is_mdt;      /* a metadata server's, for files that begin there */
};

/* Devices, numbered as in the events. A node's own disk is counted from its first use. */
int storage_device_count(void);
const struct storage_device *storage_device(int device);
