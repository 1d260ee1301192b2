/* Finding a type's bytes from its layout. The functions on whole types are in datatype.h. */
#pragma once

#include "mpi/datatype/datatype.h"

/* The entry of a LIST that holds byte `position` of its data. */
const struct layout_entry *layout_entry_at(const struct layout *list, int64_t position);
