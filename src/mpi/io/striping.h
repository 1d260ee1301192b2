/* The striping hints, held against the layout that a file turns out to have. */
#pragma once

#include "mpi/io/file.h"

/* The layout that the hints ask of a new file. */
struct storage_open striping_wanted(const struct hints *hints);

/* Reports those that the file does not follow. Under the Lustre driver, the hints then come to say
 * what the file has. */
void striping_adopt_layout(struct file_shared *shared);
