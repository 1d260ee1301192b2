/* Finds a path in a view, step by step as the kernel does. */
#pragma once

#include "overlay/tree/viewpoint.h"

/* What to do with a symbolic link at the end of the path. */
enum walk_mode {
    WALK_FOLLOW,
    WALK_NO_FOLLOW, /* unless a slash comes after it */
    /* For calls that make or remove a name, and judge a slash after it themselves: */
    WALK_NAME,
    WALK_CREATE, /* follows, unless a slash comes after it */
};

/* Where a walk ended. */
typedef struct spot {
    enum { SPOT_NAME, SPOT_DOT, SPOT_DOT_DOT, SPOT_WHOLE } ending; /* whole: "/", or a descriptor */
    char *folder, *name;    /* for SPOT_NAME: the folder's original */
    struct layer *layer;    /* that holds the name */
    struct layer *inner;    /* that holds the file, or a folder's contents */
    struct layer_file file; /* without an original, if only the last name is missing */
    char *path;             /* as the program sees it, without links */
    bool slash;             /* after the last name */
    bool removed;           /* a descriptor has led to what has lost its name */
    bool diverted;          /* the kernel would come to something else */
} spot;

void spot_clear(struct spot *spot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(spot, spot_clear)

/* `thread` is whom /proc/self means. A relative path starts at its descriptor `folder_fd`, or
 * AT_FDCWD, and an empty one means that itself. Returns an errno. */
int walk(const struct viewpoint *viewpoint, pid_t thread, int folder_fd, const char *path,
         enum walk_mode mode, struct spot *spot);

/* The path with which the kernel finds the spot, or would make it. */
char *spot_host_path(const struct spot *spot);

bool spot_is_folder(const struct spot *spot);

/* The original behind one of /proc's links to an open file, or NULL if it has no name. */
char *walk_read_kernel_link(const char *link);
