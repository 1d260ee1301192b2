/* The layouts that a script has set with `lfs`, for the MPI programs that it starts afterwards.
 * They lie in a file of the launcher's, as a value of fs.layouts whose paths are absolute. */
#pragma once

#include "base/settings.h"

#define SCRIPT_LAYOUTS_FOLDER FARSIDE_LIB_DIR "/lustre"

/* For a simulation that is under way: follows those that the file has gained since the last call.
 */
void script_layouts_catch_up(const char *path);

/* Appends them to fs.layouts. They may be NULL. */
bool script_layouts_apply(const char *layouts, struct settings *settings, GError **error);
