#include "models/storage/file_objects.h"

#include "models/storage/allocator.h"
#include "models/storage/folder_layouts.h"

enum { FIRST_BATCH = 32, LARGEST_BATCH = 20000 }; /* Lustre's */

/* The objects that one target makes ahead for one metadata server. */
struct object_stock {
    struct metadata_server *server;
    struct device *target;
    int64_t made, taken, batch;
    bool ordered;
    struct wait_list waiting; /* each for an amount of `made` */
};

struct question {
    struct device *target;
    struct place client;
    struct callback answered;
};

static struct pool questions = POOL_OF(struct question);

/* A part on the metadata server is no object of a target's. */
static int first_on_target(const struct storage_layout *layout)
{
    return layout_begins_on_mdt(layout);
}

int file_objects_count(const struct volume *volume, const struct storage_file *file,
                       const char *path)
{
    if (file)
        return allocator_objects_made(file) - first_on_target(&file->layout);
    const struct storage_layout *layout =
        &folder_layouts_choose(volume->filesystem, path, NULL)->layout;
    return layout_width_at(layout, 0) - first_on_target(layout);
}

static void order_if_low(struct object_stock *stock);

static void batch_delivered(void *arg)
{
    struct object_stock *stock = arg;
    stock->made += stock->batch;
    if (wait_list_first(&stock->waiting))
        stock->batch = MIN(2 * stock->batch, LARGEST_BATCH);
    stock->ordered = false;
    for (struct waiter *first;
         (first = wait_list_first(&stock->waiting)) && first->amount <= stock->made;)
        waiter_wake(first);
    order_if_low(stock);
}

static void batch_made(void *arg)
{
    struct object_stock *stock = arg;
    volume_send(stock->target->place, stock->server->place, 0, TRAFFIC_METADATA,
                CALLBACK(batch_delivered, stock));
}

static void make_batch(void *arg)
{
    struct object_stock *stock = arg;
    double each = time_to_seconds(stock->target->volume->settings->fs_object_time);
    engine_after(time_from_seconds((double)stock->batch * each / stock->target->speed),
                 CAUSE_METADATA, CALLBACK(batch_made, stock));
}

static void order_if_low(struct object_stock *stock)
{
    if (stock->ordered || 2 * (stock->made - stock->taken) >= stock->batch)
        return;
    stock->ordered = true;
    volume_send(stock->server->place, stock->target->place, 0, TRAFFIC_METADATA,
                CALLBACK(make_batch, stock));
}

static struct object_stock *stock_of(struct metadata_server *server, struct device *target)
{
    if (!server->stocks)
        server->stocks = g_hash_table_new(NULL, NULL);
    struct object_stock *stock = g_hash_table_lookup(server->stocks, target);
    if (!stock) {
        stock = g_new(struct object_stock, 1);
        *stock = (struct object_stock){server, target, .made = FIRST_BATCH, .batch = FIRST_BATCH};
        g_hash_table_insert(server->stocks, target, stock);
    }
    return stock;
}

void file_objects_take(struct storage_file *file, struct metadata_server *server,
                       struct callback taken)
{
    struct join *late = NULL;
    for (int i = first_on_target(&file->layout); i < layout_width_at(&file->layout, 0); i++) {
        struct object_stock *stock = stock_of(server, file->objects[i].device);
        if (++stock->taken > stock->made) {
            late = late ? late : join_open(taken);
            wait_list_wait(&stock->waiting, CAUSE_METADATA, join_branch(late))->amount =
                stock->taken;
        }
        order_if_low(stock);
    }
    if (late)
        join_close(late);
    else
        callback_run(taken);
}

static void answer(void *arg)
{
    struct question question = *(struct question *)arg;
    pool_give(&questions, arg);
    volume_send(question.target->place, question.client, 0, TRAFFIC_METADATA, question.answered);
}

/* The answer comes from the target's lock manager, which knows who is writing. */
static void consider(void *arg)
{
    struct device *target = ((struct question *)arg)->target;
    book_turn(&target->locks_free_at, target->volume->settings->fs_lock_time);
    engine_at(target->locks_free_at, CAUSE_METADATA, CALLBACK(answer, arg));
}

static void send_question(void *arg)
{
    struct question *question = arg;
    volume_send(question->client, question->target->place, 0, TRAFFIC_METADATA,
                CALLBACK(consider, question));
}

static void ask(struct device *target, struct place client, int turn, struct join *answers)
{
    struct question *question = pool_take(&questions);
    *question = (struct question){target, client, join_branch(answers)};
    double each = time_to_seconds(target->volume->settings->fs_object_time);
    engine_after(time_from_seconds(turn * each), CAUSE_METADATA, CALLBACK(send_question, question));
}

void file_objects_ask(struct volume *volume, const struct storage_file *file, const char *path,
                      struct place client, struct callback done)
{
    struct join *answers = join_open(done);
    int count = file_objects_count(volume, file, path);
    int first = file ? first_on_target(&file->layout)
                     : (int)(g_str_hash(path) % (unsigned)volume->target_count);
    for (int i = 0; i < count; i++)
        ask(file ? file->objects[first + i].device
                 : &volume->targets[(first + i) % volume->target_count],
            client, i, answers);
    join_close(answers);
}
