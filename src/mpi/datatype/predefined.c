#include "mpi/datatype/predefined.h"

#define SIZE(type) ((int64_t)sizeof(type))
#define RUN(bytes) \
    (&(const struct layout){.kind = LAYOUT_RUN, \
                            .size = (bytes), \
                            .runs = (bytes) > 0, \
                            .bounds = {0, (bytes)}, \
                            .ascending = true})

#define COMMON(handle, bytes, end, extent_bytes) \
    .size = (bytes), .extent = (extent_bytes), .true_bounds = {0, (end)}, .element = (handle), \
    .dense = (bytes) == (extent_bytes), .predefined = true, .committed = true

#define BASIC(handle, c_type, format, family, external) \
    [PREDEFINED_SLOT(handle)] = {{COMMON(handle, SIZE(c_type), SIZE(c_type), SIZE(c_type)), \
                                  .layout = RUN(SIZE(c_type)), .alignment = _Alignof(c_type), \
                                  .basic_count = 1, .external_size = (external)}, \
                                 #handle, \
                                 FORMAT_##format, \
                                 FAMILY_##family},

#define MARKER(handle) \
    [PREDEFINED_SLOT(handle)] = {{COMMON(handle, 0, 0, 0), .layout = RUN(0), .alignment = 1}, \
                                 #handle, \
                                 FORMAT_UINT8, \
                                 FAMILY_OPAQUE},

/* A pair is laid out as a C structure: each half takes the room of the larger. */
#define HALF(value, index) MAX(SIZE(value), SIZE(index))
#define PAIR_SIZE(value, index) (SIZE(value) + SIZE(index))
#define PAIR_END(value, index) (HALF(value, index) + SIZE(index))
#define HAS_GAP(value, index) (SIZE(value) < SIZE(index))

#define PAIR_LAYOUT(value, index) \
    (&(const struct layout){ \
        .kind = HAS_GAP(value, index) ? LAYOUT_LIST : LAYOUT_RUN, \
        .size = PAIR_SIZE(value, index), \
        .runs = 1 + HAS_GAP(value, index), \
        .bounds = {0, PAIR_END(value, index)}, \
        .ascending = true, \
        .count = 2, \
        .entries = (const struct layout_entry[]){ \
            {0, 0, RUN(SIZE(value))}, {HALF(value, index), SIZE(value), RUN(SIZE(index))}}})

#define MEMBER(handle) \
    { \
        &predefined_types[PREDEFINED_SLOT(handle)].type, 1 \
    }

#define PAIR(handle, value, value_handle, index, index_handle, format) \
    [PREDEFINED_SLOT(handle)] = { \
        {COMMON(handle, PAIR_SIZE(value, index), PAIR_END(value, index), 2 * HALF(value, index)), \
         .layout = PAIR_LAYOUT(value, index), .alignment = HALF(value, index), .basic_count = 2, \
         .external_size = ((value_handle) == MPI_LONG ? 4 : SIZE(value)) + SIZE(index), \
         .member_count = 2, \
         .members = (struct datatype_member[]){MEMBER(value_handle), MEMBER(index_handle)}}, \
        #handle, \
        FORMAT_##format, \
        FAMILY_PAIR},

struct predefined predefined_types[PREDEFINED_SLOTS] = {
#include "mpi/datatype/predefined.def"
};
