/* A burst buffer's target copies what it takes in to another file system, to make room again,
 * and fetches from there what it lacks. */
#pragma once

#include "models/storage/file.h"

/* Runs `admitted`, perhaps at once, when there is room for `bytes`. */
void drain_reserve(struct device *device, int64_t bytes, struct callback admitted);

/* Reserved bytes have been written, and may be drained. */
void drain_add(struct file_object *object, const struct device_request *request);

/* What lies past the object's new size, and has not begun to drain, never will. */
void drain_truncate(struct file_object *object, int64_t size);

struct undrained {
    struct file_object *object; /* NULL for what has begun to drain, and is yet to leave */
    int64_t lowest, bytes;
};

/* An array of those, oldest first. */
GArray *drain_undrained(const struct device *device);

/* Takes on one of another simulation's, whatever the room. */
void drain_adopt(struct device *device, struct undrained part);

/* What is reserved and not yet drained. */
int64_t drain_held(const struct device *device);

/* Reads `bytes` from the other file system, and runs `stored` when the target has written them. */
void drain_fetch(struct device *device, int64_t bytes, struct callback stored);
