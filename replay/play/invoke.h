/* Calls the exported MPI functions from the call table. */
#pragma once

#include "event/call.h"

/* Calls the large-count form, if there is one. Returns the error code. */
int invoke_call(enum call_id id, const intptr_t *arguments);
