/* The locks that keep nodes' caches coherent: Lustre's extent locks and GPFS's tokens. A node keeps
 * a lock, grown as wide as it can be, until another node wants part of it. This is the nodes' side;
 * lock_manager.h is the servers'. */
#pragma once

#include "models/storage/client.h"

struct lock_need {
    struct stream *stream;
    struct range range; /* in the file */
    bool write;
    bool whole; /* one lock must cover all of the range */
    struct callback held;
    struct extent_lock *lock;
};

/* Runs need->held, perhaps at once, when need->lock is in use by the caller. The lock covers the
 * beginning of need->range, which is cut to what it covers. */
void extent_lock_take(struct lock_need *need);

/* Asks for a lock on just that range, without waiting. It is refused if another conflicts. */
void extent_lock_try(struct stream *stream, struct range range, bool write);

/* One more use of a lock that is in use, and the end of one. Both accept NULL. */
struct extent_lock *extent_lock_share(struct extent_lock *lock);
void extent_lock_put(struct extent_lock *lock);

/* At the stream's server: runs `clear` when no node holds a lock that conflicts with an access to
 * the file's `range`, for which the stream's node takes none. */
void extent_locks_clear(struct stream *stream, struct range range, bool write,
                        struct callback clear);

/* The node holds that lock already, from another simulation. */
void extent_lock_adopt(struct stream *stream, struct range range, bool write, int64_t last_use);

void extent_locks_drop_idle(struct file_view *view);
