/* The folder in which a point runs: a likeness of the user's, so that the program finds its inputs
 * and its outputs harm nothing. Programs, large files and large folders are linked in. Small files
 * are copied, since one may be an earlier run's output that the program will write again. */
#pragma once

#include "base/error.h"

struct workspace;

/* Brings in `inputs`, or all of `origin` if there are none, but never the folder `skipped`. */
struct workspace *workspace_make(const char *folder, const char *origin, char **inputs,
                                 const char *skipped, GError **error);

/* Fails if a linked file has changed, as all points share it. */
bool workspace_check(const struct workspace *workspace, GError **error);

void workspace_free(struct workspace *workspace);

/* Removes a folder and all in it. It follows no link. */
void workspace_remove(const char *folder);
