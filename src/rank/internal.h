/* Between the files of this layer. */
#pragma once

#include "rank/runtime.h"

bool compute_init(const struct settings *settings, GError **error);

/* Ends the run unless this is the main thread: no other can block. */
void compute_check_thread(void);

/* Fetches the start of a rank's parked globals. */
void image_fetch(const struct rank *rank);

/* What rank_call_site last found. */
site_id caller_last_site(void);
