/* Reading folders. A descriptor's position is a hash of the last name that it gave, so it stays
 * good while names come and go, and the order does not depend on the host. */
#include "overlay/supervisor/calls.h"

#include "overlay/stamps.h"
#include "overlay/supervisor/state.h"
#include "overlay/tree/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Every file system lets a folder's position be 31 bits. The first two are "." and "..". */
enum { FIRST_POSITION = 3, POSITIONS = INT32_MAX - FIRST_POSITION - 1, RECORD_ALIGNMENT = 8 };

struct listed {
    int64_t position;
    struct layer_entry entry;
    char name[];
};

static GHashTable *snapshots; /* of folders that are being read, by layer and original */

static void add_listed(GPtrArray *names, const char *name, int64_t position,
                       struct layer_entry entry)
{
    struct listed *listed = g_malloc(sizeof *listed + strlen(name) + 1);
    *listed = (struct listed){position, entry};
    memcpy(listed->name, name, strlen(name) + 1);
    g_ptr_array_add(names, listed);
}

static int compare_listed(const void *one, const void *other)
{
    const struct listed *a = *(struct listed *const *)one, *b = *(struct listed *const *)other;
    return a->position != b->position ? (a->position < b->position ? -1 : 1)
                                      : strcmp(a->name, b->name);
}

static GPtrArray *take_snapshot(struct trap *trap, const struct spot *folder)
{
    const char *original = folder->file.original;
    g_autoptr(GHashTable) entries = layer_list(folder->inner, original);
    if (!entries)
        return NULL;
    if (scratch_owner(original) < 0)
        stamps_note(STAMP_LISTED, original, NULL);
    g_auto(spot) parent = {0};
    walk(trap->viewpoint, trap->tracee->id, (int)trap_argument(trap, 0), "..", WALK_FOLLOW,
         &parent);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    add_listed(names, ".", 1, (struct layer_entry){folder->file.status.st_ino, DT_DIR});
    add_listed(names, "..", 2, (struct layer_entry){parent.file.status.st_ino, DT_DIR});
    GHashTableIter each;
    g_hash_table_iter_init(&each, entries);
    for (void *name, *entry; g_hash_table_iter_next(&each, &name, &entry);)
        if (!state_is_unlisted(original, name))
            add_listed(names, name, FIRST_POSITION + g_str_hash(name) % POSITIONS,
                       *(struct layer_entry *)entry);
    g_ptr_array_sort(names, compare_listed);
    return names;
}

/* The older call has the type after the name. */
static void append_record(GByteArray *records, const struct listed *listed, bool type_is_last)
{
    size_t name_at = offsetof(struct dirent64, d_name) - type_is_last;
    size_t size = offsetof(struct dirent64, d_name) + strlen(listed->name) + 1;
    size += -size % RECORD_ALIGNMENT;
    struct dirent64 record = {listed->entry.inode, listed->position, (unsigned short)size,
                              listed->entry.type, ""};
    g_strlcpy((char *)&record + name_at, listed->name, sizeof record.d_name);
    if (type_is_last)
        ((unsigned char *)&record)[size - 1] = listed->entry.type;
    g_byte_array_append(records, (const guint8 *)&record, (unsigned)size);
}

static unsigned first_after(const GPtrArray *names, int64_t position)
{
    unsigned low = 0;
    for (unsigned high = names->len, middle; low < high;) {
        middle = low + (high - low) / 2;
        if (((struct listed *)names->pdata[middle])->position <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static long give_size(struct tracee *tracee, long result, void *size)
{
    (void)tracee;
    return result < 0 ? result : (long)GPOINTER_TO_UINT(size);
}

/* Names with one position go together. The call itself becomes the seek to behind them. */
static long give_records(struct trap *trap, const GPtrArray *names, unsigned first)
{
    g_autoptr(GByteArray) records = g_byte_array_new();
    unsigned room = (unsigned)trap_argument(trap, 2), size = 0;
    int64_t position = 0;
    for (unsigned i = first; i < names->len; i++) {
        const struct listed *listed = names->pdata[i];
        append_record(records, listed, trap->row->number == SYS_getdents);
        if (records->len > room)
            break;
        if (i + 1 == names->len ||
            ((struct listed *)names->pdata[i + 1])->position != listed->position) {
            size = records->len;
            position = listed->position;
        }
    }
    if (size == 0 || trap_copy_out(trap, trap_argument(trap, 1), records->data, size) != 0)
        return size == 0 ? -EINVAL : -EFAULT;
    trap_set_call(trap, SYS_lseek);
    trap_set_argument(trap, 1, (uint64_t)position);
    trap_set_argument(trap, 2, SEEK_SET);
    trap_follow_up(trap, (struct tracee_sequel){give_size, GUINT_TO_POINTER(size), NULL});
    return TRAP_TO_KERNEL;
}

long listing_read(struct trap *trap)
{
    g_auto(spot) folder = {0};
    if (trap_find(trap, &folder) != 0 || !folder.inner || !spot_is_folder(&folder))
        return TRAP_TO_KERNEL;
    if (folder.removed)
        return -ENOENT;
    if (!snapshots)
        snapshots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                          (GDestroyNotify)g_ptr_array_unref);
    g_autofree char *info = g_strdup_printf("fdinfo/%d", (int)trap_argument(trap, 0));
    g_autofree char *key = g_strdup_printf("%d%s", folder.inner->number, folder.file.original);
    int64_t position = tracee_figure(trap->tracee->id, info, "pos");
    GPtrArray *names = position > 0 ? g_hash_table_lookup(snapshots, key) : NULL;
    if (!names) {
        if (!(names = take_snapshot(trap, &folder)))
            return -errno;
        g_hash_table_replace(snapshots, g_strdup(key), names);
    }
    unsigned first = first_after(names, position);
    if (first < names->len)
        return give_records(trap, names, first);
    g_hash_table_remove(snapshots, key);
    return 0;
}
