#include "preload/process/diversion.h"

#include "base/common.h"
#include "preload/loader/interpose.h"
#include "preload/loader/objects.h"
#include "preload/process/forks.h"

#include <errno.h>
#include <gnu/lib-names.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From the linker. */
extern char farside_common_globals[] __attribute__((visibility("hidden")));
extern char farside_own_globals[] __attribute__((visibility("hidden")));

static void *globals_in_heap;
static void *own_address; /* of this variable, at home */

/* The function that the program calls by that name, which may be its own allocator's. */
#define ORDINARY(name) \
    (__extension__({ \
        static PER_PROCESS __typeof__(name) *found; \
        found ? found : (found = (__typeof__(name) *)dlsym(RTLD_DEFAULT, #name)); \
    }))

/* A child of fork has left the common heap, and may still hold blocks of it. */
static void *diverted_malloc(size_t size)
{
    return common_is_open() ? common_allocate(size, 1) : ORDINARY(malloc)(size);
}

static void *diverted_calloc(size_t count, size_t size)
{
    size_t total;
    return common_is_open() && g_size_checked_mul(&total, count, size)
               ? common_allocate_zeros(total, 1)
               : ORDINARY(calloc)(count, size);
}

static int diverted_posix_memalign(void **block, size_t alignment, size_t size)
{
    if (!common_is_open())
        return ORDINARY(posix_memalign)(block, alignment, size);
    *block = common_allocate(size, alignment);
    return *block ? 0 : ENOMEM;
}

static void diverted_free(void *block)
{
    if (common_holds(block))
        common_free(block);
    else if (block)
        ORDINARY(free)(block);
}

static void *diverted_realloc(void *block, size_t size)
{
    if (!block)
        return diverted_malloc(size);
    return common_holds(block) ? common_reallocate(block, size) : ORDINARY(realloc)(block, size);
}

static void *diverted_reallocarray(void *block, size_t count, size_t size)
{
    size_t total;
    return diverted_realloc(block, g_size_checked_mul(&total, count, size) ? total : SIZE_MAX);
}

/* For what libc has allocated. */
static char *made_common(char *text)
{
    char *copy = g_strdup(text);
    diverted_free(text);
    return copy;
}

static char *diverted_strdup(const char *text)
{
    return g_strdup(text);
}

static int diverted_vasprintf(char **text, const char *format, va_list arguments)
{
    int length = REAL(vasprintf)(text, format, arguments);
    if (length >= 0) {
        char *made = *text;
        *text = g_memdup2(made, (size_t)length + 1);
        diverted_free(made);
    }
    return length;
}

static int diverted_checked_vasprintf(char **text, G_GNUC_UNUSED int level, const char *format,
                                      va_list arguments)
{
    return diverted_vasprintf(text, format, arguments);
}

static char *diverted_realpath(const char *path, char *room)
{
    char *found = ORDINARY(realpath)(path, room);
    return room ? found : made_common(found);
}

static char *diverted_getcwd(char *room, size_t size)
{
    char *found = ORDINARY(getcwd)(room, size);
    return room ? found : made_common(found);
}

/* GLib's globals stay each process's own, and so would its table of these. */
static const char *diverted_intern(const char *text)
{
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    char *found = text ? g_hash_table_lookup(known, text) : NULL;
    if (text && !found)
        g_hash_table_add(known, found = g_strdup(text));
    return found;
}

static GHashTable *diverted_table_new_full(GHashFunc hash, GEqualFunc equal, GDestroyNotify key,
                                           GDestroyNotify value)
{
    return REAL(g_hash_table_new_full)(hash ? hash : g_direct_hash, equal, key, value);
}

static GHashTable *diverted_table_new(GHashFunc hash, GEqualFunc equal)
{
    return diverted_table_new_full(hash, equal, NULL, NULL);
}

struct diversion {
    const char *name;
    void *function;
};

static void *find(const struct diversion *rows, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, rows[i].name) == 0)
            return rows[i].function;
    return NULL;
}

