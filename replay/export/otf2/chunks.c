/* Each rank's events get a chunk of at least 256 KiB, of which most use little. On the heap's huge
 * pages it would cost all of that, so such chunks are mapped apart. */
#include "replay/export/otf2/chunks.h"

#include <glib.h>
#include <sys/mman.h>

/* As with OTF2's own allocator, a writer that has this much is refused more, and so flushes. */
enum { MOST_BYTES = 128 << 20 };

struct chunks {
    GPtrArray *all;
    size_t size;
};

static void *map_small_pages(size_t size)
{
    void *chunk = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED)
        return NULL;
    madvise(chunk, size, MADV_NOHUGEPAGE);
    return chunk;
}

static void *allocate(void *context, OTF2_FileType type, OTF2_LocationRef location, void **own,
                      uint64_t size)
{
    (void)context, (void)location;
    if (!*own)
        *own = g_memdup2(&(struct chunks){g_ptr_array_new(), size}, sizeof(struct chunks));
    struct chunks *chunks = *own;
    if (chunks->all->len * size >= MOST_BYTES)
        return NULL;
    void *chunk = type == OTF2_FILETYPE_EVENTS ? map_small_pages(size) : g_malloc(size);
    if (chunk)
        g_ptr_array_add(chunks->all, chunk);
    return chunk;
}

static void free_all(void *context, OTF2_FileType type, OTF2_LocationRef location, void **own,
                     bool final)
{
    (void)context, (void)location, (void) final;
    g_autofree struct chunks *chunks = g_steal_pointer(own);
    if (!chunks)
        return;
    for (unsigned i = 0; i < chunks->all->len; i++) {
        if (type == OTF2_FILETYPE_EVENTS)
            munmap(chunks->all->pdata[i], chunks->size);
        else
            g_free(chunks->all->pdata[i]);
    }
    g_ptr_array_unref(chunks->all);
}

const OTF2_MemoryCallbacks chunks_of_small_pages = {allocate, free_all};
