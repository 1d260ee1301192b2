/* The striping hints, held against the layout that a file turns out to have. */
#pragma once

#include "mpi/io/file.h"

/* Reports those that the file does not follow. Under the Lustre driver, the hints then come to say
 * what the file has. */
void striping_adopt_layout(struct file_shared *shared);
