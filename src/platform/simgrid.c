#include "platform/simgrid.h"

#include "base/prefix.h"

#include <dlfcn.h>

const struct simgrid_api *simgrid_open(GError **error)
{
    g_autofree char *path = prefix_path(FARSIDE_LIB_DIR "/farside-simgrid.so");
    /* Local, or SMPI's MPI_* functions would capture the program's calls. */
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const struct simgrid_api *api = module ? dlsym(module, SIMGRID_ENTRY) : NULL;
    if (!api)
        error_set(error, "cannot load SimGrid: %s", dlerror());
    return api;
}
