#include "rank/posix_io.h"

#include "base/message.h"
#include "models/storage/storage.h"
#include "rank/loop.h"
#include "rank/offspring.h"

#include <fcntl.h>

struct open_file {
    int64_t key;
    struct storage_file *file;
    const char *path; /* as it was opened */
    unsigned flags;
    GHashTable *requests; /* the unfinished ones, a set by number; NULL before the first */
    GQueue in_turn;       /* those of them that take turns; the first is under way */
};

struct file_request {
    int64_t number;
    struct posix_call call;
    struct open_file *open;
    struct rank *rank;
    struct wait_list until_finished;
};

static GHashTable *open_files; /* a set of struct open_file, by key */

static int64_t key_of(const struct rank *rank, int file)
{
    return (int64_t)file * ranks_count() + rank->place.rank;
}

static struct open_file *find_open(const struct rank *rank, int file)
{
    return open_files ? g_hash_table_lookup(open_files, &(int64_t){key_of(rank, file)}) : NULL;
}

static struct open_file *open_file_of(const struct rank *rank, const struct posix_call *call)
{
    struct open_file *open = find_open(rank, call->file);
    if (!open)
        message_fatal("rank %d makes a POSIX call on its file %d, which is not open",
                      rank->place.rank, call->file);
    return open;
}

unsigned posix_io_flags_of_open(int flags, bool existed)
{
    return (existed ? 0 : POSIX_CREATED) | (flags & O_TRUNC ? POSIX_TRUNCATED : 0) |
           (flags & O_DIRECT ? POSIX_DIRECT : 0) | (flags & O_DSYNC ? POSIX_SYNCHRONOUS : 0) |
           (flags & O_APPEND ? POSIX_APPEND : 0);
}

bool posix_io_fits(const struct posix_call *call)
{
    struct range range = {call->offset, call->offset + call->bytes};
    return storage_fits(open_file_of(rank_current, call)->file, range);
}

bool posix_io_is_open(int file)
{
    return find_open(rank_current, file) != NULL;
}

int64_t posix_io_size(const struct rank *rank, int file)
{
    const struct open_file *open = find_open(rank, file);
    return open ? storage_size(open->file) : 0;
}

static void start_open(const struct rank *rank, const struct posix_call *call, struct join *join)
{
    if (!open_files)
        open_files = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct place place = rank->place;
    struct storage_open how = {.create = call->flags & POSIX_CREATED,
                               .size = call->bytes,
                               .append = call->flags & POSIX_APPEND};
    struct open_file *open = g_new(struct open_file, 1);
    *open = (struct open_file){key_of(rank, call->file),
                               storage_open(place, call->path, &how, join_branch(join)),
                               g_intern_string(call->path), .flags = call->flags};
    g_hash_table_add(open_files, open);
    if (call->flags & POSIX_TRUNCATED && storage_size(open->file) > 0)
        storage_resize(open->file, place, 0, join_branch(join));
}

static void start_access(const struct open_file *open, struct place place, bool write,
                         const struct posix_call *call, struct callback done)
{
    unsigned flags = (open->flags & POSIX_DIRECT ? STORAGE_DIRECT : 0U) |
                     (write && open->flags & POSIX_SYNCHRONOUS ? STORAGE_SYNCHRONOUS : 0U) |
                     (write && open->flags & POSIX_APPEND ? STORAGE_APPEND : 0U);
    struct range range = {call->offset, call->offset + call->bytes};
    if (!storage_access(open->file, place, write ? STORAGE_WRITE : STORAGE_READ, range, flags,
                        done))
        message_fatal("rank %d: the modelled file system has no room left for %s; raise "
                      "fs.target_capacity",
                      place.rank, open->path);
}

static struct wait_list *paused_of(const struct rank *rank)
{
    static struct wait_list *paused;
    if (!paused)
        paused = g_new0(struct wait_list, (size_t)ranks_count());
    return &paused[rank->place.rank];
}

void posix_io_pause(sim_time deadline)
{
    rank_wait(paused_of(rank_current), deadline, CAUSE_STORAGE);
}

void posix_io_end_pause(struct rank *rank)
{
    wait_list_broadcast(paused_of(rank));
}

static void run_request(struct file_request *request);

static void finish_request(void *arg)
{
    struct file_request *request = arg;
    struct open_file *open = request->open;
    posix_io_end_pause(request->rank);
    wait_list_broadcast(&request->until_finished);
    if (request->call.flags & POSIX_IN_TURN) {
        g_queue_pop_head(&open->in_turn);
        if (open->in_turn.head)
            run_request(open->in_turn.head->data);
    }
    g_hash_table_remove(open->requests, request);
}

static void run_request(struct file_request *request)
{
    struct callback done = CALLBACK(finish_request, request);
    if (request->call.op == POSIX_START_SYNC)
        storage_sync(request->open->file, request->rank->place, done);
    else
        start_access(request->open, request->rank->place, request->call.op == POSIX_START_WRITE,
                     &request->call, done);
}

static void add_request(const struct posix_call *call)
{
    struct open_file *open = open_file_of(rank_current, call);
    if (call->request == 0 || posix_io_is_pending(call))
        message_fatal("rank %d starts a request on %s with the number %" G_GINT64_FORMAT
                      "; each needs its own, from 1",
                      rank_current->place.rank, open->path, call->request);
    if (!open->requests)
        open->requests = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct file_request *request = g_new(struct file_request, 1);
    *request = (struct file_request){call->request, *call, open, .rank = rank_current};
    g_hash_table_add(open->requests, request);
    if (call->flags & POSIX_IN_TURN)
        g_queue_push_tail(&open->in_turn, request);
    if (!(call->flags & POSIX_IN_TURN) || open->in_turn.length == 1)
        run_request(request);
}

