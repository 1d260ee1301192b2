/* One-sided operations for formats that give only a target and a size. */
#pragma once

#include "replay/import/import.h"

/* The operation goes to the start of the target's window. `request` is for the calls that take one.
 */
void import_one_sided(struct import *import, int call, int64_t window, int64_t target,
                      int64_t bytes, int64_t request);
