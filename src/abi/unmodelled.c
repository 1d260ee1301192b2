/* The functions that fail by name. This file leaves out mpi.h, so that one signature serves all. */
#include <glib.h>
#include <stdbool.h>

_Noreturn void abi_fail_unmodelled(const char *name, const void *return_address);
bool abi_is_modelled(const char *name);

#define UNMODELLED(name) \
    __attribute__((visibility("default"))) int P##name(void) \
    { \
        abi_fail_unmodelled(#name, __builtin_return_address(0)); \
    } \
    __attribute__((visibility("default"), weak, alias("P" #name))) int name(void);
#include "abi/unmodelled.def"
#undef UNMODELLED

bool abi_is_modelled(const char *name)
{
    static const char *const names[] = {
#define UNMODELLED(name) #name,
#include "abi/unmodelled.def"
        NULL};
    return !g_strv_contains(names, name + (name[0] == 'P'));
}
