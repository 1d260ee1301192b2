/* The layouts that fs.layouts gives to folders, and to file systems as their defaults. */
#pragma once

#include "models/storage/layout_plan.h"

/* Adds to those that there are. A layout without a folder is for `owner`. */
bool folder_layouts_read(const char *text, struct filesystem *owner, GError **error);

/* The same, once, for those that are checked when the run has ended. */
bool folder_layouts_read_users(const char *text, struct filesystem *owner, GError **error);

/* The plan of a file that is new to the model. `how` may be NULL. */
const struct layout_plan *folder_layouts_choose(struct filesystem *filesystem, const char *path,
                                                const struct storage_open *how);

/* Appends a line for each of the first few folders. */
void folder_layouts_describe(GString *text, const struct filesystem *filesystem);
