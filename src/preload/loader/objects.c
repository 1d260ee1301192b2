#include "preload/loader/objects.h"

#include "base/home.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static PER_PROCESS struct object **objects;
static PER_PROCESS size_t count;

size_t objects_count(void)
{
    return count;
}

struct object *object_at(size_t index)
{
    return objects[index];
}

struct object *object_holding(const void *address)
{
    for (size_t i = 0; i < count; i++)
        if ((const char *)address >= objects[i]->begin && (const char *)address < objects[i]->end)
            return objects[i];
    return NULL;
}

struct object *object_named(const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(objects[i]->soname, name) == 0 ||
            strcmp(basename(objects[i]->path), basename(name)) == 0)
            return objects[i];
    return NULL;
}

static ElfW(Dyn) * find_tag(const struct object *object, ElfW(Sxword) tag, size_t skip)
{
    for (ElfW(Dyn) *entry = object->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag && skip-- == 0)
            return entry;
    return NULL;
}

size_t object_number(const struct object *object, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = find_tag(object, tag, 0);
    return entry ? entry->d_un.d_val : 0;
}

/* The loader has added the base to some of the addresses, and not to others. */
void *object_address(const struct object *object, ElfW(Sxword) tag)
{
    size_t value = object_number(object, tag);
    return value && value < (uintptr_t)object->base ? object->base + value : (void *)value;
}

const char *object_needed(const struct object *object, size_t index)
{
    const ElfW(Dyn) *entry = find_tag(object, DT_NEEDED, index);
    return entry ? (const char *)object_address(object, DT_STRTAB) + entry->d_un.d_val : NULL;
}

static int note_object(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct object object = {.base = (char *)info->dlpi_addr,
                            .segments = info->dlpi_phdr,
                            .segment_count = info->dlpi_phnum,
                            .tls_module = info->dlpi_tls_modid};
    for (int i = 0; i < object.segment_count; i++) {
        const ElfW(Phdr) *segment = &object.segments[i];
        char *begin = object.base + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            object.dynamic = (ElfW(Dyn) *)begin;
        if (segment->p_type == PT_LOAD) {
            object.begin = object.end ? object.begin : begin;
            object.end = begin + segment->p_memsz;
        }
    }
    if (object_holding(object.begin))
        return 0;
    object.path = info->dlpi_name;
    size_t soname = object_number(&object, DT_SONAME);
    object.soname =
        soname ? (char *)object_address(&object, DT_STRTAB) + soname : basename(object.path);
    objects = g_renew(struct object *, objects, count + 1);
    objects[count++] = g_memdup2(&object, sizeof object);
    return 0;
}

size_t objects_scan(void)
{
    size_t first = count;
    dl_iterate_phdr(note_object, NULL);
    return first;
}

static bool is_read_only(const struct object *object, const char *page, size_t page_size)
{
    for (int i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        if (segment->p_type == PT_GNU_RELRO)
            return page + page_size <= object->base + segment->p_vaddr + segment->p_memsz;
    }
    return false;
}

static void overwrite(const struct object *object, void *place, uintptr_t word)
{
    size_t page_size = (size_t)getpagesize();
    char *page = (char *)place - (uintptr_t)place % page_size;
    mprotect(page, page_size, PROT_READ | PROT_WRITE);
    *(uintptr_t *)place = word;
    if (is_read_only(object, page, page_size))
        mprotect(page, page_size, PROT_READ);
}

/* NULL past the last. */
static const ElfW(Rela) * relocation_at(const struct object *object, size_t index)
{
    size_t first = object_number(object, DT_RELASZ) / sizeof(ElfW(Rela));
    if (index < first)
        return (const ElfW(Rela) *)object_address(object, DT_RELA) + index;
    return index - first < object_number(object, DT_PLTRELSZ) / sizeof(ElfW(Rela))
               ? (const ElfW(Rela) *)object_address(object, DT_JMPREL) + (index - first)
               : NULL;
}

static const ElfW(Sym) * symbol_of(const struct object *object, const ElfW(Rela) * relocation)
{
    return (const ElfW(Sym) *)object_address(object, DT_SYMTAB) + ELF64_R_SYM(relocation->r_info);
}

static const char *name_of(const struct object *object, const ElfW(Sym) * symbol)
{
    return (const char *)object_address(object, DT_STRTAB) + symbol->st_name;
}

/* Those without a symbol come first, and may be very many. */
#define EACH_RELOCATION(relocation, object) \
    for (size_t index = object_number(object, DT_RELACOUNT); \
         ((relocation) = relocation_at(object, index)); index++)

void object_each_import(const struct object *object, void (*visit)(const char *name, void *context),
                        void *context)
{
    const ElfW(Rela) * relocation;
    EACH_RELOCATION(relocation, object)
    {
        const ElfW(Sym) *symbol = symbol_of(object, relocation);
        if (symbol->st_name &&
            (symbol->st_shndx == SHN_UNDEF || ELF64_R_TYPE(relocation->r_info) == R_X86_64_COPY))
            visit(name_of(object, symbol), context);
    }
}

void object_rebind(const struct object *object, object_rebinder *choose)
{
    const ElfW(Rela) * relocation;
    EACH_RELOCATION(relocation, object)
    {
        const ElfW(Sym) *symbol = symbol_of(object, relocation);
        void **place = (void **)(object->base + relocation->r_offset);
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
            continue;
        void *chosen = choose(name_of(object, symbol), *place);
        if (chosen != *place)
            overwrite(object, place, (uintptr_t)chosen);
    }
}

/* Sets the size of an array of functions to 0, and returns how many it held. */
static size_t hide_functions(const struct object *object, ElfW(Sxword) size_tag)
{
    ElfW(Dyn) *entry = find_tag(object, size_tag, 0);
    size_t functions = entry ? entry->d_un.d_val / sizeof(void *) : 0;
    if (entry)
        overwrite(object, &entry->d_un, 0);
    return functions;
}

void object_take_constructors(struct object *object)
{
    object->constructors = object_address(object, DT_INIT_ARRAY);
    object->constructor_count = hide_functions(object, DT_INIT_ARRAYSZ);
    object->destructors = object_address(object, DT_FINI_ARRAY);
    object->destructor_count = hide_functions(object, DT_FINI_ARRAYSZ);
}