bool posix_io_is_pending(const struct posix_call *call)
{
    const struct open_file *open = find_open(rank_current, call->file);
    return open && open->requests &&
           (call->request ? g_hash_table_contains(open->requests, &call->request)
                          : g_hash_table_size(open->requests) > 0);
}

void posix_io_when_finished(const struct posix_call *call, struct callback then)
{
    const struct open_file *open = find_open(rank_current, call->file);
    struct file_request *request =
        open && open->requests ? g_hash_table_lookup(open->requests, &call->request) : NULL;
    if (request)
        wait_list_add(&request->until_finished, then);
    else
        callback_run(then);
}

static void start_close(const struct rank *rank, const struct posix_call *call,
                        struct callback done)
{
    struct open_file *open = open_file_of(rank, call);
    storage_close(open->file, rank->place, done);
    g_clear_pointer(&open->requests, g_hash_table_unref);
    g_hash_table_remove(open_files, open);
}

static void start_list(struct place place, const struct posix_call *call, struct callback done)
{
    struct range entries = {call->offset, call->offset + call->bytes};
    storage_list(place, call->path, entries, done);
}

static void start(struct rank *rank, const struct posix_call *call, struct callback done)
{
    struct place place = rank->place;
    switch (call->op) {
    case POSIX_CUE:
    case POSIX_FOLLOW:
        offspring_start(rank, call, done);
        break;
    case POSIX_CLOSE:
        start_close(rank, call, done);
        break;
    case POSIX_SYNC_ALL:
        storage_sync_node(place, done);
        break;
    case POSIX_SYNC:
        storage_sync(open_file_of(rank, call)->file, place, done);
        break;
    case POSIX_TRUNCATE:
        storage_resize(open_file_of(rank, call)->file, place, call->bytes, done);
        break;
    case POSIX_STAT:
        storage_stat(place, call->path, done);
        break;
    case POSIX_LOOK_UP:
        storage_look_up(place, call->path, done);
        break;
    case POSIX_CHANGE:
        storage_change(place, call->path, done);
        break;
    case POSIX_ASK_LOCK:
        storage_ask_lock(place, call->path, done);
        break;
    case POSIX_LIST:
        start_list(place, call, done);
        break;
    case POSIX_UNLINK:
        storage_unlink(place, call->path, done);
        break;
    case POSIX_RENAME:
        storage_rename(place, call->path, call->new_path, call->bytes, done);
        break;
    case POSIX_MKDIR:
        storage_mkdir(place, call->path, done);
        break;
    default:
        start_access(open_file_of(rank, call), place, call->op == POSIX_WRITE, call, done);
    }
}

static void set_size(const struct rank *rank, const struct posix_call *call)
{
    struct storage_file *file = storage_find(rank->place, call->path);
    if (file)
        storage_set_size(file, call->bytes);
}

void posix_io_start(struct rank *rank, const struct posix_call *call, struct join *join)
{
    if (call->op == POSIX_OPEN)
        start_open(rank, call, join);
    else if (call->op == POSIX_SIZE)
        set_size(rank, call);
    else
        start(rank, call, join_branch(join));
}

/* A close waits for all of its file's requests. */
static void await_requests(const struct posix_call *call)
{
    open_file_of(rank_current, call);
    while (posix_io_is_pending(call))
        posix_io_pause(TIME_NEVER);
}

struct posix_io_span posix_io_begin_span(void)
{
    return (struct posix_io_span){engine_now(), offspring_time_on_files(rank_current)};
}

void posix_io_end_span(struct posix_io_span span, const struct posix_call *call, site_id site)
{
    struct posix_event event = {rank_current->place.rank, call, site, span.began, engine_now(), 0};
    if (call->op == POSIX_FOLLOW)
        event.computing = event.end - event.start -
                          (offspring_time_on_files(rank_current) - span.children_on_files);
    posix_event_emit(&event);
}

void posix_io_perform(const struct posix_call *call, site_id site)
{
    rank_reach_call(site);
    loop_end();
    struct posix_io_span span = posix_io_begin_span();
    if (call->op == POSIX_AWAIT || call->op == POSIX_CLOSE)
        await_requests(call);
    struct join join = {0};
    if (call->op >= POSIX_START_READ && call->op <= POSIX_START_SYNC)
        add_request(call);
    else if (call->op != POSIX_AWAIT)
        posix_io_start(rank_current, call, &join);
    rank_join(&join);
    posix_io_end_span(span, call, site);
}

static void perform_at_once(const struct posix_call *call)
{
    posix_io_start(rank_current, call, &(struct join){0});
    posix_io_end_span(posix_io_begin_span(), call, engine.site);
}

void posix_io_cue(void)
{
    perform_at_once(&(struct posix_call){.op = POSIX_CUE});
}

void posix_io_set_size(const char *path, int64_t size)
{
    perform_at_once(&(struct posix_call){POSIX_SIZE, .bytes = size, .path = path});
}

/* The model is ahead of the host while MPI-IO writes to a file that it has open. */
bool posix_io_size_is_news(const struct rank *rank, const char *path, int64_t size)
{
    const struct storage_file *file = storage_find(rank->place, path);
    return file &&
           (size > storage_size(file) || (size < storage_size(file) && !storage_is_open(file)));
}

void posix_io_notice_size(const char *path, int64_t size)
{
    if (posix_io_size_is_news(rank_current, path, size))
        posix_io_set_size(path, size);
}
