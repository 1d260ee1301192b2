/* The report's HTML file: a script that draws runs, and their data. */
#pragma once

#include "base/error.h"

/* `runs` is the JSON text of one run, or of several with commas between them. */
bool page_write(const char *path, const char *runs, GError **error);

/* The runs of a page that page_write made, or NULL. */
char *page_read_runs(const char *path, GError **error);
