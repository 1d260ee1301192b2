/* Locks on files, timed or not. Ranks share one process, so on the host a lock must belong to the
 * open file to exclude anybody, and the host must never wait for one. A rank waits in a queue, and
 * whoever gives a lock up hands it on. */
#include "base/message.h"
#include "event/rank.h"
#include "overlay/host_file.h"
#include "overlay/overlay.h"
#include "preload/posix/descriptor.h"
#include "preload/posix/posix.h"
#include "rank/backoff.h"
#include "rank/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A lock that another process gives up is noticed only after a pause. */
static const struct backoff lock_backoff = {16, 10 * TIME_MICROSECOND, TIME_NEVER};

#define WHOLE_FILE ((struct range){0, INT64_MAX})

enum lock_kind {
    LOCK_OF_RANK,    /* lockf and F_SETLK: all of a rank's descriptors of the file share it */
    LOCK_OF_OPENING, /* F_OFD_SETLK */
    LOCK_BY_FLOCK,
};

struct locked_file {
    dev_t device;
    ino_t inode;
    GQueue holders;
    struct wait_list waiting; /* each for a struct lock_call */
};

struct lock_call {
    enum lock_kind kind;
    int fd;
    short type; /* F_RDLCK, F_WRLCK or F_UNLCK */
    struct range bytes;
    struct locked_file *file;
    struct rank *rank;
    bool granted; /* while it waited */
};

/* A descriptor through which a rank may have locks, all within `call.bytes`. */
struct holder {
    struct lock_call call;
    GList in_file;
};

static GHashTable *files; /* a set of struct locked_file */
static GQueue *holders;   /* by rank */

static unsigned hash_file(const void *file)
{
    return g_int64_hash(&((const struct locked_file *)file)->inode);
}

static gboolean is_same_file(const void *one, const void *other)
{
    const struct locked_file *a = one, *b = other;
    return a->device == b->device && a->inode == b->inode;
}

/* NULL for a bad descriptor, and without `add` for a file that nobody has locked. */
static struct locked_file *file_of(int fd, bool add)
{
    struct stat status;
    if (syscall(SYS_fstat, descriptor_on_host(fd), &status) != 0)
        return NULL;
    if (!files) {
        files = g_hash_table_new(hash_file, is_same_file);
        holders = g_new0(GQueue, (size_t)ranks_count());
    }
    struct locked_file like = {.device = status.st_dev, .inode = status.st_ino};
    struct locked_file *file = g_hash_table_lookup(files, &like);
    if (!file && add)
        g_hash_table_add(files, file = g_memdup2(&like, sizeof like));
    return file;
}

static GQueue *holders_of(const struct rank *rank)
{
    return &holders[rank->place.rank];
}

/* With `any_fd`, the rank's first of that file and kind. */
static struct holder *find_holder(const struct lock_call *call, bool any_fd)
{
    for (const GList *link = holders_of(call->rank)->head; link; link = link->next) {
        struct holder *holder = link->data;
        if (holder->call.file == call->file && holder->call.kind == call->kind &&
            (any_fd || holder->call.fd == call->fd))
            return holder;
    }
    return NULL;
}

/* A file of the pool would lose its locks if it were set aside. */
static void count_hold(int fd, int change)
{
    const struct descriptor *descriptor = descriptor_find(fd);
    if (descriptor && descriptor->opening->pooled)
        host_file_hold(descriptor->opening->pooled, change);
}

static void note_locked(const struct lock_call *call)
{
    struct holder *holder = find_holder(call, false);
    if (!holder) {
        holder = g_new(struct holder, 1);
        *holder = (struct holder){*call, .in_file.data = holder};
        g_queue_push_tail(holders_of(call->rank), holder);
        g_queue_push_tail_link(&call->file->holders, &holder->in_file);
        count_hold(call->fd, 1);
    }
    holder->call.bytes = range_hull(holder->call.bytes, call->bytes);
}

