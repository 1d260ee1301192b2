/* The common heap: memory that all the processes of a run have at the same addresses. */
#pragma once

#include "base/error.h"
#include "base/range.h"

#include <stddef.h>
#include <stdint.h>

/* Linux puts nothing here by itself, and the sanitizers leave it to the program. */
#define COMMON_BEGIN ((uintptr_t)0x200000000000)
#define COMMON_SIZE ((size_t)1 << 43)

/* Makes it. Until then, and in a child of a run's process, it is not open. */
bool common_open(GError **error);
bool common_is_open(void);

/* The file behind it, and how another program maps that. */
int common_descriptor(void);
bool common_join(int descriptor, GError **error);

/* The addresses of all small blocks. */
struct range common_small_blocks(void);

/* In a child of fork: what this process writes to the large blocks from now on is its own, and no
 * block is made or freed. The pages of `spared` are left as they are. */
void common_leave(struct range spared);

static inline bool common_holds(const void *address)
{
    return (uintptr_t)address - COMMON_BEGIN < COMMON_SIZE;
}

/* As libc's functions are, for any thread of any process. The alignment is a power of two. */
void *common_allocate(size_t size, size_t alignment);
void *common_allocate_zeros(size_t size, size_t alignment);
void *common_reallocate(void *block, size_t size);
void common_free(void *block);

/* Puts whole pages of a block in place of those at `address`. Returns false with errno set. */
bool common_show_at(void *address, const void *pages, size_t size);

/* For when every other process has been killed, perhaps in the middle of a call here. */
void common_break_lock(void);
