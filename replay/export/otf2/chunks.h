/* The memory in which OTF2 collects its records. */
#pragma once

#include <otf2/otf2.h>

extern const OTF2_MemoryCallbacks chunks_of_small_pages;
