#include "models/storage/folder_stripes.h"

#include "base/message.h"
#include "base/text.h"
#include "models/storage/mount.h"

struct striped_folder {
    char *written;
    char *path; /* as the model names it, which is known only once the run has begun */
    int count;
};

/* As with lfs mkdir -c, a count below 1 is all the servers. */
static int fit_count(const struct settings *settings, int64_t count)
{
    int64_t servers = MAX(settings->fs_metadata_servers, 1);
    if (count > servers)
        message_warn_once("a folder cannot have %" G_GINT64_FORMAT " stripes, which is more than "
                          "fs.metadata_servers, so it has %d",
                          count, (int)servers);
    return (int)(count < 1 ? servers : MIN(count, servers));
}

static bool read_folder(struct filesystem *filesystem, const char *item, GError **error)
{
    g_autofree char *folder = NULL, *count_text = NULL;
    gint64 count;
    if (!text_split_assignment(item, &folder, &count_text, error))
        return false;
    if (!g_ascii_string_to_signed(count_text, 10, -1, G_MAXINT, &count, NULL))
        return error_set(error, "\"%s\" is not a stripe count; write 1 or more, or -1 for all",
                         count_text);
    struct striped_folder striped = {g_steal_pointer(&folder), NULL,
                                     fit_count(&filesystem->settings, count)};
    g_array_append_val(filesystem->striped_folders, striped);
    return true;
}

bool folder_stripes_read(struct filesystem *filesystem, GError **error)
{
    struct settings *settings = &filesystem->settings;
    filesystem->striped_folders = g_array_new(FALSE, FALSE, sizeof(struct striped_folder));
    if (filesystem->type->folders != FOLDERS_STRIPED) {
        if (settings->fs_folder_stripe_count != 1 || *settings->fs_folder_stripes)
            message_warn_once("fs.folder_stripe_count and fs.folder_stripes have no effect on a "
                              "file system of type %s, whose folders have no stripes; see fs.type",
                              filesystem->type->name);
        settings->fs_folder_stripe_count = 1;
        return true;
    }
    settings->fs_folder_stripe_count = fit_count(settings, settings->fs_folder_stripe_count);
    g_auto(GStrv) items = g_strsplit_set(settings->fs_folder_stripes, ",;", -1);
    for (char **item = items; *item; item++)
        if (*g_strstrip(*item) && !read_folder(filesystem, *item, error))
            return error_prefix(error, "fs.folder_stripes: ");
    return true;
}

int folder_stripes_of(const struct filesystem *filesystem, const char *path)
{
    int count = (int)filesystem->settings.fs_folder_stripe_count;
    for (unsigned i = 0; i < filesystem->striped_folders->len; i++) {
        struct striped_folder *striped =
            &g_array_index(filesystem->striped_folders, struct striped_folder, i);
        if (!striped->path)
            striped->path = mount_path_of_folder(striped->written);
        if (g_str_equal(striped->path, path))
            count = striped->count;
    }
    return count;
}
