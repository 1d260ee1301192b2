#include "models/storage/residence.h"

#include "models/storage/drain.h"

/* As for a file's room, which bytes of a block are there is not kept, but only how many. */
struct block {
    int64_t index;
    struct residence *residence; /* NULL once it has been cut off its file */
    int64_t held, missing;       /* a read must first fetch what is missing */
    bool fetching;
    struct wait_list waiting;
    struct shelf *shelf; /* NULL until it holds something, and while it is fetched */
    GList on_shelf;
    uint64_t shelved; /* larger for a later one */
};

struct shelf {
    GQueue blocks; /* oldest first */
    int64_t bytes;
};

struct holdings {
    struct shelf written, fetched;
    uint64_t shelvings;
};

struct residence {
    const struct file_object *object;
    struct device *device;
    GHashTable *blocks; /* a set, by index */
    int64_t behind_end; /* up to here, what has no block is on the file system behind */
};

static struct pool blocks = POOL_OF(struct block);

static int64_t block_size(const struct residence *residence)
{
    return residence->device->volume->settings->fs_rpc_size;
}

static struct range range_of(const struct residence *residence, int64_t index)
{
    return (struct range){index * block_size(residence), (index + 1) * block_size(residence)};
}

static struct block *find_block(const struct residence *residence, int64_t index)
{
    return g_hash_table_lookup(residence->blocks, &index);
}

static struct block *get_block(struct residence *residence, int64_t index)
{
    struct block *block = find_block(residence, index);
    if (block)
        return block;
    int64_t behind = residence->behind_end - range_of(residence, index).begin;
    block = pool_take(&blocks);
    *block = (struct block){index, residence, .missing = CLAMP(behind, 0, block_size(residence)),
                            .on_shelf.data = block};
    g_hash_table_add(residence->blocks, block);
    return block;
}

static void unshelve(struct block *block)
{
    struct shelf *shelf = g_steal_pointer(&block->shelf);
    if (shelf) {
        g_queue_unlink(&shelf->blocks, &block->on_shelf);
        shelf->bytes -= block->held;
    }
}

static void shelve(struct block *block, struct shelf *shelf)
{
    block->shelf = shelf;
    block->shelved = block->residence->device->holdings->shelvings++;
    g_queue_push_tail_link(&shelf->blocks, &block->on_shelf);
    shelf->bytes += block->held;
}

/* It has left its file's set. One that is being fetched lasts until that is over. */
static void release(void *arg)
{
    struct block *block = arg;
    unshelve(block);
    block->residence = NULL;
    if (!block->fetching)
        pool_give(&blocks, block);
}

/* The oldest, but the latest writes stay until they have drained. NULL if nothing can go. */
static struct block *choose_victim(const struct device *device)
{
    struct holdings *holdings = device->holdings;
    struct block *written = g_queue_peek_head(&holdings->written.blocks);
    struct block *fetched = g_queue_peek_head(&holdings->fetched.blocks);
    if (!written || holdings->written.bytes - written->held < drain_held(device) + device->cached)
        return fetched;
    return fetched && fetched->shelved < written->shelved ? fetched : written;
}

/* Writes are noted while they are still in the nodes' caches, where they take no room here. */
static bool is_overfull(const struct device *device)
{
    int64_t capacity = device->volume->settings->fs_target_capacity;
    int64_t bytes = device->holdings->written.bytes + device->holdings->fetched.bytes;
    return capacity > 0 && bytes - device->cached > capacity;
}

static void make_room(const struct device *device)
{
    for (struct block *victim; is_overfull(device) && (victim = choose_victim(device));) {
        struct residence *residence = victim->residence;
        int64_t end = range_of(residence, victim->index).begin + victim->held + victim->missing;
        residence->behind_end = MAX(residence->behind_end, end);
        g_hash_table_remove(residence->blocks, victim);
    }
}

static void complete(struct block *block)
{
    struct holdings *holdings = block->residence->device->holdings;
    struct shelf *shelf = block->held > 0 ? &holdings->written : &holdings->fetched;
    block->held += block->missing;
    block->missing = 0;
    shelve(block, shelf);
}

static void stage_in(struct residence *residence)
{
    const struct device *device = residence->device;
    for (int64_t index = 0; range_of(residence, index).begin < residence->behind_end; index++) {
        struct block *block = get_block(residence, index);
        complete(block);
        if (is_overfull(device)) {
            g_hash_table_remove(residence->blocks, block);
            return;
        }
    }
}

