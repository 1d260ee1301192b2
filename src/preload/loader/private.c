#include "preload/loader/private.h"

#include "base/message.h"
#include "base/units.h"
#include "preload/loader/arrays.h"
#include "preload/loader/interpose.h"

#include <gnu/lib-names.h>
#include <string.h>

bool private_needs(size_t first, unsigned roles)
{
    const char *name;
    for (size_t i = first; i < objects_count(); i++)
        for (size_t k = 0; (name = object_needed(object_at(i), k)); k++)
            if (library_is(name, roles))
                return true;
    return false;
}

static bool leads_to(const struct object *object, unsigned roles, GHashTable *seen)
{
    const char *name;
    bool is_new = object && g_hash_table_add(seen, (void *)object);
    for (size_t k = 0; is_new && (name = object_needed(object, k)); k++)
        if (library_is(name, roles) || leads_to(object_named(name), roles, seen))
            return true;
    return false;
}

bool private_program_needs(unsigned roles)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return leads_to(object_at(0), roles, seen);
}

/* A program that is not PIE may only have taken the function's address. */
static struct object *definer_of_malloc(void *handle)
{
    void *found = dlsym(handle, "malloc");
    const ElfW(Sym) *symbol = NULL;
    dladdr1(found, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT);
    return symbol && symbol->st_shndx != SHN_UNDEF ? object_holding(found) : NULL;
}

struct object *private_allocator(void)
{
    struct object *first = definer_of_malloc(RTLD_DEFAULT);
    if (!first || first == object_holding(private_claim))
        first = definer_of_malloc(RTLD_NEXT);
    return first == object_named(LIBC_SO) ? NULL : first;
}

bool private_holds(const void *address)
{
    const struct object *object = object_holding(address);
    return object && object->is_private;
}

static void share_with_needed(struct object *object)
{
    if (!object || !object->is_private)
        return;
    object->is_private = false;
    const char *name;
    for (size_t k = 0; (name = object_needed(object, k)); k++)
        share_with_needed(object_named(name));
}

void private_claim(size_t first)
{
    for (size_t i = first; i < objects_count(); i++) {
        struct object *object = object_at(i);
        object->is_private = !library_is(object->soname, LIBRARY_RUNTIME | LIBRARY_SYSTEM);
    }
    share_with_needed(object_holding(private_claim));
    if (first == 0 && private_allocator() != object_at(0))
        share_with_needed(private_allocator());
    for (size_t i = first; i < objects_count(); i++)
        if (library_is(object_at(i)->soname, LIBRARY_SERVICE))
            share_with_needed(object_at(i));
    for (size_t i = first; i < objects_count(); i++) {
        struct object *object = object_at(i);
        if (object->is_private)
            object_take_constructors(object);
        if (library_is(object->soname, LIBRARY_BINDING | LIBRARY_OVER_MPI))
            ranks_add_binding(object->begin, object->end);
    }
}

static void list_after_needed(struct object *object, GPtrArray *list, GHashTable *seen)
{
    if (!object || !object->is_private || !g_hash_table_add(seen, object))
        return;
    const char *name;
    for (size_t k = 0; (name = object_needed(object, k)); k++)
        list_after_needed(object_named(name), list, seen);
    if (!g_ptr_array_find(list, object, NULL))
        g_ptr_array_add(list, object);
}

void private_list_in_order(struct object *object, GPtrArray *list)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    list_after_needed(object, list, seen);
}

static void cut_out(GArray *regions, char *begin, size_t size)
{
    char *end = begin + size;
    for (guint i = regions->len; i-- > 0;) {
        struct image_region old = g_array_index(regions, struct image_region, i);
        if (end <= old.begin || begin >= old.end)
            continue;
        g_array_remove_index(regions, i);
        if (end < old.end)
            g_array_insert_vals(regions, i, &(struct image_region){end, old.end, old.zeros}, 1);
        if (begin > old.begin)
            g_array_insert_vals(regions, i, &(struct image_region){old.begin, begin, old.zeros}, 1);
    }
}

/* The program holds the only live copy of variables such as stdout and environ. They stay shared
 * if their library is. Returns the end of the last that does not. */
static char *cut_out_copied_variables(const struct object *object, GArray *regions)
{
    const ElfW(Rela) *relocations = object_address(object, DT_RELA);
    const ElfW(Sym) *symbols = object_address(object, DT_SYMTAB);
    const char *names = object_address(object, DT_STRTAB);
    char *end = NULL;
    for (size_t i = 0; i < object_number(object, DT_RELASZ) / sizeof *relocations; i++) {
        if (ELF64_R_TYPE(relocations[i].r_info) != R_X86_64_COPY)
            continue;
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        const struct object *owner = object_holding(dlsym(RTLD_NEXT, names + symbol->st_name));
        char *copy = object->base + relocations[i].r_offset;
        if (owner && owner->is_private)
            end = MAX(end, copy + symbol->st_size);
        else
            cut_out(regions, copy, symbol->st_size);
    }
    return end;
}

