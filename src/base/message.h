/* What Farside tells the user. All of it goes to standard error, after "farside: ". */
#pragma once

#include <glib.h>

void message_print(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Prints a warning unless the same text was printed before, as it would be by every rank. */
void message_warn_once(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Prints the message and ends the run as failed, with its outputs written. */
_Noreturn void message_fatal(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Names what message_fatal calls to end the process, in place of exiting with status 1. */
void message_on_fatal(void (*finish)(const char *message));

/* Writes text to standard error as it is. It bypasses stdio, whose streams are the program's. */
void message_write(const char *text);

#define MESSAGE_MEMORY_ADVICE \
    "all ranks share this machine's memory, so try fewer ranks, --set " \
    "memory.fold_threshold=1MiB (large blocks then lose their contents) or --set io.data=discard"
