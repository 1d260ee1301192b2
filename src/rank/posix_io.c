#include "rank/posix_io.h"

#include "base/message.h"
#include "models/storage/storage.h"
#include "rank/loop.h"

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

static struct open_file *open_file_of(const struct posix_call *call)
{
    struct open_file *open = find_open(rank_current, call->file);
    if (!open)
        message_fatal("rank %d makes a POSIX call on its file %d, which is not open",
                      rank_current->place.rank, call->file);
    return open;
}

bool posix_io_fits(const struct posix_call *call)
{
    struct range range = {call->offset, call->offset + call->bytes};
    return storage_fits(open_file_of(call)->file, range);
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

static void start_open(const struct posix_call *call, struct join *join)
{
    if (!open_files)
        open_files = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct place place = rank_current->place;
    struct storage_open how = {.create = call->flags & POSIX_CREATED,
                               .size = call->bytes,
                               .append = call->flags & POSIX_APPEND};
    struct open_file *open = g_new(struct open_file, 1);
    *open = (struct open_file){key_of(rank_current, call->file),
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
    struct open_file *open = open_file_of(call);
    if (call->request == 0 || posix_io_is_pending(call))
        message_fatal("rank %d starts a request on %s with the number %" G_GINT64_FORMAT
                      "; each needs its own, from 1",
                      rank_current->place.rank, open->path, call->request);
    if (!open->requests)
        open->requests = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct file_request *request = g_new(struct file_request, 1);
    *request = (struct file_request){call->request, *call, open, rank_current};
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

static void start_close(const struct posix_call *call, struct callback done)
{
    struct open_file *open = open_file_of(call);
    storage_close(open->file, rank_current->place, done);
    g_clear_pointer(&open->requests, g_hash_table_unref);
    g_hash_table_remove(open_files, open);
}

static void start_list(const struct posix_call *call, struct callback done)
{
    struct range entries = {call->offset, call->offset + call->bytes};
    storage_list(rank_current->place, call->path, entries, done);
}

static void start(const struct posix_call *call, struct callback done)
{
    struct place place = rank_current->place;
    switch (call->op) {
    case POSIX_CLOSE:
        start_close(call, done);
        break;
    case POSIX_SYNC_ALL:
        storage_sync_node(place, done);
        break;
    case POSIX_SYNC:
        storage_sync(open_file_of(call)->file, place, done);
        break;
    case POSIX_TRUNCATE:
        storage_resize(open_file_of(call)->file, place, call->bytes, done);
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
        start_list(call, done);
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
        start_access(open_file_of(call), place, call->op == POSIX_WRITE, call, done);
    }
}

static void set_size(const struct posix_call *call)
{
    struct storage_file *file = storage_find(rank_current->place, call->path);
    if (file)
        storage_set_size(file, call->bytes);
}

/* A close waits for all of its file's requests. */
static void await_requests(const struct posix_call *call)
{
    open_file_of(call);
    while (posix_io_is_pending(call))
        posix_io_pause(TIME_NEVER);
}

void posix_io_perform(const struct posix_call *call, site_id site)
{
    rank_reach_call(site);
    loop_end();
    sim_time began = engine_now();
    if (call->op == POSIX_AWAIT || call->op == POSIX_CLOSE)
        await_requests(call);
    struct join join = {0};
    if (call->op == POSIX_OPEN)
        start_open(call, &join);
    else if (call->op == POSIX_SIZE)
        set_size(call);
    else if (call->op >= POSIX_START_READ && call->op <= POSIX_START_SYNC)
        add_request(call);
    else if (call->op != POSIX_AWAIT)
        start(call, join_branch(&join));
    rank_join(&join);
    posix_event_emit(
        &(struct posix_event){rank_current->place.rank, call, site, began, engine_now()});
}

void posix_io_set_size(const char *path, int64_t size)
{
    struct posix_call call = {POSIX_SIZE, .bytes = size, .path = path};
    set_size(&call);
    posix_event_emit(&(struct posix_event){rank_current->place.rank, &call, engine.site,
                                           engine_now(), engine_now()});
}

/* The model is ahead of the host while MPI-IO writes to a file that it has open. */
void posix_io_notice_size(const char *path, int64_t size)
{
    const struct storage_file *file = storage_find(rank_current->place, path);
    if (file &&
        (size > storage_size(file) || (size < storage_size(file) && !storage_is_open(file))))
        posix_io_set_size(path, size);
}
