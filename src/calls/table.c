#include "calls/expand.h"

#include <stddef.h>

/* A byte for each parameter, so that offsetof turns the name of a basis into its place. */
#define CALL_VOID(...)
#define CALL(Name, name, class, ...) \
    struct places_##Name { \
        char CALL_EACH(CALL_NAME, , __VA_ARGS__); \
    };
#define CALL_C CALL
#include "calls/rows/all.def"

/* The four ways to write a parameter, by how many arguments CALL_EACH gives after the name. */
#define WRITTEN_2(Name, ...) .passing = CALL_VALUE
#define WRITTEN_3(Name, how, ...) .passing = CALL_POINTER, .direction = CALL_##how
#define WRITTEN_4(Name, how, most, ...) CALL_ARRAY, CALL_##how, CALL_LENGTH_CONSTANT, most
#define WRITTEN_5(Name, how, rule, other, ...) \
    CALL_ARRAY, CALL_##how, CALL_LENGTH_##rule, offsetof(struct places_##Name, other)

/* clang-format off */
#define PARAMETER(Name, kind, name, ...) \
    {#name, CALL_KIND_##kind, CALL_JOIN(WRITTEN_, CALL_COUNT_OF(__VA_ARGS__))(Name, __VA_ARGS__)}
#define HEAD(Name, bits) \
    .name = "MPI_" #Name, .class = (CALL_CLASS_##bits) % CALL_PERSISTENT, \
    .traits = (CALL_CLASS_##bits) & -CALL_PERSISTENT
#define ROW(Name, bits, large, ...) \
    {HEAD(Name, bits), large, CALL_COUNT_OF(__VA_ARGS__), \
     {CALL_EACH(PARAMETER, Name, __VA_ARGS__)}},
/* clang-format on */

const struct call_row call_rows[CALL_ID_COUNT] = {
#define CALL_VOID(Name, name, bits) {HEAD(Name, bits)},
#define CALL(Name, name, bits, ...) ROW(Name, bits, false, __VA_ARGS__)
#define CALL_C(Name, name, bits, ...) ROW(Name, bits, true, __VA_ARGS__)
#include "calls/rows/all.def" // NOLINT(readability-duplicate-include)
};

const struct call_kind_row call_kinds[CALL_KIND_TOTAL] = {
#define KIND(name, family, narrow, large, ...) \
    {CALL_FAMILY_##family, {sizeof(narrow), sizeof(large)}},
#include "calls/kinds.def"
};

int call_find(enum call_id id, enum call_kind kind)
{
    for (int i = 0; i < call_rows[id].parameter_count; i++)
        if (call_rows[id].parameters[i].kind == kind)
            return i;
    return -1;
}

int call_find_last(enum call_id id, enum call_kind kind)
{
    int i = call_rows[id].parameter_count - 1;
    while (i >= 0 && call_rows[id].parameters[i].kind != kind)
        i--;
    return i;
}

int call_find_made(enum call_id id, enum call_kind kind)
{
    const struct call_parameter *parameters = call_rows[id].parameters;
    int last = call_rows[id].parameter_count - 1;
    bool made =
        last >= 0 && parameters[last].kind == kind && parameters[last].direction == CALL_OUT;
    return made ? last : -1;
}

enum call_id call_blocking_twin(enum call_id id)
{
    bool nonblocking = call_rows[id].class == CALL_CLASS_COLL && !call_is(id, CALL_PERSISTENT) &&
                       call_has(id, CALL_KIND_REQUEST);
    return nonblocking ? id - 1 : id;
}