void residence_adopt(struct file_object *object, int64_t behind_end)
{
    struct device *device = object->device;
    if (!device->volume->filesystem->drain_to)
        return;
    if (!device->holdings)
        device->holdings = g_new0(struct holdings, 1);
    if (!object->residence) {
        object->residence = g_new0(struct residence, 1);
        object->residence->object = object;
        object->residence->device = device;
        object->residence->blocks =
            g_hash_table_new_full(g_int64_hash, g_int64_equal, release, NULL);
    }
    g_hash_table_remove_all(object->residence->blocks);
    object->residence->behind_end = behind_end;
}

void residence_begin(struct file_object *object, int64_t size)
{
    residence_adopt(object, size);
    if (object->residence && object->device->volume->settings->fs_staged_in)
        stage_in(object->residence);
}

static gboolean begins_at_or_after(void *key, void *value, void *offset)
{
    (void)value;
    const struct block *block = key;
    return range_of(block->residence, block->index).begin >= *(int64_t *)offset;
}

void residence_truncate(struct file_object *object, int64_t size)
{
    if (!object->residence)
        return;
    object->residence->behind_end = MIN(object->residence->behind_end, size);
    g_hash_table_foreach_remove(object->residence->blocks, begins_at_or_after, &size);
}

static void note_write(struct block *block, int64_t bytes)
{
    /* The fetch under way brings the whole block. */
    if (block->fetching)
        return;
    unshelve(block);
    block->held = MIN(block->held + bytes, block_size(block->residence));
    block->missing = MAX(block->missing - bytes, 0);
    shelve(block, &block->residence->device->holdings->written);
}

void residence_note_write(struct file_object *object, struct range range)
{
    struct residence *residence = object->residence;
    if (!residence)
        return;
    for (int64_t index = range.begin / block_size(residence);
         range_of(residence, index).begin < range.end; index++)
        note_write(get_block(residence, index),
                   range_length(range_intersect(range, range_of(residence, index))));
    make_room(residence->device);
}

static void fetched(void *arg)
{
    struct block *block = arg;
    block->fetching = false;
    wait_list_broadcast(&block->waiting);
    if (!block->residence) {
        pool_give(&blocks, block);
        return;
    }
    complete(block);
    make_room(block->residence->device);
}

/* NULL if there is nothing to fetch. A hole needs no block. */
static struct block *incomplete_block(struct residence *residence, int64_t index)
{
    struct block *block = range_of(residence, index).begin < residence->behind_end
                              ? get_block(residence, index)
                              : find_block(residence, index);
    return block && block->missing > 0 ? block : NULL;
}

void residence_await(struct file_object *object, struct range range, struct callback ready)
{
    struct residence *residence = object->residence;
    /* Data may have come in from the nodes' caches since the last write. */
    make_room(residence->device);
    struct join *join = NULL;
    for (int64_t index = range.begin / block_size(residence);
         range_of(residence, index).begin < range.end; index++) {
        struct block *block = incomplete_block(residence, index);
        if (!block)
            continue;
        join = join ? join : join_open(ready);
        wait_list_wait(&block->waiting, CAUSE_STORAGE, join_branch(join));
        if (!block->fetching) {
            block->fetching = true;
            unshelve(block);
            drain_fetch(residence->device, block->missing, CALLBACK(fetched, block));
        }
    }
    if (join)
        join_close(join);
    else
        callback_run(ready);
}

int64_t residence_behind_end(const struct file_object *object)
{
    return object->residence ? object->residence->behind_end : 0;
}

static void list_shelf(GArray *list, const struct shelf *shelf, bool is_written)
{
    for (const GList *link = shelf->blocks.head; link; link = link->next) {
        const struct block *block = link->data;
        struct resident_block entry = {block->residence->object, block->index, block->held,
                                       block->missing,           is_written,   block->shelved};
        g_array_append_val(list, entry);
    }
}

static int older_first(const void *one, const void *other)
{
    const struct resident_block *first = one, *second = other;
    return (first->shelved > second->shelved) - (first->shelved < second->shelved);
}

GArray *residence_blocks(const struct device *device)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct resident_block));
    if (device->holdings) {
        list_shelf(list, &device->holdings->written, true);
        list_shelf(list, &device->holdings->fetched, false);
    }
    g_array_sort(list, older_first);
    return list;
}

void residence_adopt_block(struct file_object *object, struct resident_block given)
{
    struct holdings *holdings = object->device->holdings;
    struct block *block = get_block(object->residence, given.index);
    block->held = given.held;
    block->missing = given.missing;
    shelve(block, given.is_written ? &holdings->written : &holdings->fetched);
    make_room(object->device);
}
