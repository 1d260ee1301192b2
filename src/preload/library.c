#include "preload/library.h"

#include "base/message.h"
#include "preload/life.h"
#include "preload/loader/interpose.h"
#include "preload/loader/private.h"
#include "preload/restart.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static __thread bool rank_is_loading;

void library_before_constructors(void)
{
    if (rank_is_loading)
        private_claim(objects_scan());
    rank_is_loading = false;
}

static char *search_folders_of(void *caller, const char *name)
{
    Dl_serinfo sizes;
    if (dlinfo(caller, RTLD_DI_SERINFOSIZE, &sizes) != 0)
        return NULL;
    g_autofree Dl_serinfo *folders = g_malloc(MAX(sizes.dls_size, sizeof sizes));
    *folders = sizes;
    dlinfo(caller, RTLD_DI_SERINFO, folders);
    const Dl_serpath *folder = folders->dls_serpath;
    for (unsigned i = 0; i < folders->dls_cnt; i++) {
        g_autofree char *path = g_build_filename(folder[i].dls_name, name, NULL);
        if (access(path, R_OK) == 0)
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char *expand_origin(const struct link_map *caller, const char *name)
{
    g_autofree char *binary = realpath(*caller->l_name ? caller->l_name : "/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(binary ? binary : ".");
    GString *path = g_string_new(name);
    g_string_replace(path, "$ORIGIN", folder, 0);
    g_string_replace(path, "${ORIGIN}", folder, 0);
    return g_string_free(path, FALSE);
}

/* The real dlopen would take this library for its caller, and so miss the true caller's run path
 * and $ORIGIN. */
static void *open_for(const void *return_address, const char *name, int flags)
{
    struct link_map *caller = NULL;
    dladdr1(return_address, &(Dl_info){0}, (void **)&caller, RTLD_DL_LINKMAP);
    if (!name || !*name || !caller)
        return REAL(dlopen)(name, flags);
    if (strchr(name, '/')) {
        g_autofree char *path = expand_origin(caller, name);
        return REAL(dlopen)(path, flags);
    }
    void *loaded = REAL(dlopen)(name, flags | RTLD_NOLOAD);
    if (loaded)
        return loaded;
    g_autofree char *path = search_folders_of(caller, name);
    return REAL(dlopen)(path ? path : name, flags);
}

static void *open_privately(const void *return_address, const char *name, int flags)
{
    IN_SIMULATOR;
    objects_scan(); /* what the simulator has opened stays shared */
    size_t first = objects_count();
    rank_is_loading = true;
    /* Ranks close a library at different times, so it stays. */
    void *handle = open_for(return_address, name, flags | RTLD_NODELETE);
    rank_is_loading = false;
    if (!handle)
        return NULL;

    /* Objects with no _init were constructed unseen: every rank starts from the result. */
    size_t first_unseen = objects_scan();
    private_claim(first_unseen);
    for (size_t i = first_unseen; i < objects_count(); i++)
        object_at(i)->constructor_count = object_at(i)->destructor_count = 0;

    g_autoptr(GError) error = NULL;
    if (first < objects_count() && !private_make_copies(first, &error))
        message_fatal("%s: %s", name, error->message);
    return handle;
}

/* This library is loaded already, so no constructor shows that a program has asked for it. */
static void *restart_if_mpi(void *handle)
{
    static const char marker;
    struct link_map *opened, *own;
    if (handle && restart_is_prepared() && dlinfo(handle, RTLD_DI_LINKMAP, &opened) == 0 &&
        dladdr1(&marker, &(Dl_info){0}, (void **)&own, RTLD_DL_LINKMAP) && opened == own)
        message_fatal("%s cannot be started again: %s", program_invocation_name,
                      restart_as_ranks());
    return handle;
}

INTERPOSE void *dlopen(const char *name, int flags)
{
    if (!called_by_program())
        return restart_if_mpi(open_for(__builtin_return_address(0), name, flags));
    void *handle = open_privately(__builtin_return_address(0), name, flags);
    struct link_map *map;
    if (handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0)
        life_construct(object_holding(map->l_ld));
    return handle;
}
