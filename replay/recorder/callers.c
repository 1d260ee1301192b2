#include "replay/recorder/callers.h"

#include "base/libraries.h"

#include <execinfo.h>
#include <link.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_SEGMENTS = 32, MOST_FRAMES = 64 };

static struct segment {
    uintptr_t begin, size;
    bool is_binding;
} segments[MOST_SEGMENTS];
static int segment_count;

static int add_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    bool is_binding = library_is(library->dlpi_name, LIBRARY_BINDING);
    if (!is_binding && !library_is(library->dlpi_name, LIBRARY_OVER_MPI))
        return 0;
    for (int i = 0; i < library->dlpi_phnum && segment_count < MOST_SEGMENTS; i++) {
        const ElfW(Phdr) *header = &library->dlpi_phdr[i];
        if (header->p_type == PT_LOAD && header->p_flags & PF_X)
            segments[segment_count++] =
                (struct segment){library->dlpi_addr + header->p_vaddr, header->p_memsz, is_binding};
    }
    return 0;
}

__attribute__((constructor)) static void find_libraries(void)
{
    dl_iterate_phdr(add_library, NULL);
}

static const struct segment *segment_of(const void *address)
{
    for (int i = 0; i < segment_count; i++)
        if ((uintptr_t)address - segments[i].begin < segments[i].size)
            return &segments[i];
    return NULL;
}

bool callers_is_binding(const void *address)
{
    const struct segment *segment = segment_of(address);
    return segment && segment->is_binding;
}

const void *callers_find_program(const void *address)
{
    void *frames[MOST_FRAMES];
    int count = segment_of(address) ? backtrace(frames, MOST_FRAMES) : 0, at = 0;
    while (at < count && frames[at] != address)
        at++;
    while (at < count && segment_of(frames[at]))
        at++;
    return at < count ? frames[at] : address;
}
