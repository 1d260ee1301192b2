/* Running a command in this process's stead. */
#pragma once

#include "base/error.h"

/* Runs `path`, or looks it up in PATH, and gives the status of wait(). Signals that are sent to
 * this process go on to it, and it does not outlive this process. */
bool child_run(const char *path, char **words, char **environment, int *status, GError **error);

/* What a shell would make of the status. */
int child_exit_status(int status);

/* Puts `first` at the front of a variable that is a list with colons. */
void child_prepend_path(char ***environment, const char *variable, const char *first);
