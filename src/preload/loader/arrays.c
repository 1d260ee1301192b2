#include "preload/loader/arrays.h"

#include "base/message.h"
#include "event/site.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

static int compare_addresses(const void *one, const void *other)
{
    const struct static_array *a = one, *b = other;
    return (a->bytes.begin > b->bytes.begin) - (a->bytes.begin < b->bytes.begin);
}

static GArray *large_symbols(Dwfl_Module *module, struct range bytes, int64_t least)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct static_array));
    for (int i = dwfl_module_getsymtab(module); i-- > 1;) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (!name || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || (int64_t)symbol.st_size < least)
            continue;
        struct static_array found = {{(int64_t)address, (int64_t)(address + symbol.st_size)}, name};
        if (range_contains(bytes, found.bytes))
            g_array_append_val(symbols, found);
    }
    g_array_sort(symbols, compare_addresses);
    return symbols;
}

/* A common block is one symbol, in which counters may lie between the arrays. */
struct member_search {
    Dwarf_Addr bias;
    int64_t least;
    GArray *small;
};

static void note_member(Dwarf_Die *member, const struct member_search *search)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *location;
    Dwarf_Die type;
    Dwarf_Word size;
    size_t steps;
    if (dwarf_getlocation(dwarf_attr(member, DW_AT_location, &attribute), &location, &steps) != 0 ||
        steps == 0 || location->atom != DW_OP_addr ||
        !dwarf_formref_die(dwarf_attr(member, DW_AT_type, &attribute), &type) ||
        dwarf_aggregate_size(&type, &size) != 0 || (int64_t)size >= search->least)
        return;
    Dwarf_Addr address = search->bias + location->number;
    if (steps > 1 && location[1].atom == DW_OP_plus_uconst)
        address += location[1].number;
    struct static_array found = {.bytes = {(int64_t)address, (int64_t)(address + size)}};
    g_array_append_val(search->small, found);
}

static void search_members(Dwarf_Die *parent, const struct member_search *search)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(parent) == DW_TAG_common_block)
            note_member(&child, search);
        else
            search_members(&child, search);
}

static bool is_fortran(int language)
{
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static GArray *small_members(Dwfl_Module *module, int64_t least)
{
    struct member_search search = {0, least,
                                   g_array_new(FALSE, FALSE, sizeof(struct static_array))};
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &search.bias));)
        if (is_fortran(dwarf_srclang(unit)))
            search_members(unit, &search);
    g_array_sort(search.small, compare_addresses);
    return search.small;
}

static void add_between(struct static_array left, const GArray *small, int64_t least,
                        GArray *arrays)
{
    for (unsigned i = 0; i <= small->len; i++) {
        struct range member = i < small->len ? g_array_index(small, struct static_array, i).bytes
                                             : (struct range){left.bytes.end, left.bytes.end};
        struct static_array before = {{left.bytes.begin, MIN(member.begin, left.bytes.end)},
                                      left.name};
        if (range_length(before.bytes) >= least)
            g_array_append_val(arrays, before);
        left.bytes.begin = MAX(left.bytes.begin, member.end);
    }
}

void arrays_find(const struct object *object, struct range bytes, int64_t least, GArray *arrays)
{
    Dwfl_Module *module = range_length(bytes) < least ? NULL : site_module_at(object->begin);
    if (!module)
        return;
    /* Only the table that strip removes has local symbols. */
    if (dwfl_module_getsymtab_first_global(module) <= 1)
        message_warn_once("%s is stripped, so its static arrays cannot be found and folded",
                          *object->path ? object->path : "the program");
    g_autoptr(GArray) symbols = large_symbols(module, bytes, least);
    g_autoptr(GArray) small = symbols->len > 0 ? small_members(module, least) : NULL;
    for (unsigned i = 0; i < symbols->len; i++) {
        struct static_array symbol = g_array_index(symbols, struct static_array, i);
        /* An array may have several names. */
        symbol.bytes.begin = MAX(symbol.bytes.begin, bytes.begin);
        bytes.begin = MAX(bytes.begin, symbol.bytes.end);
        add_between(symbol, small, least, arrays);
    }
}
