/* Lustre's other ways to lock a file that many nodes write: one lock for the group, or exact locks
 * that are asked for ahead of the writes. */
#pragma once

#include "mpi/io/file.h"

/* Reports and clears those hints if the file is on another file system. */
void lock_mode_check(struct file_shared *shared);

/* When the rank's part of MPI_File_open is done. It may block. */
void lock_mode_open(struct file *file);

/* Before any access by a rank that has the file open. `done` may run at once. */
void lock_mode_join(struct file *file, struct callback done);

/* Before an aggregator's write at `offset`. It takes no time. */
void lock_mode_look_ahead(struct file *file, const struct plan *plan, int64_t offset);

/* It may block. */
void lock_mode_close(struct file *file);
