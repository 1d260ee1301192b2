/* The launcher's side of a script's `lfs`, and what that command needs of it. */
#pragma once

#include "base/error.h"

/* Puts `lfs` on the command's PATH. */
void lfs_offer(char ***environment);

/* Whether this process is below a command that was offered it. The rest need that. */
bool lfs_is_offered(void);

/* Sets up the storage model of the run, with the script's layouts so far and then `more`. */
bool lfs_set_up_storage(const char *more, GError **error);

/* Adds an entry to those layouts. */
bool lfs_note(const char *entry, GError **error);
