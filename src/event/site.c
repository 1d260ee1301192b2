#include "event/site.h"

#include "base/home.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <glib.h>
#include <link.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A place in a file of code has the same number in every process, wherever that file is mapped. */
struct site {
    const char *file; /* interned; NULL for a text */
    uintptr_t offset;
    const char *text; /* NULL until asked for */
    site_id id;
};

static GPtrArray *sites;
static GHashTable *by_place; /* a set of struct site */

static unsigned hash_place(const void *key)
{
    const struct site *site = key;
    return g_direct_hash(site->file) ^ (unsigned)site->offset;
}

static gboolean is_same_place(const void *one, const void *other)
{
    const struct site *a = one, *b = other;
    return a->file == b->file && a->offset == b->offset;
}

static struct site *site_at(site_id id)
{
    if (!sites) {
        sites = g_ptr_array_new();
        g_ptr_array_add(sites,
                        g_memdup2(&(struct site){.text = "unknown line"}, sizeof(struct site)));
        by_place = g_hash_table_new(hash_place, is_same_place);
    }
    return sites->pdata[id];
}

static site_id site_intern(struct site wanted)
{
    site_at(SITE_UNKNOWN);
    struct site *site = g_hash_table_lookup(by_place, &wanted);
    if (!site) {
        wanted.id = sites->len;
        g_ptr_array_add(sites, site = g_memdup2(&wanted, sizeof wanted));
        g_hash_table_add(by_place, site);
    }
    return site->id;
}

static const char *file_of(const struct dl_find_object *object)
{
    const char *name = object->dlfo_link_map->l_name;
    g_autofree char *path = realpath(*name ? name : "/proc/self/exe", NULL);
    return g_intern_string(path ? path : name);
}

/* A return address is one past the call, and may be past the end of its object. */
static site_id find_site(const char *address)
{
    struct dl_find_object object;
    if (_dl_find_object((void *)(address - 1), &object) != 0)
        return site_intern((struct site){NULL, (uintptr_t)address, site_at(SITE_UNKNOWN)->text, 0});
    return site_intern(
        (struct site){.file = file_of(&object), (uintptr_t)address - object.dlfo_link_map->l_addr});
}

static site_id recall_site(const void *address)
{
    static PER_PROCESS GHashTable *by_address;
    if (!by_address)
        by_address = g_hash_table_new(NULL, NULL);
    site_id id = GPOINTER_TO_UINT(g_hash_table_lookup(by_address, address));
    if (id == SITE_UNKNOWN && address) {
        int error = errno;
        id = find_site(address);
        g_hash_table_insert(by_address, (void *)address, GUINT_TO_POINTER(id));
        errno = error;
    }
    return id;
}

site_id site_of_address(const void *address)
{
    static PER_PROCESS struct recent {
        const void *address;
        site_id id;
    } cache[256];
    struct recent *recent = &cache[(uintptr_t)address % G_N_ELEMENTS(cache)];
    if (recent->address != address)
        *recent = (struct recent){address, recall_site(address)};
    return recent->id;
}

site_id site_of_text(const char *text)
{
    text = g_intern_string(text);
    return site_intern((struct site){.offset = (uintptr_t)text, text});
}

/* Only files on this machine are searched: the standard callback also asks debuginfod servers. */
static const Dwfl_Callbacks local_files = {.find_elf = dwfl_linux_proc_find_elf,
                                           .find_debuginfo = dwfl_build_id_find_debuginfo};

Dwfl_Module *site_module_at(const void *pointer)
{
    Dwarf_Addr address = (Dwarf_Addr)pointer;
    static PER_PROCESS Dwfl *modules;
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

/* Its addresses are those in the file. NULL if that cannot be read. */
static Dwfl_Module *module_of(const char *file)
{
    static PER_PROCESS GHashTable *by_file;
    if (!by_file)
        by_file = g_hash_table_new(NULL, NULL);
    void *module;
    if (!g_hash_table_lookup_extended(by_file, file, NULL, &module)) {
        Dwfl *modules = dwfl_begin(&local_files);
        module = dwfl_report_elf(modules, file, file, -1, 0, true);
        dwfl_report_end(modules, NULL, NULL);
        g_hash_table_insert(by_file, (void *)file, module);
    }
    return module;
}

MOVES static char *describe_place(const char *file, Dwarf_Addr address)
{
    IN_PROCESS(home_is_in_reach() ? PROCESS_HOME : PROCESS_SAME);
    Dwfl_Module *module = module_of(file);
    int number;
    Dwfl_Line *line = module ? dwfl_module_getsrc(module, address) : NULL;
    const char *source = line ? dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) : NULL;
    g_autofree char *name = g_path_get_basename(source ? source : file);
    if (source)
        return g_strdup_printf("%s:%d", name, number);
    Dwarf_Addr start = 0;
    dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL);
    const char *function = dwfl_module_addrname(module, address);
    return g_strdup_printf("%s%s%s+0x%" G_GINT64_MODIFIER "x", function ? function : "",
                           function ? " in " : "", name, address - start);
}

const char *site_describe(site_id site)
{
    struct site *known = site_at(site);
    /* The address after a call may belong to the next line. */
    if (!known->text)
        known->text = describe_place(known->file, known->offset - 1);
    return known->text;
}
