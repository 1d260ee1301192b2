/* Call sites: small numbers for places in the program, which do not depend on host addresses. */
#pragma once

#include <stdint.h>

typedef uint32_t site_id;

enum { SITE_UNKNOWN = 0 };

/* The site of the call that returns to `address`. */
site_id site_of_address(const void *address);

/* The site with this description, as read from a trace. */
site_id site_of_text(const char *text);

/* "halo.c:41", or the function or binary if there is no debug information. The first call for a
 * binary reads its DWARF, so do not call this on a hot path. The text lives for ever. */
const char *site_describe(site_id site);

/* libdw's record of the program or library at an address, or NULL. */
struct Dwfl_Module *site_module_at(const void *address);
