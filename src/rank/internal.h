/* Between the files of this layer. */
#pragma once

#include "rank/runtime.h"

bool compute_init(const struct settings *settings, GError **error);
