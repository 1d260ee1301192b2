#include "models/storage/folder.h"

#include "models/storage/folder_stripes.h"

struct entry *entry_at(struct volume *volume, const char *path)
{
    if (!volume->entries)
        volume->entries = g_hash_table_new(g_str_hash, g_str_equal);
    struct entry *entry = g_hash_table_lookup(volume->entries, path);
    if (!entry) {
        entry = g_new(struct entry, 1);
        *entry = (struct entry){.path = g_intern_string(path)};
        g_hash_table_insert(volume->entries, (char *)entry->path, entry);
    }
    return entry;
}

static int hash_below(const struct entry *entry, int limit)
{
    return (int)(g_str_hash(entry->path) % (unsigned)limit);
}

static void place(struct volume *volume, struct entry *entry, int first_server)
{
    static uint64_t folders_met;
    if (!entry->folder) {
        entry->folder = g_new0(struct folder, 1);
        entry->folder->number = folders_met++;
    }
    struct folder *folder = entry->folder;
    folder->entry = entry;
    folder->first_server = first_server;
    folder->stripe_count =
        MIN(folder_stripes_of(volume->filesystem, entry->path), volume->metadata_server_count);
    g_free(folder->stripes);
    folder->stripes = g_new0(struct folder_stripe, (size_t)folder->stripe_count);
}

struct folder *entry_as_folder(struct volume *volume, struct entry *entry)
{
    if (entry->kind == ENTRY_UNKNOWN)
        entry->kind = ENTRY_FOLDER;
    if (!entry->folder)
        place(volume, entry, hash_below(entry, volume->metadata_server_count));
    return entry->folder;
}

struct folder *folder_above(struct volume *volume, struct entry *entry)
{
    if (!entry->parent) {
        g_autofree char *path = g_path_get_dirname(entry->path);
        entry->parent = entry_at(volume, path);
    }
    return entry_as_folder(volume, entry->parent);
}

void folder_make(struct volume *volume, struct entry *entry)
{
    entry->kind = ENTRY_FOLDER;
    int *next = &volume_placing(volume)->next_metadata_server;
    place(volume, entry, *next);
    *next = (*next + 1) % volume->metadata_server_count;
}

void entry_rename(struct entry *from, struct entry *to)
{
    if (from == to)
        return;
    to->kind = from->kind == ENTRY_REMOVED ? ENTRY_UNKNOWN : from->kind;
    from->kind = ENTRY_REMOVED;
    struct folder *moved = from->folder;
    from->folder = to->folder;
    to->folder = moved;
    if (from->folder)
        from->folder->entry = from;
    if (to->folder)
        to->folder->entry = to;
}

int folder_stripe_of(const struct folder *folder, const struct entry *entry)
{
    return folder->stripe_count == 1 ? 0 : hash_below(entry, folder->stripe_count);
}

struct metadata_server *folder_server(struct volume *volume, const struct folder *folder,
                                      int stripe)
{
    return &volume
                ->metadata_servers[(folder->first_server + stripe) % volume->metadata_server_count];
}

struct metadata_server *entry_server(struct volume *volume, struct entry *entry)
{
    if (!fs_type_places_folders(volume->type))
        return &volume->metadata_servers[hash_below(entry, volume->metadata_server_count)];
    const struct folder *folder = folder_above(volume, entry);
    return folder_server(volume, folder, folder_stripe_of(folder, entry));
}
