/* An MPI program that opens the plug-in. */
#include "support/expect.h"

#include <dlfcn.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    EXPECT(!dlopen("libabsent.so", RTLD_NOW) && dlerror());
    void *plugin = dlopen("libprocess_plugin.so", RTLD_LAZY);
    EXPECT(plugin && plugin == dlopen("$ORIGIN/plugins/libprocess_plugin.so", RTLD_NOW));
    ((void (*)(void))dlsym(plugin, "plugin_work"))();
    return MPI_Finalize();
}
