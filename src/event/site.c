#include "event/site.h"

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct site {
    const void *address;
    const char *text; /* NULL until asked for */
};

static GArray *sites;
static GHashTable *site_by_key; /* by address, or by interned text */

static site_id site_intern(const void *key, struct site site)
{
    if (!sites) {
        sites = g_array_new(FALSE, FALSE, sizeof site);
        g_array_append_vals(sites, &(struct site){NULL, "unknown line"}, 1);
        site_by_key = g_hash_table_new(NULL, NULL);
    }
    site_id id = GPOINTER_TO_UINT(g_hash_table_lookup(site_by_key, key));
    if (id == SITE_UNKNOWN && key) {
        id = sites->len;
        g_array_append_val(sites, site);
        g_hash_table_insert(site_by_key, (void *)key, GUINT_TO_POINTER(id));
    }
    return id;
}

site_id site_of_address(const void *address)
{
    static struct recent {
        const void *address;
        site_id id;
    } cache[256];
    struct recent *recent = &cache[(uintptr_t)address % G_N_ELEMENTS(cache)];
    if (recent->address != address)
        *recent = (struct recent){address, site_intern(address, (struct site){address, NULL})};
    return recent->id;
}

site_id site_of_text(const char *text)
{
    text = g_intern_string(text);
    return site_intern(text, (struct site){NULL, text});
}

/* Only files on this machine are searched: the standard callback also asks debuginfod servers. */
static const Dwfl_Callbacks local_files = {.find_elf = dwfl_linux_proc_find_elf,
                                           .find_debuginfo = dwfl_build_id_find_debuginfo};

Dwfl_Module *site_module_at(const void *pointer)
{
    Dwarf_Addr address = (Dwarf_Addr)pointer;
    static Dwfl *modules;
    if (!modules)
        modules = dwfl_begin(&local_files);
    Dwfl_Module *module = dwfl_addrmodule(modules, address);
    if (module)
        return module;
    /* It may have been opened since the last look. getpid() gives each rank its own answer. */
    dwfl_report_begin(modules);
    dwfl_linux_proc_report(modules, (pid_t)syscall(SYS_getpid));
    dwfl_report_end(modules, NULL, NULL);
    return dwfl_addrmodule(modules, address);
}

static char *describe_address(Dwarf_Addr address)
{
    Dwfl_Module *module = site_module_at((const void *)address);
    if (!module)
        return g_strdup("unknown line");
    int number;
    Dwfl_Line *line = dwfl_module_getsrc(module, address);
    const char *source = line ? dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) : NULL;
    if (source) {
        g_autofree char *name = g_path_get_basename(source);
        return g_strdup_printf("%s:%d", name, number);
    }
    Dwarf_Addr start;
    g_autofree char *binary =
        g_path_get_basename(dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL));
    const char *function = dwfl_module_addrname(module, address);
    return g_strdup_printf("%s%s%s+0x%" G_GINT64_MODIFIER "x", function ? function : "",
                           function ? " in " : "", binary, address - start);
}

const char *site_describe(site_id site)
{
    site_intern(NULL, (struct site){0});
    struct site *known = &g_array_index(sites, struct site, site);
    /* A return address is one past the call, and may belong to the next line. */
    if (!known->text)
        known->text = describe_address((Dwarf_Addr)known->address - 1);
    return known->text;
}
