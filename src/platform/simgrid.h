/* The way to SimGrid, which takes some 60 ms to load and so is opened only when it is needed. */
#pragma once

#include "base/error.h"
#include "platform/simgrid/adapter.h"

/* Returns NULL if the adapter or SimGrid is not installed. */
const struct simgrid_api *simgrid_open(GError **error);
