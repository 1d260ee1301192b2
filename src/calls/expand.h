/* For the files that turn the rows of the table into C functions. */
#pragma once

#include "calls/table.h"

#include <mpi.h>
#include <stdint.h>

typedef int call_rank_range[3];

#define KIND(name, family, narrow_type, large_type, ...) \
    typedef narrow_type call_narrow_##name; \
    typedef large_type call_large_##name;
#include "calls/kinds.def"

#define CALL_TYPE_VALUE(type) type
#define CALL_TYPE_IN(type) const type *
#define CALL_TYPE_OLD_IN(type) type *
#define CALL_TYPE_OUT(type) type *
#define CALL_TYPE_INOUT(type) type *

/* These three suit CALL_EACH. The width is `narrow` or `large`. */
#define CALL_DECLARED(width, kind, name, how, ...) CALL_TYPE_##how(call_##width##_##kind) name
#define CALL_NAME(unused, kind, name, ...) name
#define CALL_WORD(unused, kind, name, ...) (intptr_t)(name)

/* CALL_EACH(f, x, parameters...) lists f(x, KIND, name, how, ...) for each parameter, where `how`
 * is its direction, or VALUE. */
#define CALL_EACH(f, x, ...) CALL_JOIN(CALL_EACH_, CALL_COUNT_OF(__VA_ARGS__))(f, x, __VA_ARGS__)
#define CALL_EACH_1(f, x, one) CALL_APPLY(f, x, CALL_OPEN one, VALUE, )
#define CALL_EACH_2(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_1(f, x, __VA_ARGS__)
#define CALL_EACH_3(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_2(f, x, __VA_ARGS__)
#define CALL_EACH_4(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_3(f, x, __VA_ARGS__)
#define CALL_EACH_5(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_4(f, x, __VA_ARGS__)
#define CALL_EACH_6(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_5(f, x, __VA_ARGS__)
#define CALL_EACH_7(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_6(f, x, __VA_ARGS__)
#define CALL_EACH_8(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_7(f, x, __VA_ARGS__)
#define CALL_EACH_9(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_8(f, x, __VA_ARGS__)
#define CALL_EACH_10(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_9(f, x, __VA_ARGS__)
#define CALL_EACH_11(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_10(f, x, __VA_ARGS__)
#define CALL_EACH_12(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_11(f, x, __VA_ARGS__)
#define CALL_EACH_13(f, x, one, ...) CALL_EACH_1(f, x, one), CALL_EACH_12(f, x, __VA_ARGS__)

#define CALL_APPLY(macro, ...) macro(__VA_ARGS__)
#define CALL_OPEN(...) __VA_ARGS__
#define CALL_JOIN(a, b) CALL_JOIN_NOW(a, b)
#define CALL_JOIN_NOW(a, b) a##b
#define CALL_14TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, ...) n
#define CALL_COUNT_OF(...) CALL_14TH(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
