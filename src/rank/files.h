/* What the ranks' POSIX calls and their MPI-IO share of the host's files. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* The absolute path of what the running rank names, as the kernel resolves it. If a folder on the
 * way is missing, it is the path as written. */
char *files_resolve(int folder_fd, const char *path, bool follow);

/* The model's path for a resolved one that is being opened. A file that has several names keeps
 * the first. `status` is NULL if the file does not exist. */
char *files_model_path(const char *resolved, const struct stat *status);

/* Call this when a rank has made a file. */
void files_note_made(const char *resolved, int fd);

/* Ends the run if an errno from the host is the host's own trouble, of which the program must not
 * hear: a program that goes on would do less than on the modelled machine. Keeps errno. */
void files_check_host(int error, const char *path);

/* Call this before a rank opens a file or renames another onto it. It may end the run. Either
 * argument may be NULL. */
void files_spare_outputs(const char *resolved, const struct stat *status);

/* Names what files_spare_outputs calls. */
void files_on_use(void (*guard)(const char *resolved, const struct stat *status));
