/* rank.debug: one rank waits for a debugger. */
#pragma once

#include "base/error.h"

bool debugger_check_setting(GError **error);

/* Before the running rank's constructors. It waits if this is the one. */
void debugger_await(void);
