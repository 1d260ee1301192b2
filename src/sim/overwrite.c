#include "sim/overwrite.h"

#include <sys/stat.h>

/* A text that all names of one regular file share, even before it exists. NULL for anything else.
 */
static char *identity_of(const char *path, bool may_be_new)
{
    struct stat status;
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    bool exists = stat(path, &status) == 0;
    if (exists ? !S_ISREG(status.st_mode) : !may_be_new || stat(folder, &status) != 0)
        return NULL;
    return g_strdup_printf("%lx/%lx/%s", status.st_dev, status.st_ino, exists ? "" : name);
}

static void add_input(GHashTable *uses, const char *path)
{
    char *identity = path ? identity_of(path, false) : NULL;
    if (identity)
        g_hash_table_insert(uses, identity, "an input");
}

static bool add_output(GHashTable *uses, const char *path, GError **error)
{
    g_autofree char *identity = path ? identity_of(path, true) : NULL;
    const char *use = identity ? g_hash_table_lookup(uses, identity) : NULL;
    if (use)
        return error_set(error, "cannot write %s, as it is also %s; give the output another name",
                         path, use);
    if (identity)
        g_hash_table_insert(uses, g_steal_pointer(&identity), "another output");
    return true;
}

bool overwrite_check(const struct sim_options *options, char *const *inputs, char *const *outputs,
                     GError **error)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_input(uses, options->platform);
    add_input(uses, options->hostfile);
    for (; inputs && *inputs; inputs++)
        add_input(uses, *inputs);
    for (; outputs && *outputs; outputs++)
        if (!add_output(uses, *outputs, error))
            return false;
    return add_output(uses, options->trace, error) && add_output(uses, options->report, error) &&
           add_output(uses, options->summary, error) && add_output(uses, options->accesses, error);
}
