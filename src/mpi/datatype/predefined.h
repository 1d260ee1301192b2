/* The predefined datatypes, and what kind of number each one is. */
#pragma once

#include "mpi/datatype/datatype.h"

/* Fortran's REAL*16 and COMPLEX*32. */
#if __LDBL_MANT_DIG__ == 113
typedef long double quad;
typedef long double _Complex quad_complex;
#else
typedef __float128 quad;
typedef float _Complex quad_complex __attribute__((mode(TC)));
#endif

/* How a value lies in memory. */
enum number_format {
    FORMAT_INT8,
    FORMAT_INT16,
    FORMAT_INT32,
    FORMAT_INT64,
    FORMAT_UINT8,
    FORMAT_UINT16,
    FORMAT_UINT32,
    FORMAT_UINT64,
    FORMAT_HALF,
    FORMAT_FLOAT,
    FORMAT_DOUBLE,
    FORMAT_LONG_DOUBLE,
    FORMAT_QUAD,
    FORMAT_FLOAT_COMPLEX,
    FORMAT_DOUBLE_COMPLEX,
    FORMAT_LONG_DOUBLE_COMPLEX,
    FORMAT_QUAD_COMPLEX,
    FORMAT_FLOAT_INT,
    FORMAT_DOUBLE_INT,
    FORMAT_LONG_INT,
    FORMAT_SHORT_INT,
    FORMAT_LONG_DOUBLE_INT,
    FORMAT_INT_INT,
    FORMAT_FLOAT_FLOAT,
    FORMAT_DOUBLE_DOUBLE,
    FORMAT_COUNT
};

/* What a value means, which decides the operations that apply to it. */
enum number_family {
    FAMILY_OPAQUE,
    FAMILY_BYTE,
    FAMILY_LOGICAL,
    FAMILY_INTEGER,
    FAMILY_REAL,
    FAMILY_COMPLEX,
    FAMILY_PAIR,
};

struct predefined {
    struct datatype type; /* its `element` is its own handle */
    const char *name;
    enum number_format format;
    enum number_family family;
};

/* mpi.h numbers its types in the low byte, in two series that the top bit tells apart. */
enum { PREDEFINED_SECOND_SERIES = 0x50, PREDEFINED_SLOTS = 0x58 };
#define PREDEFINED_SLOT(handle) (((handle)&0xff) + ((handle) < 0 ? PREDEFINED_SECOND_SERIES : 0))

extern struct predefined predefined_types[PREDEFINED_SLOTS];

/* The handle must be that of a predefined type. */
static inline struct predefined *predefined_at(MPI_Datatype handle)
{
    return &predefined_types[PREDEFINED_SLOT(handle)];
}

/* NULL unless the handle is that of a predefined type. */
static inline struct predefined *predefined_of(MPI_Datatype handle)
{
    if (PREDEFINED_SLOT(handle) >= PREDEFINED_SLOTS || !handle)
        return NULL;
    return predefined_at(handle)->type.element == handle ? predefined_at(handle) : NULL;
}