static void add_globals(const struct object *object, GArray *regions)
{
    guint first = regions->len;
    const ElfW(Phdr) *end = object->segments + object->segment_count;
    for (const ElfW(Phdr) *segment = object->segments; segment < end; segment++) {
        char *begin = object->base + segment->p_vaddr;
        struct image_region region = {begin, begin + segment->p_memsz, begin + segment->p_filesz};
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) && segment->p_memsz > 0)
            g_array_append_val(regions, region);
    }
    for (const ElfW(Phdr) *segment = object->segments; segment < end; segment++)
        if (segment->p_type == PT_GNU_RELRO)
            cut_out(regions, object->base + segment->p_vaddr, segment->p_memsz);

    /* Lazily bound functions are looked up once, not once for each rank. */
    enum { RESERVED_SLOTS = 3 };
    size_t slots = object_number(object, DT_PLTRELSZ) / sizeof(ElfW(Rela));
    if (slots > 0)
        cut_out(regions, object_address(object, DT_PLTGOT),
                (RESERVED_SLOTS + slots) * sizeof(void *));

    char *copied_end = *object->path ? NULL : cut_out_copied_variables(object, regions);
    for (guint i = first; i < regions->len; i++) {
        struct image_region *region = &g_array_index(regions, struct image_region, i);
        region->zeros = MAX(region->zeros, copied_end);
    }
}

static int64_t size_of(const GArray *regions)
{
    int64_t size = 0;
    for (guint i = 0; i < regions->len; i++) {
        struct image_region region = g_array_index(regions, struct image_region, i);
        size += region.end - region.begin;
    }
    return size;
}

size_t private_size(void)
{
    g_autoptr(GArray) regions = g_array_new(FALSE, FALSE, sizeof(struct image_region));
    for (size_t i = 0; i < objects_count(); i++)
        if (object_at(i)->is_private)
            add_globals(object_at(i), regions);
    return (size_t)size_of(regions);
}

static void find_arrays(const GArray *regions, GArray *arrays)
{
    for (guint i = 0; i < regions->len; i++) {
        struct image_region region = g_array_index(regions, struct image_region, i);
        const struct object *object = object_holding(region.begin);
        struct range zeros = {(int64_t)MAX(region.begin, region.zeros), (int64_t)region.end};
        if (object && !library_is(object->soname, LIBRARY_FORTRAN_UNITS))
            arrays_find(object, zeros, ranks_settings()->memory_fold_threshold, arrays);
    }
}

/* Arrays with initial values are tables, and stay. A run that has room keeps all its arrays. */
static bool fold_arrays(GArray *regions, GError **error)
{
    g_autoptr(GArray) arrays = g_array_new(FALSE, FALSE, sizeof(struct static_array));
    int64_t allowed = ranks_settings()->memory_static_limit / ranks_count(), size = 0;
    if (ranks_settings()->memory_fold_threshold > 0 && size_of(regions) > allowed)
        find_arrays(regions, arrays);
    for (guint i = 0; i < arrays->len; i++)
        size += range_length(g_array_index(arrays, struct static_array, i).bytes);
    if (size <= allowed)
        return true;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < arrays->len; i++) {
        struct static_array array = g_array_index(arrays, struct static_array, i);
        if (!image_fold(array.bytes, error))
            return false;
        cut_out(regions, (char *)array.bytes.begin, (size_t)range_length(array.bytes));
        if (i == 0 || array.name != g_array_index(arrays, struct static_array, i - 1).name)
            g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", array.name);
    }
    message_warn_once("%s of static arrays are folded, and lose their contents: %s",
                      units_format((double)size, UNIT_SIZE).text, names->str);
    return true;
}

/* The loader's function that makes and finds this thread's block of a module. */
void *loader_tls_address(const size_t module_and_offset[2]) __asm__("__tls_get_addr");

static void add_thread_locals(const struct object *object, GArray *regions)
{
    for (int i = 0; i < object->segment_count; i++) {
        size_t size = object->segments[i].p_memsz;
        if (object->segments[i].p_type != PT_TLS || size == 0)
            continue;
        char *block = loader_tls_address((const size_t[]){object->tls_module, 0});
        g_array_append_vals(regions, &(struct image_region){block, block + size, block + size}, 1);
    }
}

/* Programs redirect, silence and format these on some ranks only. */
static void add_cxx_streams(GArray *regions)
{
    static const char *const names[] = {"_ZSt3cin", "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"};
    void (*construct_streams)(char *guard) = dlsym(RTLD_DEFAULT, "_ZNSt8ios_base4InitC1Ev");
    if (!construct_streams)
        return;
    construct_streams(&(char){0});
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        char *stream = dlsym(RTLD_DEFAULT, names[i]);
        const ElfW(Sym) *symbol = NULL;
        if (!dladdr1(stream, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
            continue;
        char *end = stream + symbol->st_size;
        g_array_append_vals(regions, &(struct image_region){stream, end, end}, 1);
    }
}

static void add_runtimes_of(const struct object *object, GArray *regions)
{
    const char *name;
    for (size_t k = 0; (name = object_needed(object, k)); k++) {
        struct object *runtime = library_is(name, LIBRARY_RUNTIME) ? object_named(name) : NULL;
        if (!runtime || runtime->is_runtime)
            continue;
        runtime->is_runtime = true;
        add_thread_locals(runtime, regions);
        if (library_is(name, LIBRARY_CXX_STREAMS))
            add_cxx_streams(regions);
    }
}

bool private_make_copies(size_t first, GError **error)
{
    g_autoptr(GArray) regions = g_array_new(FALSE, FALSE, sizeof(struct image_region));
    for (size_t i = first; i < objects_count() && ranks_settings()->rank_privatize; i++)
        if (object_at(i)->is_private) {
            add_globals(object_at(i), regions);
            add_thread_locals(object_at(i), regions);
        }
    for (size_t i = first; i < objects_count(); i++)
        if (object_at(i)->is_private)
            add_runtimes_of(object_at(i), regions);
    return fold_arrays(regions, error) &&
           image_add((struct image_region *)regions->data, regions->len, error);
}
