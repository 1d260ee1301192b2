/* Reads a journal, and puts its files back as they were. */
#pragma once

#include "overlay/journal.h"

#include <glib.h>

struct undo_item {
    struct journal_record record;
    char *path, *bytes;
};

/* An array of those, which owns their parts. */
GArray *undo_read(int fd);

/* The first of a kind, or NULL. */
const struct undo_item *undo_find(const GArray *items, enum journal_kind kind);

/* If another process has changed one of the files since, it touches none. Returns NULL, or the path
 * that stood in the way, which the caller frees. */
char *undo_files(const GArray *items);
