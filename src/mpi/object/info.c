#include "mpi/object/info.h"

#include "mpi/object/record.h"

#include <errno.h>
#include <string.h>

struct info {
    int count;
    struct info_entry {
        char *key, *value; /* interned, since every rank tends to set the same ones */
    } * entries;
};

struct info *info_of(MPI_Info handle)
{
    if (handle != MPI_INFO_ENV)
        return handle_lookup(HANDLE_INFO, handle);
    struct object_process *objects = object_process();
    if (!objects->environment)
        objects->environment = info_of_environment(0, NULL);
    return objects->environment;
}

struct info *info_new(void)
{
    return g_new0(struct info, 1);
}

struct info *info_copy(const struct info *info)
{
    struct info *copy = info_new();
    copy->count = info_count(info);
    copy->entries = g_new(struct info_entry, (size_t)copy->count);
    for (int i = 0; i < copy->count; i++)
        copy->entries[i] = (struct info_entry){g_ref_string_acquire(info->entries[i].key),
                                               g_ref_string_acquire(info->entries[i].value)};
    return copy;
}

static void release_entry(const struct info_entry *entry)
{
    g_ref_string_release(entry->key);
    g_ref_string_release(entry->value);
}

void info_free(struct info *info)
{
    if (!info)
        return;
    for (int i = 0; i < info->count; i++)
        release_entry(&info->entries[i]);
    g_free(info->entries);
    g_free(info);
}

MPI_Info info_publish(struct info *info)
{
    return handle_create(HANDLE_INFO, info ? info : info_new());
}

static struct info_entry *find(const struct info *info, const char *key)
{
    for (int i = 0; i < info_count(info); i++)
        if (strcmp(info->entries[i].key, key) == 0)
            return &info->entries[i];
    return NULL;
}

const char *info_get(const struct info *info, const char *key)
{
    const struct info_entry *entry = find(info, key);
    return entry ? entry->value : NULL;
}

void info_set(struct info *info, const char *key, const char *value)
{
    struct info_entry fresh = {g_ref_string_new_intern(key), g_ref_string_new_intern(value)};
    struct info_entry *entry = find(info, key);
    if (entry) {
        release_entry(entry);
    } else {
        info->entries = g_renew(struct info_entry, info->entries, (size_t)info->count + 1);
        entry = &info->entries[info->count++];
    }
    *entry = fresh;
}

bool info_remove(struct info *info, const char *key)
{
    struct info_entry *entry = find(info, key);
    if (!entry)
        return false;
    release_entry(entry);
    info->count--;
    memmove(entry, entry + 1, (size_t)(info->entries + info->count - entry) * sizeof *entry);
    return true;
}

int info_count(const struct info *info)
{
    return info ? info->count : 0;
}

const char *info_key(const struct info *info, int index)
{
    return info->entries[index].key;
}

struct info *info_of_environment(int argc, char **argv)
{
    struct info *info = info_new();
    info_set(info, "command", argv && argc > 0 ? argv[0] : program_invocation_name);
    if (argv && argc > 1) {
        g_autoptr(GString) words = g_string_new(argv[1]);
        for (int i = 2; i < argc; i++)
            g_string_append_printf(words, " %s", argv[i]);
        info_set(info, "argv", words->str);
    }
    g_autofree char *size = g_strdup_printf("%d", process_current()->job->size);
    info_set(info, "maxprocs", size);
    info_set(info, "host", platform_host(mpi.platform, rank_current->place.host)->name);
    info_set(info, "wdir", rank_working_folder());
    return info;
}
