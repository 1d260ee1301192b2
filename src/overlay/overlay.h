/* A copy-on-write view of the host's files, for a process and all that it starts. Reads fall
 * through to the host, and changes go to a scratch folder. A supervisor stops each system call
 * that names a file, so the view holds for any program, and needs neither root nor mounts. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum overlay_kind {
    OVERLAY_NONE,
    OVERLAY_NODES,   /* only node-local files are kept apart; the rest are the host's own */
    OVERLAY_DISCARD, /* no change reaches the host, but those that any process asks to keep */
    OVERLAY_POINT,   /* the same, and only the process that made the view may ask */
};

/* Paths are absolute. All but `scratch` may be NULL. */
struct overlay_options {
    enum overlay_kind kind;
    const char *scratch;  /* the view makes its own folder in here, when it needs one */
    const char *unlisted; /* a folder that listings and stamps leave out */
    const char *stamps;   /* gets the state of each host file that was consulted; see stamps.h */
    const char *changes;  /* a folder that gets every file that was made or changed */
};

/* The kind of view that this process is in. */
enum overlay_kind overlay_kind(void);

/* Puts the calling thread, and all that it starts from now on, into a new view. Fails inside
 * another view, under a debugger, and where ptrace or seccomp is forbidden. */
bool overlay_enter(const struct overlay_options *options, GError **error);

/* Ends the view for the process that made it, and delivers what is to be kept. Fails if that
 * cannot be done, or if the host had no room for a change. In any other process it does nothing. */
bool overlay_leave(GError **error);

/* Has the host's `path` replaced by the view's when the view ends. */
void overlay_keep(const char *path);

/* Notes that a file has had bytes dropped at `offset`, unless that is INT64_MAX. Returns the lowest
 * offset that any process has noted since the file was last opened with O_TRUNC. */
int64_t overlay_first_loss(int fd, int64_t offset);

/* Which folders are local for one node: pairs of strings, each a folder and the name of the node
 * whose disk holds it, or "" if all nodes share it. The longest folder that holds a path counts. */
struct overlay_mounts {
    size_t size;
    int first_rank; /* of the node; the lowest wins where nodes leave files of one name */
    char pairs[];
};

/* Those of the node for which this process is working, or NULL. A child keeps them. They must
 * never change or be freed. */
extern const struct overlay_mounts *volatile overlay_node;

/* Makes overlay_node count, for a process that is in a view. Fails in a child of a rank. */
bool overlay_split_nodes(GError **error);

/* Lays what each node has changed over the shared files. Where nodes left different files of one
 * name, it keeps them all and says where. Also fails, once, if the host had no room for a change.
 */
bool overlay_join_nodes(GError **error);

/* Has the children that this thread starts from now on watched on the terms in a file, as
 * deeds.h describes. It needs no view, and stops no system call of this process. Fails under a
 * debugger, and where ptrace is forbidden. */
bool overlay_watch_children(int terms, GError **error);

/* For a process of a watched script that stands in for a simulation, which its next child runs.
 * Waits until the script's clock has reached `until`, or a signal comes; the clock then waits for
 * the next call. Returns when this process began its program, or -1 if there is no such clock.
 * Times are in picoseconds. */
int64_t overlay_advance_script(int64_t until);

/* For a process of a watched script that is about to run its program again. The empty file `fd`
 * gets what journal.h describes, and stays empty if nothing is known. */
void overlay_take_journal(int fd);

/* Says whether what a command of a watched script computes from now on is Farside's doing. */
void overlay_excuse(bool is_excused);

/* Takes this process out of a watched script, so that it may trace its children. */
void overlay_leave_script(void);

/* Whether an errno means that the host has no room, which says nothing of the modelled machine. */
bool overlay_is_lack_of_room(int error);
