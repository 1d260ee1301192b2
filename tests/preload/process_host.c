/* A program that gets MPI only with the plug-in, as an interpreter does. */
#include <dlfcn.h>

int main(void)
{
    void *plugin = dlopen("libprocess_plugin.so", RTLD_NOW);
    if (plugin)
        ((void (*)(void))dlsym(plugin, "plugin_work"))();
    return !plugin;
}
