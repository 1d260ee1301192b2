/* Which objects are private to each rank, and which of their bytes. */
#pragma once

#include "preload/loader/objects.h"

/* Whether an object from index `first` on needs a library that has one of these roles. */
bool private_needs(size_t first, unsigned roles);

/* The same for the program and what it needs in turn, without what is only preloaded. */
bool private_program_needs(unsigned roles);

/* The object with the program's malloc, unless that is libc's. */
struct object *private_allocator(void);

bool private_holds(const void *address);

/* The bytes of the private objects' globals. */
size_t private_size(void);

/* Makes the objects from index `first` on private, but for the simulator's libraries and the
 * language runtimes that ranks can share. Their constructors must not have run. */
void private_claim(size_t first);

/* Gives each rank its copy of the private objects from index `first` on. */
bool private_make_copies(size_t first, GError **error);

/* Appends the private objects that `object` needs, and then itself, unless they are there. */
void private_list_in_order(struct object *object, GPtrArray *list);
