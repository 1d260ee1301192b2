/* The program and its libraries, as the dynamic loader has mapped them. */
#pragma once

#include "base/libraries.h"

#include "rank/image.h"

#include <link.h>

struct object {
    const char *path; /* empty for the program */
    const char *soname;
    char *base;
    const ElfW(Phdr) * segments;
    int segment_count;
    ElfW(Dyn) * dynamic;
    size_t tls_module;
    char *begin, *end;

    bool is_private; /* each rank has its own globals, and runs its constructors */
    bool is_runtime; /* a shared language runtime of the program */
    void (**constructors)(int argc, char **argv, char **environment);
    void (**destructors)(void);
    size_t constructor_count, destructor_count;
    bool is_constructed; /* by any rank */
};

/* Takes note of the objects that were loaded since the last call. Returns the index of the first.
 * It needs only libc, so it may run before any constructor. */
size_t objects_scan(void);
size_t objects_count(void);
struct object *object_at(size_t index);

/* NULL if there is none. */
struct object *object_holding(const void *address);
struct object *object_named(const char *name);

/* The object that is needed in place `index`, by name; NULL past the last. */
const char *object_needed(const struct object *object, size_t index);

/* The value of a tag of the dynamic section, as a number or as an address. 0 if it is absent. */
size_t object_number(const struct object *object, ElfW(Sxword) tag);
void *object_address(const struct object *object, ElfW(Sxword) tag);

/* Visits the names of what it uses of other objects, some more than once. */
void object_each_import(const struct object *object, void (*visit)(const char *name, void *context),
                        void *context);

/* Has the object call other functions. `choose` gets the name of each that the loader has
 * bound, and the function, and returns that or another. */
typedef void *object_rebinder(const char *name, void *present);
void object_rebind(const struct object *object, object_rebinder *choose);

/* Keeps the loader from running the object's constructors and destructors, and notes them. */
void object_take_constructors(struct object *object);