static void *divert_for_glib(const char *name, void *present)
{
    static const struct diversion rows[] = {{"malloc", diverted_malloc},
                                            {"calloc", diverted_calloc},
                                            {"posix_memalign", diverted_posix_memalign},
                                            {"free", diverted_free},
                                            {"realloc", diverted_realloc},
                                            {"reallocarray", diverted_reallocarray},
                                            {"strdup", diverted_strdup},
                                            {"vasprintf", diverted_vasprintf},
                                            {"__vasprintf_chk", diverted_checked_vasprintf}};
    void *found = find(rows, G_N_ELEMENTS(rows), name);
    return found ? found : present;
}

/* Containers keep the addresses of GLib's functions, which each program of a job has elsewhere. So
 * those are reached through jumps in this library, which all have at the same address. */
#define JUMPS 512
enum { JUMP_BYTES = 8 };
__attribute__((used)) PER_PROCESS void *diversion_targets[JUMPS];

__attribute__((naked)) static void jumps(void)
{
    __asm__(".set target, 0\n.rept " G_STRINGIFY(
        JUMPS) "\n"
               "jmp *diversion_targets + 8 * target(%rip); int3; int3\n"
               ".set target, target + 1\n.endr");
}

/* Each process goes through the same names in the same order. */
static void *jump_to(const char *name, void *function)
{
    static PER_PROCESS const char *names[JUMPS];
    size_t index = 0;
    while (names[index] && names[index] != name)
        index++;
    g_assert(index < JUMPS - 1);
    names[index] = name;
    diversion_targets[index] = function;
    return (char *)jumps + JUMP_BYTES * index;
}

/* A sanitizer's own would object to what the simulator reads of a rank's stack. */
static void *from_libc(const char *name)
{
    return dlsym(REAL(dlopen)(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name);
}

static void *divert_for_simulator(const char *name, void *present)
{
    static const struct diversion rows[] = {{"realpath", diverted_realpath},
                                            {"getcwd", diverted_getcwd},
                                            {"g_intern_string", diverted_intern},
                                            {"g_hash_table_new", diverted_table_new},
                                            {"g_hash_table_new_full", diverted_table_new_full}};
    void *found = find(rows, G_N_ELEMENTS(rows), name);
    if (found)
        return found;
    if (strncmp(name, "g_", 2) == 0)
        return jump_to(name, present);
    if (strcmp(name, "memcpy") == 0 || strcmp(name, "memcmp") == 0)
        return from_libc(name);
    return divert_for_glib(name, present);
}

/* Before version 2.76, GLib keeps small records in lists of its own. */
void diversion_prepare(void)
{
    G_GNUC_BEGIN_IGNORE_DEPRECATIONS
    g_slice_set_config(G_SLICE_CONFIG_ALWAYS_MALLOC, TRUE);
    G_GNUC_END_IGNORE_DEPRECATIONS
}

static struct range diversion_globals(void)
{
    return (struct range){(int64_t)farside_common_globals, (int64_t)farside_own_globals};
}

const void *diversion_globals_in_heap(void)
{
    return globals_in_heap;
}

static void divert_calls(void)
{
    object_rebind(object_holding(g_ascii_table), divert_for_glib);
    object_rebind(object_holding(diversion_begin), divert_for_simulator);
}

static bool show_globals(const void *pages, GError **error)
{
    forks_watch(diversion_globals());
    return common_show_at(farside_common_globals, pages,
                          (size_t)range_length(diversion_globals())) ||
           error_set(error, "cannot map the simulator's globals: %s", g_strerror(errno));
}

bool diversion_begin(GError **error)
{
    if (!common_open(error))
        return false;
    divert_calls();
    size_t size = (size_t)range_length(diversion_globals());
    globals_in_heap = common_allocate(size, (size_t)getpagesize());
    own_address = &own_address;
    return show_globals(memcpy(globals_in_heap, farside_common_globals, size), error);
}

bool diversion_join(int descriptor, const void *globals, GError **error)
{
    if (!common_join(descriptor, error))
        return false;
    if (*(void *const *)((const char *)globals + ((char *)&own_address - farside_common_globals)) !=
        &own_address)
        return error_set(error, "it has Farside's library at another address than the first has");
    divert_calls();
    return show_globals(globals, error);
}
