/* Keeps the journals of a script's processes; see overlay/journal.h. What a process does also goes
 * into those of its ancestors. */
#pragma once

#include "overlay/supervisor/trap.h"

struct chronicle;

/* For a process that has just begun a program. It takes over the reference to `outer`. Wherever one
 * is given, it may be NULL. */
struct chronicle *chronicle_new(pid_t owner, struct chronicle *outer);
struct chronicle *chronicle_ref(struct chronicle *chronicle);
void chronicle_unref(struct chronicle *chronicle);

/* Call these around each system call. The trap's row is that of calls.h, if there is one. */
void chronicle_call_begins(struct chronicle *chronicle, struct trap *trap);
void chronicle_call_ends(struct chronicle *chronicle, struct tracee *tracee, long result);

/* Something has happened that cannot be undone. */
void chronicle_spoil(struct chronicle *chronicle, const char *what);

/* Another process has the file open, so it must stay if it is new. */
void chronicle_note_use(struct chronicle *chronicle, const struct stat *file);

/* Writes the owner's journal to its descriptor. */
void chronicle_hand_over(struct chronicle *chronicle, pid_t process, int fd);
