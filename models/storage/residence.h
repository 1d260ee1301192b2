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
