/* Paths on the host. Results are the caller's to free. */
#pragma once

#include <stdbool.h>

enum { PATH_MOST_LINKS = 40 }; /* that Linux follows in one path */

/* What follows `folder` in `path`, or NULL if `path` is not that folder or below it. */
const char *path_below(const char *folder, const char *path);

/* `path` made absolute from `folder`, or from the working folder if that is NULL. Nothing is
 * dropped from it, since a ".." may follow a link. */
char *path_anchor(const char *path, const char *folder);

/* Where the kernel finds or would make `path`, without links, "." or "..". It starts at a folder's
 * descriptor or AT_FDCWD, and `follow` is for a link at its end. NULL with errno set if the folder
 * that would hold it does not exist. */
char *path_resolve(int folder_fd, const char *path, bool follow);

/* Removes a folder and all in it. It follows no link. */
void path_remove_tree(const char *folder);
