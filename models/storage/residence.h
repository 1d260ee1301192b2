/* What a burst buffer's target holds of its files, in blocks of one request. The rest is only on
 * the file system behind it: what was there before the run, and what has drained and made room. */
#pragma once

#include "models/storage/file.h"

/* The object is of a file that the model meets, and has `size` bytes already. These three do
 * nothing on other targets. */
void residence_begin(struct file_object *object, int64_t size);
void residence_truncate(struct file_object *object, int64_t size);
void residence_note_write(struct file_object *object, struct range range);

/* Runs `ready`, perhaps at once, when the target holds `range` of the object. */
void residence_await(struct file_object *object, struct range range, struct callback ready);

/* For handing all that over to another simulation. Up to this offset, what the target does not hold
 * of the object is on the file system behind. */
int64_t residence_behind_end(const struct file_object *object);
void residence_adopt(struct file_object *object, int64_t behind_end);

struct resident_block {
    const struct file_object *object;
    int64_t index, held, missing;
    bool is_written;
    uint64_t shelved;
};

/* An array of those, oldest first. */
GArray *residence_blocks(const struct device *device);
void residence_adopt_block(struct file_object *object, struct resident_block given);
