/* How long the arrays of an MPI call are. */
#pragma once

#include "event/call.h"

/* The size in bytes of one element of an array parameter. */
size_t call_element_size(const struct call *call, int parameter);

int64_t call_element(const struct call *call, int parameter, int64_t index);

/* How many elements the call reads, or fills. It may read earlier arrays of the call. */
int64_t call_array_length(const struct call *call, int parameter);