static void forget(struct holder *holder)
{
    count_hold(holder->call.fd, -1);
    g_queue_remove(holders_of(holder->call.rank), holder);
    g_queue_unlink(&holder->call.file->holders, &holder->in_file);
    g_free(holder);
}

static struct flock host_range(const struct lock_call *call)
{
    return (struct flock){call->type, SEEK_SET, call->bytes.begin,
                          call->bytes.end == INT64_MAX ? 0 : range_length(call->bytes), 0};
}

static int try_through(struct lock_call call, int fd)
{
    static const int operations[] = {[F_RDLCK] = LOCK_SH, [F_WRLCK] = LOCK_EX, [F_UNLCK] = LOCK_UN};
    struct flock range = host_range(&call);
    int host = descriptor_on_host(call.fd = fd);
    if ((call.kind == LOCK_BY_FLOCK ? REAL(flock)(host, operations[call.type] | LOCK_NB)
                                    : REAL(fcntl)(host, F_OFD_SETLK, &range)) != 0)
        return errno;
    struct holder *holder = find_holder(&call, false);
    if (call.type != F_UNLCK)
        note_locked(&call);
    else if (holder && range_contains(call.bytes, holder->call.bytes))
        forget(holder);
    return 0;
}

/* A rank's own locks must not stand in its way, so they all go through one descriptor. */
static int shared_descriptor(const struct lock_call *call)
{
    const struct holder *first = call->kind == LOCK_OF_RANK ? find_holder(call, true) : NULL;
    return first ? first->call.fd : call->fd;
}

/* Returns an errno. The shared descriptor may not be open for this type of lock. */
MOVES static int try_lock(const struct lock_call *call)
{
    IN_PROCESS(call->rank->place.rank);
    int fd = shared_descriptor(call), error = try_through(*call, fd);
    bool own_too = fd != call->fd && (error == EBADF || call->type == F_UNLCK);
    return own_too ? try_through(*call, call->fd) : error;
}

/* In the order in which they came. */
static void hand_on(struct locked_file *file, struct range freed)
{
    for (struct waiter *waiter = wait_list_first(&file->waiting), *next; waiter; waiter = next) {
        struct lock_call *call = waiter->subject;
        next = waiter_next(waiter);
        if (!range_overlaps(call->bytes, freed) || try_lock(call) != 0)
            continue;
        waiter_wake(waiter);
        if (call->type == F_WRLCK && range_contains(call->bytes, freed))
            break;
    }
}

static void spend_request(const struct visit *visit, int fd)
{
    const struct descriptor *descriptor = descriptor_find(fd);
    if (descriptor && descriptor->opening->rank == rank_current)
        visit_spend(visit, (struct posix_call){POSIX_ASK_LOCK,
                                               .path = descriptor->opening->paths.modelled});
}

static void grant(void *arg)
{
    struct lock_call *call = arg;
    call->granted = true;
    posix_io_end_pause(call->rank);
}

/* One request asks for the lock, and one brings it. A replay sleeps through the time between. */
static int await_lock(struct lock_call *call, const struct visit *visit)
{
    struct waiter *waiter = wait_list_add(&call->file->waiting, CALLBACK(grant, call));
    waiter->subject = call;
    spend_request(visit, call->fd);
    visit_reach(visit);
    sim_time began = engine_now();
    int error = 0;
    while (!call->granted && (error = try_lock(call)) == EAGAIN)
        posix_io_pause(engine_now() + backoff_pause(lock_backoff, engine_now() - began));
    /* The releaser's request goes first, also in a replay, where a tie would fall the other way. */
    if (call->granted)
        posix_io_pause(engine_now() + 1);
    else
        waiter_cancel(waiter);
    if (engine_now() > began)
        burst_event_emit(&(struct burst_event){call->rank->place.rank, BURST_SLEEP, began,
                                               .duration = engine_now() - began});
    return call->granted ? 0 : error;
}

