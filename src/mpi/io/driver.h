/* What the library decides when a file is opened: its strategy, hints and aggregators. */
#pragma once

#include "mpi/io/file.h"

/* Where a file's hints come from, apart from --hint. */
struct hint_sources {
    const char *name;          /* of the file, as the program gave it */
    const struct info *system; /* from driver_system_hints */
    const struct info *program;
};

/* The hints of ROMIO_HINTS and MPICH_MPIIO_HINTS for the running rank's open, as a new object. */
struct info *driver_system_hints(void);

/* The hints that are asked for, whether or not the file's driver will obey them. */
struct hints driver_wanted_hints(struct hint_sources sources);

/* What those ask of a new file. `prefix` is that of its name, or NULL. */
struct storage_open driver_wanted_layout(struct hints wanted, const char *prefix);

/* For a file that the model has opened, and that the library takes to be on that type of file
 * system. It leaves no aggregator if cb_config_list matches no host. */
void driver_choose(struct file_shared *shared, const char *type, struct hint_sources sources);
