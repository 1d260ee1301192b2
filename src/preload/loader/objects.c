#include "preload/loader/objects.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct object **objects;
static size_t count;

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

/* Sets the size of an array of functions to 0, and returns how many it held. */
static size_t hide_functions(const struct object *object, ElfW(Sxword) size_tag)
{
    ElfW(Dyn) *entry = find_tag(object, size_tag, 0);
    if (!entry)
        return 0;
    size_t functions = entry->d_un.d_val / sizeof(void *);
    size_t page_size = (size_t)getpagesize();
    char *page = (char *)&entry->d_un - (uintptr_t)&entry->d_un % page_size;
    mprotect(page, page_size, PROT_READ | PROT_WRITE);
    entry->d_un.d_val = 0;
    if (is_read_only(object, page, page_size))
        mprotect(page, page_size, PROT_READ);
    return functions;
}

void object_take_constructors(struct object *object)
{
    object->constructors = object_address(object, DT_INIT_ARRAY);
    object->constructor_count = hide_functions(object, DT_INIT_ARRAYSZ);
    object->destructors = object_address(object, DT_FINI_ARRAY);
    object->destructor_count = hide_functions(object, DT_FINI_ARRAYSZ);
}
