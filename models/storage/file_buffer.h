/* BeeGFS's cache: one buffer of fs.dirty_limit for each node and file, under one lock. So a node's
 * writes to a file take turns, and only small ones in sequence return before the servers reply. */
#pragma once

#include "models/storage/client.h"

struct buffer_turn {
    struct file_view *view;
    int rank;
    struct range range;
    struct callback begin;
    bool buffered; /* the answer: whether the write goes into the buffer */
};

/* Runs turn->begin, perhaps at once, when the write may go on. */
void file_buffer_take_turn(struct buffer_turn *turn);
void file_buffer_end_turn(struct file_view *view);
