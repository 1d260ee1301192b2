#include "overlay/discard/room.h"

#include <glib.h>

enum { PARTS = 16 };

static const int parts_of[ROOM_KINDS] = {6, 3, 1, 1, 1, 1, 1, 1, 1};

static struct share {
    int64_t free;
    GHashTable *held; /* a length to the bytes that its stream holds */
} shares[ROOM_KINDS];

struct charge {
    struct room_stream stream;
    int64_t bytes;
};

struct account {
    ino_t inode; /* all changed files are in the view's one folder */
    GArray *charges;
};

static GHashTable *accounts; /* a set of struct account, by inode */

static void free_account(void *arg)
{
    struct account *account = arg;
    g_array_unref(account->charges);
    g_free(account);
}

void room_init(int64_t bytes)
{
    accounts = g_hash_table_new_full(g_int64_hash, g_int64_equal, free_account, NULL);
    for (int kind = 0; kind < ROOM_KINDS; kind++)
        shares[kind] = (struct share){bytes / PARTS * parts_of[kind], g_hash_table_new(NULL, NULL)};
}

static int64_t held_by(struct room_stream stream)
{
    return (int64_t)g_hash_table_lookup(shares[stream.kind].held, GINT_TO_POINTER(stream.length));
}

/* A stream never holds more than it leaves free, so there is room for the next. */
int64_t room_for(struct room_stream stream)
{
    int64_t free = MAX(shares[stream.kind].free, 0);
    return stream.kind == ROOM_METADATA ? free : MAX(free - held_by(stream), 0) / 2;
}

static void change_holding(struct room_stream stream, int64_t bytes)
{
    struct share *share = &shares[stream.kind];
    int64_t held = held_by(stream) + bytes;
    share->free -= bytes;
    if (held > 0)
        g_hash_table_insert(share->held, GINT_TO_POINTER(stream.length), (void *)held);
    else
        g_hash_table_remove(share->held, GINT_TO_POINTER(stream.length));
}

void room_take(struct room_stream stream, const struct stat *file, int64_t bytes)
{
    struct account *account = g_hash_table_lookup(accounts, &file->st_ino);
    if (!account) {
        account = g_new(struct account, 1);
        *account = (struct account){file->st_ino, g_array_new(FALSE, FALSE, sizeof(struct charge))};
        g_hash_table_add(accounts, account);
    }
    g_array_append_vals(account->charges, &(struct charge){stream, bytes}, 1);
    change_holding(stream, bytes);
}

void room_release(const struct stat *file)
{
    const struct account *account = g_hash_table_lookup(accounts, &file->st_ino);
    if (!account)
        return;
    for (unsigned i = 0; i < account->charges->len; i++) {
        struct charge charge = g_array_index(account->charges, struct charge, i);
        change_holding(charge.stream, -charge.bytes);
    }
    g_hash_table_remove(accounts, &file->st_ino);
}

bool room_is_untouched(void)
{
    return !accounts || g_hash_table_size(accounts) == 0;
}
