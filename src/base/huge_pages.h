/* Page faults are much of a short run, and misses of the TLB much of a large one. */
#pragma once

/* Asks for huge pages at the start of libc's heap. The rest goes without, since they waste memory
 * on blocks that are mostly untouched. */
void huge_pages_for_heap(void);
