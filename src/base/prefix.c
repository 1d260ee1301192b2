#include "base/prefix.h"

#include "base/home.h"

#include <dlfcn.h>
#include <glib.h>
#include <link.h>
#include <stdlib.h>

static char *own_binary(void)
{
    Dl_info info;
    struct link_map *map = NULL;
    dladdr1((void *)own_binary, &info, (void **)&map, RTLD_DL_LINKMAP);
    return realpath(map && *map->l_name ? map->l_name : "/proc/self/exe", NULL);
}

/* The nearest folder above the binary that has Farside's library folder in it. */
static char *find_prefix(void)
{
    char *folder = own_binary();
    while (folder && !g_str_equal(folder, "/")) {
        g_autofree char *below = folder;
        folder = g_path_get_dirname(below);
        g_autofree char *libraries = g_build_filename(folder, FARSIDE_LIB_DIR, NULL);
        if (g_file_test(libraries, G_FILE_TEST_IS_DIR))
            break;
    }
    return folder;
}

char *prefix_path(const char *relative)
{
    static PER_PROCESS char *prefix;
    if (!prefix)
        prefix = find_prefix();
    return g_build_filename(prefix ? prefix : "/", relative, NULL);
}
