/* Open files. One exists once, and each of its ranks has a small view of it. Functions here are for
 * the running rank, may block, and return an MPI error code. */
#pragma once

#include "mpi/coll/coll.h"
#include "mpi/io/host.h"
#include "mpi/io/plan.h"

/* No access may go beyond this offset, which leaves room to add and round without overflow. */
#define FILE_LIMIT (INT64_C(1) << 61)

struct file_shared {
    int references;
    const char *path; /* interned */
    int amode;
    const struct strategy *strategy;
    const struct strategy *driver; /* the library's own for it, which io.strategy may replace */
    bool locks_calls;              /* as the libraries do on NFS */
    struct hints hints;
    struct team team;
    struct file **members;
    struct storage_file *storage;
    struct host_link *host;
    bool is_new;          /* this open has created it */
    bool is_missing;      /* on the own disk of some member's node */
    int error;            /* an errno, from the member that acts for all */
    const char *mismatch; /* what the ranks disagreed about in the last file_meet, or NULL */

    int64_t pointer;                      /* the shared one, in etypes */
    const char *pointer_path;             /* of the hidden file in which ROMIO would keep it */
    struct storage_file *pointer_storage; /* NULL until it is first used */
};

struct view {
    int64_t displacement;
    struct datatype *etype, *filetype; /* as the program gave them */
    struct datatype *stored;           /* the filetype as it lies in the file */
    int64_t unit;                      /* the size of an etype in the file */
    const char *representation;
    bool external; /* "external32" */
};

struct file {
    struct file_shared *shared;
    struct storage_file *storage; /* once it is open: the shared one, or that on its node's disk */
    struct comm *comm;
    struct process *process;
    int handle;
    struct view view;
    int64_t pointer; /* the individual one, in etypes */
    bool atomic;
    bool is_open; /* on the file system; with romio_no_indep_rw, not before it is needed */
    bool dirty;
    bool pointer_is_open;
    int turns; /* in ordered calls, that have been passed to it and not yet taken */

    bool is_in_group;          /* it has asked for Lustre's group lock */
    struct join group_lock;    /* until that is granted */
    struct range locked_ahead; /* from the first to the last stripe that it last asked for */

    int under_way;              /* reads and writes */
    GQueue collectives;         /* those of them that are collective; only the first is running */
    struct io_operation *split; /* between its _begin and its _end */
};

struct io_process {
    char *note;       /* from io_replay_note */
    GSList *datareps; /* interned names */
};

struct io_process *io_process(void);

static inline struct place file_place(const struct file *file)
{
    return file->process->rank->place;
}

/* The strategy that the file follows in all but planning. */
static inline const struct strategy *file_rules(const struct file_shared *shared)
{
    return shared->strategy->hints.obeyed ? shared->strategy : shared->driver;
}

static inline int64_t file_size(const struct file *file)
{
    return storage_size(file->shared->storage);
}

/* Whether the rank uses another disk than the first rank, whose file has the size of the whole. */
static inline bool file_has_own_part(const struct file *file)
{
    return file->storage && file->storage != file->shared->storage;
}

/* Call it before the size matters to the program. */
static inline void file_settle_size(const struct file *file)
{
    host_settle_size(file->shared->host, file->shared->path);
}

/* open.c */

int file_open(struct comm *comm, const char *name, int amode, const struct info *info,
              MPI_File *handle);
int file_close(struct file *file);
int file_delete(const char *name);

/* Opens the file for a rank that had put that off. It never blocks. */
void file_open_late(struct file *file, struct callback done);

/* control.c */

/* Times a call other than a read or write, for the summary. Start first lets the rank's reads and
 * writes finish. Stop returns `code`. */
struct io_timer {
    const char *path;
    sim_time start;
};
struct io_timer io_timer_start(struct file *file);
int io_timer_stop(struct io_timer timer, int code);

/* A small collective on the file's ranks. */
void file_synchronise(struct file *file, enum coll_pattern pattern);

/* coll_meet in an allreduce. Fails with MPI_ERR_NOT_SAME if the work leaves a mismatch. */
int file_meet(struct file *file, int64_t bytes, void *mine, coll_work *work);

/* Fails with MPI_ERR_NOT_SAME on all ranks unless all give the same value. */
int file_agree(struct file *file, int64_t value, const char *what);

int file_check_writable(const struct file *file);
int file_check_not_sequential(const struct file *file);

int file_truncate(struct file *file, int64_t size);
int file_preallocate(struct file *file, int64_t size);
int64_t file_stat_size(struct file *file);
int file_sync(struct file *file);
int file_set_atomicity(struct file *file, bool atomic);
int file_set_info(struct file *file, const struct info *info);
struct info *file_get_info(const struct file *file);

/* view.c */

void view_init(struct view *view);
void view_clear(struct view *view);
int file_set_view(struct file *file, int64_t displacement, struct datatype *etype,
                  struct datatype *filetype, const char *representation, const struct info *info);

/* The footprint of `bytes` from `offset`, which is in etypes. */
int view_footprint(const struct view *view, int64_t offset, int64_t bytes,
                   struct footprint *footprint);

/* The offset, in etypes, of the first one that begins at or after the end of the file. */
int64_t view_end(const struct view *view, int64_t file_size);

/* pointer.c */

int file_seek(struct file *file, int64_t offset, int whence);
int file_seek_shared(struct file *file, int64_t offset, int whence);

/* Both return where the shared pointer was. The second is collective, and goes in rank order. */
int64_t pointer_advance(struct file *file, int64_t etypes);
int64_t pointer_advance_in_order(struct file *file, int64_t etypes);

void pointer_set(struct file *file, int64_t offset);
void pointer_close(struct file *file);
