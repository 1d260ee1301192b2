/* The names of the files that an export to `path` writes. The caller frees each result. */
#pragma once

#include "base/error.h"

/* The folder with a file for each rank. */
char *export_ti_folder(const char *path);

/* What the anchor, the definitions and the folder of events are named after. */
char *export_otf2_stem(const char *path);

/* All that an export in this format may replace. */
char **export_files(const char *format, const char *path);
