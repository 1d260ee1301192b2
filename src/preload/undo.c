#include "preload/undo.h"

#include "base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static void clear_item(void *item)
{
    g_free(((struct undo_item *)item)->path);
    g_free(((struct undo_item *)item)->bytes);
}

GArray *undo_read(int fd)
{
    GArray *items = g_array_new(FALSE, FALSE, sizeof(struct undo_item));
    g_array_set_clear_func(items, clear_item);
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd), *text = NULL;
    size_t size = 0;
    g_file_get_contents(link, &text, &size, NULL);
    for (size_t at = 0; at < size;) {
        struct undo_item item;
        memcpy(&item.record, text + at, sizeof item.record);
        item.path = g_strdup(text + at + sizeof item.record);
        at += sizeof item.record + strlen(item.path) + 1;
        item.bytes = g_memdup2(text + at, item.record.size);
        at += item.record.size;
        g_array_append_val(items, item);
    }
    return items;
}

const struct undo_item *undo_find(const GArray *items, enum journal_kind kind)
{
    for (unsigned i = 0; i < items->len; i++)
        if (g_array_index(items, struct undo_item, i).record.kind == kind)
            return &g_array_index(items, struct undo_item, i);
    return NULL;
}

static bool is_same_state(const struct stat *one, const struct stat *other)
{
    return (one->st_mode & S_IFMT) == (other->st_mode & S_IFMT) &&
           (!S_ISREG(one->st_mode) ||
            (one->st_size == other->st_size &&
             memcmp(&one->st_mtim, &other->st_mtim, sizeof one->st_mtim) == 0));
}

static bool is_of_file(const struct undo_item *item)
{
    return item->record.kind == JOURNAL_FILE || item->record.kind == JOURNAL_GROWN_FILE;
}

static bool is_as_it_was_left(const struct undo_item *item)
{
    struct stat now;
    if (lstat(item->path, &now) != 0)
        now = (struct stat){0};
    return is_same_state(&now, &item->record.after);
}

static bool rewrite(const struct undo_item *item)
{
    FILE *file = fopen(item->path, "w");
    if (!file)
        return false;
    bool written = item->record.size == 0 || fwrite(item->bytes, item->record.size, 1, file) == 1;
    return fclose(file) == 0 && written;
}

static bool holds_old_contents(const struct undo_item *item)
{
    g_autofree char *bytes = NULL;
    size_t size;
    return S_ISREG(item->record.after.st_mode) &&
           g_file_get_contents(item->path, &bytes, &size, NULL) && size == item->record.size &&
           (size == 0 || memcmp(bytes, item->bytes, size) == 0);
}

/* A file that has taken the name may have other names, so it is not written over. */
static bool put_back_file(const struct undo_item *item)
{
    const struct stat *before = &item->record.before, *after = &item->record.after;
    bool has_grown = item->record.kind == JOURNAL_GROWN_FILE;
    bool is_other = before->st_ino != after->st_ino || !S_ISREG(after->st_mode);
    if (has_grown ? before->st_size >= after->st_size : !is_other && holds_old_contents(item))
        return true;
    if (!has_grown && is_other && after->st_mode && remove(item->path) != 0)
        return false;
    if (has_grown ? truncate(item->path, before->st_size) != 0 : !rewrite(item))
        return false;
    chmod(item->path, before->st_mode & ALLPERMS);
    utimensat(AT_FDCWD, item->path, (struct timespec[]){before->st_atim, before->st_mtim}, 0);
    return true;
}

static bool put_back(const struct undo_item *item)
{
    mode_t before = item->record.before.st_mode, after = item->record.after.st_mode;
    if (S_ISREG(before))
        return put_back_file(item);
    if ((before & S_IFMT) == (after & S_IFMT))
        return true;
    if (after && remove(item->path) != 0)
        return errno == ENOTEMPTY; /* another process has put something there */
    return !before || mkdir(item->path, before & ALLPERMS) == 0;
}

char *undo_files(const GArray *items)
{
    for (unsigned i = 0; i < items->len; i++) {
        const struct undo_item *item = &g_array_index(items, struct undo_item, i);
        if (item->record.kind == JOURNAL_SPOILED || (is_of_file(item) && !is_as_it_was_left(item)))
            return g_strdup(item->path);
    }
    for (unsigned i = items->len; i-- > 0;) {
        const struct undo_item *item = &g_array_index(items, struct undo_item, i);
        if (is_of_file(item) && !put_back(item))
            message_fatal("cannot put %s back as it was before the program began: %s", item->path,
                          g_strerror(errno));
    }
    return NULL;
}
