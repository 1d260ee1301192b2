#include "mpi/datatype/kernel.h"

/* At -O2, GCC leaves alone the loops whose length it does not know. */
#ifndef __clang__
#pragma GCC optimize "vect-cost-model=dynamic"
#endif

#define KERNEL(name, c_type, result) \
    static void name(const void *in, void *inout, int64_t count) \
    { \
        typedef c_type value __attribute__((aligned(1), may_alias)); \
        for (int64_t i = 0; i < count; i++) { \
            c_type a = ((const value *)in)[i], b = ((value *)inout)[i]; \
            b = (c_type)(result); \
            ((value *)inout)[i] = b; \
        } \
    }

#define ORDER(name, c_type) \
    KERNEL(max_##name, c_type, b > a ? b : a) \
    KERNEL(min_##name, c_type, b < a ? b : a)
#define ARITHMETIC(name, c_type) \
    KERNEL(sum_##name, c_type, b + a) \
    KERNEL(product_##name, c_type, (b) * (a))
#define LOGIC(name, c_type) \
    KERNEL(and_##name, c_type, a != 0 && b != 0) \
    KERNEL(or_##name, c_type, a != 0 || b != 0) \
    KERNEL(xor_##name, c_type, (a != 0) != (b != 0))

/* Signed integers share the unsigned kernels, which wrap, for everything but their order. */
#define INTEGER(bits) \
    ORDER(int##bits, int##bits##_t) \
    ORDER(uint##bits, uint##bits##_t) \
    LOGIC(uint##bits, uint##bits##_t) \
    KERNEL(sum_uint##bits, uint##bits##_t, b + a) \
    KERNEL(product_uint##bits, uint##bits##_t, 1U * b * a) \
    KERNEL(bit_and_##bits, uint##bits##_t, (b) & (a)) \
    KERNEL(bit_or_##bits, uint##bits##_t, b | a) \
    KERNEL(bit_xor_##bits, uint##bits##_t, b ^ a)
#define REAL(name, c_type) ORDER(name, c_type) ARITHMETIC(name, c_type) LOGIC(name, c_type)

#define LOCATE(name, value_type, index_type, beats) \
    static void name(const void *in, void *inout, int64_t count) \
    { \
        struct __attribute__((packed, may_alias)) { \
            value_type value; \
            index_type index; \
        } *b = inout; \
        const __typeof__(*b) *a = in; \
        for (int64_t i = 0; i < count; i++) \
            if (a[i].value beats b[i].value || \
                (a[i].value == b[i].value && a[i].index < b[i].index)) \
                b[i] = a[i]; \
    }
#define PAIR(name, value_type, index_type) \
    LOCATE(maxloc_##name, value_type, index_type, >) \
    LOCATE(minloc_##name, value_type, index_type, <)

INTEGER(8)
INTEGER(16)
INTEGER(32)
INTEGER(64)
#ifdef __FLT16_MAX__
REAL(half, _Float16)
#endif
REAL(float, float)
REAL(double, double)
REAL(long_double, long double)
REAL(quad, quad)
ARITHMETIC(float_complex, float _Complex)
ARITHMETIC(double_complex, double _Complex)
ARITHMETIC(long_double_complex, long double _Complex)
ARITHMETIC(quad_complex, quad_complex)
PAIR(float_int, float, int)
PAIR(double_int, double, int)
PAIR(long_int, long, int)
PAIR(short_int, short, int)
PAIR(long_double_int, long double, int)
PAIR(int_int, int, int)
PAIR(float_float, float, float)
PAIR(double_double, double, double)

#define AT(op) [KERNEL_SLOT(MPI_##op)]
#define ORDER_ROW(name) AT(MAX) = max_##name, AT(MIN) = min_##name
#define ARITHMETIC_ROW(name) AT(SUM) = sum_##name, AT(PROD) = product_##name
#define LOGIC_ROW(name) AT(LAND) = and_##name, AT(LOR) = or_##name, AT(LXOR) = xor_##name
#define INTEGER_ROW(sign, bits) \
    ORDER_ROW(sign##bits), ARITHMETIC_ROW(uint##bits), LOGIC_ROW(uint##bits), \
        AT(BAND) = bit_and_##bits, AT(BOR) = bit_or_##bits, AT(BXOR) = bit_xor_##bits
#define REAL_ROW(name) ORDER_ROW(name), ARITHMETIC_ROW(name), LOGIC_ROW(name)
#define PAIR_ROW(name) AT(MAXLOC) = maxloc_##name, AT(MINLOC) = minloc_##name

kernel *const kernels[FORMAT_COUNT][KERNEL_SLOTS] = {
    [FORMAT_INT8] = {INTEGER_ROW(int, 8)},
    [FORMAT_INT16] = {INTEGER_ROW(int, 16)},
    [FORMAT_INT32] = {INTEGER_ROW(int, 32)},
    [FORMAT_INT64] = {INTEGER_ROW(int, 64)},
    [FORMAT_UINT8] = {INTEGER_ROW(uint, 8)},
    [FORMAT_UINT16] = {INTEGER_ROW(uint, 16)},
    [FORMAT_UINT32] = {INTEGER_ROW(uint, 32)},
    [FORMAT_UINT64] = {INTEGER_ROW(uint, 64)},
#ifdef __FLT16_MAX__
    [FORMAT_HALF] = {REAL_ROW(half)},
#endif
    [FORMAT_FLOAT] = {REAL_ROW(float)},
    [FORMAT_DOUBLE] = {REAL_ROW(double)},
    [FORMAT_LONG_DOUBLE] = {REAL_ROW(long_double)},
    [FORMAT_QUAD] = {REAL_ROW(quad)},
    [FORMAT_FLOAT_COMPLEX] = {ARITHMETIC_ROW(float_complex)},
    [FORMAT_DOUBLE_COMPLEX] = {ARITHMETIC_ROW(double_complex)},
    [FORMAT_LONG_DOUBLE_COMPLEX] = {ARITHMETIC_ROW(long_double_complex)},
    [FORMAT_QUAD_COMPLEX] = {ARITHMETIC_ROW(quad_complex)},
    [FORMAT_FLOAT_INT] = {PAIR_ROW(float_int)},
    [FORMAT_DOUBLE_INT] = {PAIR_ROW(double_int)},
    [FORMAT_LONG_INT] = {PAIR_ROW(long_int)},
    [FORMAT_SHORT_INT] = {PAIR_ROW(short_int)},
    [FORMAT_LONG_DOUBLE_INT] = {PAIR_ROW(long_double_int)},
    [FORMAT_INT_INT] = {PAIR_ROW(int_int)},
    [FORMAT_FLOAT_FLOAT] = {PAIR_ROW(float_float)},
    [FORMAT_DOUBLE_DOUBLE] = {PAIR_ROW(double_double)},
};