/* No other rank runs while a thread waits, so only its own rank or a process can end that. */
static void refuse_wait_for_other_rank(const struct lock_call *call)
{
    for (const GList *link = call->file->holders.head; link; link = link->next) {
        const struct lock_call *held = &((const struct holder *)link->data)->call;
        if (held->rank != call->rank && range_overlaps(held->bytes, call->bytes))
            message_fatal("%s: a thread other than the main one waits for another rank's lock on "
                          "a file\n  take the lock on the main thread",
                          rank_describe(call->rank));
    }
}

static int await_lock_in_thread(const struct lock_call *call, struct visit *visit)
{
    int error;
    while ((error = try_lock(call)) == EAGAIN) {
        refuse_wait_for_other_rank(call);
        visit_end(visit);
        poll(NULL, 0, 1);
        *visit = visit_begin(visit->caller);
    }
    return error;
}

/* A loop of tries must let the holder run, also where a try is not timed. */
static void spend_refusal(const struct visit *visit, int fd)
{
    if (!visit->timed || descriptor_find(fd))
        return;
    visit_reach(visit);
    loop_end();
    rank_sleep(TIME_MICROSECOND);
}

static int fail_with(int error)
{
    if (error)
        errno = error;
    return error ? -1 : 0;
}

/* A view has perhaps just copied the file. A process takes its locks over to the copy at its next
 * system call. */
static void let_holders_follow(int fd)
{
    if (!ranks_are_processes || !holders || file_of(fd, false) || overlay_kind() == OVERLAY_NONE ||
        !home_is_in_reach())
        return;
    for (int rank = 0; rank < ranks_count(); rank++)
        if (holders[rank].length > 0) {
            IN_PROCESS(rank);
            syscall(SYS_getppid);
        }
}

static int take_lock(struct lock_call call, bool wait, const void *caller)
{
    /* A stream's close must be seen, whatever its file. */
    posix_watch_streams();
    struct visit visit = visit_begin(caller);
    visit_settle(&visit);
    let_holders_follow(call.fd);
    call.rank = rank_current;
    call.file = file_of(call.fd, true);
    int error = call.file ? try_lock(&call) : EBADF;
    if (error == EAGAIN && wait)
        error = visit.timed ? await_lock(&call, &visit) : await_lock_in_thread(&call, &visit);
    else if (error == EAGAIN)
        spend_refusal(&visit, call.fd);
    else if (!error && call.type != F_WRLCK)
        hand_on(call.file, call.bytes);
    spend_request(&visit, call.fd);
    visit_end(&visit);
    return fail_with(error);
}

static int test_lock(int fd, struct flock *range, struct range bytes, const void *caller)
{
    struct visit visit = visit_begin(caller);
    visit_settle(&visit);
    let_holders_follow(fd);
    struct lock_call call = {LOCK_OF_RANK,       fd,           range->l_type, bytes,
                             file_of(fd, false), rank_current, false};
    struct flock found = host_range(&call);
    int host = descriptor_on_host(call.file ? shared_descriptor(&call) : fd);
    int result = REAL(fcntl)(host, F_OFD_GETLK, &found);
    if (result == 0 && found.l_type == F_UNLCK)
        range->l_type = F_UNLCK;
    else if (result == 0)
        *range = found;
    if (result == 0 && found.l_type != F_UNLCK)
        spend_refusal(&visit, fd);
    spend_request(&visit, fd);
    visit_end(&visit);
    return result;
}

/* Returns false for a range that the kernel refuses. */
static bool find_bytes(int fd, const struct flock *range, struct range *bytes)
{
    struct stat status = {0};
    int64_t begin = range->l_whence == SEEK_CUR ? lseek(fd, 0, SEEK_CUR) : 0, end = INT64_MAX;
    if (range->l_whence == SEEK_END && posix_describe(fd, &status) == 0)
        begin = status.st_size;
    if (range->l_whence < SEEK_SET || range->l_whence > SEEK_END ||
        __builtin_add_overflow(begin, range->l_start, &begin) ||
        (range->l_len != 0 && __builtin_add_overflow(begin, range->l_len, &end)))
        return false;
    *bytes = (struct range){MIN(begin, end), MAX(begin, end)};
    return bytes->begin >= 0;
}

