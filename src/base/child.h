/* Starting other programs. Those of child_start and child_run do not outlive this process. */
#pragma once

#include "base/error.h"
#include "base/shell.h"

#include <sys/resource.h>

struct child {
    char **words;
    const char *path;    /* NULL for words[0]. Either is looked up in PATH */
    char **environment;  /* NULL for ours */
    int in, out, err;    /* descriptors to give it; 0 for our own */
    bool same_addresses; /* in every run: datatypes may hold addresses, and traces must repeat */
    struct rusage used;  /* once child_run has returned */
};

/* The caller waits for it. */
bool child_start(const struct child *child, GPid *id, GError **error);

/* Runs it in this process's stead: signals that are sent to us go on to it. `status` gets that of
 * wait(). If it is NULL, any but 0 is an error. */
bool child_run(struct child *child, int *status, GError **error);

/* What a command printed, without the last line end. If it fails, NULL and its complaint; if it
 * cannot be started, an error in G_SPAWN_ERROR. */
char *child_output(char **words, char **environment, GError **error);

/* The path of the `farside` command. */
char *child_farside(void);

/* What a shell would make of the status. */
int child_exit_status(int status);

/* Puts `first` at the front of a variable that is a list with colons. */
void child_prepend_path(char ***environment, const char *variable, const char *first);

/* Takes a folder out of such a list in this process's own environment. */
void child_drop_path(const char *variable, const char *folder);

/* The path of a new file in memory, which any descendant can open while this process lasts. */
char *child_shared_file(const char *name);
