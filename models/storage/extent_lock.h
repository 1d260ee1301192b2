/* The locks that keep nodes' caches coherent: Lustre's extent locks and GPFS's tokens. A node keeps
 * a lock, grown as wide as it can be, until another node wants part of it. This is the nodes' side;
 * lock_manager.h is the servers'. */
#pragma once

#include "models/storage/client.h"

struct lock_need {
    struct range range; /* in the file, and within one object */
    bool write;
    struct extent_lock *lock;
};

/* Runs `held`, perhaps at once, when need->lock is in use by the caller. The lock covers the
 * beginning of need->range, which is cut to what it covers. */
void extent_lock_take(struct file_view *view, struct lock_need *need, struct callback held);

/* One more use of a lock that is in use, and the end of one. Both accept NULL. */
struct extent_lock *extent_lock_share(struct extent_lock *lock);
void extent_lock_put(struct extent_lock *lock);

void extent_locks_drop_idle(struct file_view *view);