int locks_control(int fd, int command, struct flock *range, const void *caller)
{
    struct range bytes;
    if (!called_by_rank() || range->l_type < F_RDLCK || range->l_type > F_UNLCK ||
        !find_bytes(fd, range, &bytes))
        return REAL(fcntl)(descriptor_on_host(fd), command, range);
    if (command == F_GETLK)
        return test_lock(fd, range, bytes, caller);
    enum lock_kind kind =
        command == F_SETLK || command == F_SETLKW ? LOCK_OF_RANK : LOCK_OF_OPENING;
    return take_lock((struct lock_call){kind, fd, range->l_type, .bytes = bytes},
                     command == F_SETLKW || command == F_OFD_SETLKW, caller);
}

INTERPOSE int flock(int fd, int operation)
{
    int wanted = operation & ~LOCK_NB;
    if (!called_by_rank() || (wanted != LOCK_SH && wanted != LOCK_EX && wanted != LOCK_UN))
        return REAL(flock)(descriptor_on_host(fd), operation);
    short type = (short)(wanted == LOCK_SH ? F_RDLCK : wanted == LOCK_EX ? F_WRLCK : F_UNLCK);
    return take_lock((struct lock_call){LOCK_BY_FLOCK, fd, type, .bytes = WHOLE_FILE},
                     !(operation & LOCK_NB), CALLER);
}

/* libc's own would not come through the replacement of fcntl. */
INTERPOSE int lockf(int fd, int command, off_t size)
{
    struct flock range = {command == F_ULOCK ? F_UNLCK : F_WRLCK, SEEK_CUR, .l_len = size};
    if (!called_by_rank() || command < F_ULOCK || command > F_TEST)
        return REAL(lockf)(descriptor_on_host(fd), command, size);
    if (command != F_TEST)
        return locks_control(fd, command == F_LOCK ? F_SETLKW : F_SETLK, &range, CALLER);
    range.l_type = F_RDLCK;
    int result = locks_control(fd, F_GETLK, &range, CALLER);
    return result != 0 || range.l_type == F_UNLCK ? result : fail_with(EACCES);
}
ALSO_NAMED(lockf, lockf64);

/* The descriptor may have been closed by a call that is not replaced, and be another file's now. */
static void unlock(struct holder *holder)
{
    struct lock_call call = holder->call;
    call.type = F_UNLCK;
    if (file_of(call.fd, false) != call.file || try_through(call, call.fd) != 0)
        forget(holder);
    hand_on(call.file, call.bytes);
}

/* Any close ends the rank's own locks on that file. The others last while a duplicate does. */
struct locked_file *locks_before_close(int fd)
{
    if (!files || !called_by_rank() || holders_of(rank_current)->length == 0)
        return NULL;
    struct visit visit = visit_begin(NULL);
    visit_settle(&visit);
    struct lock_call call = {LOCK_OF_RANK, fd, .file = file_of(fd, false), rank_current};
    for (struct holder *holder; (holder = find_holder(&call, true));)
        unlock(holder);
    bool had_others = false;
    for (call.kind = LOCK_OF_OPENING; call.kind <= LOCK_BY_FLOCK; call.kind++) {
        struct holder *holder = find_holder(&call, false);
        had_others |= holder != NULL;
        if (holder)
            forget(holder);
    }
    visit_end(&visit);
    return had_others ? call.file : NULL;
}

void locks_after_close(struct locked_file *file)
{
    if (!file)
        return;
    IN_SIMULATOR;
    int error = errno;
    hand_on(file, WHOLE_FILE);
    errno = error;
}

void locks_end_rank(void)
{
    while (files && holders_of(rank_current)->head)
        unlock(holders_of(rank_current)->head->data);
}
