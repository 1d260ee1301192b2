/* "external32": big-endian numbers of standard sizes, on a little-endian host. */
#include "mpi/datatype/predefined.h"

#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

struct conversion {
    const unsigned char *from;
    unsigned char *to;
    bool outwards;
};

static void reverse(void *to, const void *from, int64_t size)
{
    for (int64_t i = 0; i < size; i++)
        ((unsigned char *)to)[i] = ((const unsigned char *)from)[size - 1 - i];
}

/* Outside, a long double has IEEE quadruple precision. */
static void convert_long_double(const struct conversion *state)
{
    long double native;
    quad standard;
    if (state->outwards) {
        memcpy(&native, state->from, sizeof native);
        standard = native;
        reverse(state->to, &standard, sizeof standard);
    } else {
        reverse(&standard, state->from, sizeof standard);
        memset(&native, 0, sizeof native);
        native = (long double)standard;
        memcpy(state->to, &native, sizeof native);
    }
}

static void convert_basic(struct conversion *state, const struct predefined *basic, int64_t count)
{
    int parts = basic->family == FAMILY_COMPLEX ? 2 : 1;
    int64_t native = basic->type.size / parts, external = basic->type.external_size / parts;
    bool extended =
        basic->format == FORMAT_LONG_DOUBLE || basic->format == FORMAT_LONG_DOUBLE_COMPLEX;
    for (int64_t i = 0; i < count * parts; i++) {
        if (extended)
            convert_long_double(state);
        else
            reverse(state->to, state->from, external);
        if (!state->outwards && native > external) {
            bool negative = basic->format == FORMAT_INT64 && state->from[0] & 0x80;
            memset(state->to + external, negative ? 0xff : 0, (size_t)(native - external));
        }
        state->from += state->outwards ? native : external;
        state->to += state->outwards ? external : native;
    }
}

static void convert(struct conversion *state, const struct datatype *type, int64_t count)
{
    if (type->size == 0)
        return;
    if (type->member_count == 0) {
        convert_basic(state, predefined_at(type->element), count);
    } else if (type->member_count == 1) {
        convert(state, type->members[0].type, count * type->members[0].count);
    } else {
        for (int64_t copy = 0; copy < count; copy++)
            for (int64_t i = 0; i < type->member_count; i++)
                convert(state, type->members[i].type, type->members[i].count);
    }
}

int64_t datatype_external_size(const struct datatype *type)
{
    return type->external_size;
}

void datatype_to_external(const struct datatype *type, int64_t count, const void *packed,
                          void *external)
{
    if (mpi.payload)
        convert(&(struct conversion){packed, external, true}, type, count);
}

void datatype_from_external(const struct datatype *type, int64_t count, const void *external,
                            void *packed)
{
    if (mpi.payload)
        convert(&(struct conversion){external, packed, false}, type, count);
}
