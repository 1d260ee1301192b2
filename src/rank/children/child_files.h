/* A child's deeds on files, as steps of its simulated life. */
#pragma once

#include "overlay/deeds.h"
#include "rank/offspring.h"

/* Closes are not reported: a file stays open until it is opened again, or the child ends. */
struct child_files {
    GHashTable *numbers; /* of the open files, by modelled path; NULL before the first */
    GPtrArray *opened;   /* those paths, in order */
    GHashTable *listed;  /* how many entries of each folder it has read since it opened that */
    GArray *calls;       /* the result, as struct posix_call; the caller takes them out */
};

/* The paths are the host's. Ends the run if the deed is a failure of the host. */
void child_files_note(struct child_files *files, const struct rank *rank, struct deed deed,
                      const char *path, const char *new_path);

void child_files_close_all(struct child_files *files);
