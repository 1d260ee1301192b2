/* Page faults are much of a short run, and misses of the TLB much of a large one. */
#pragma once

#include <stdbool.h>

/* Asks for huge pages at the start of libc's heap. The rest goes without, since they waste memory
 * on blocks that are mostly untouched. If they are not wanted, that part gets none on any host. */
void huge_pages_for_heap(bool wanted);
