/* An array of counts, or one count to write, that is int in a call and 64-bit in its _c form. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct numbers {
    const void *at;
    bool wide;
};

#define NUMBERS(pointer) ((struct numbers){(pointer), sizeof *(pointer) == sizeof(int64_t)})

static inline int64_t numbers_get(struct numbers numbers, int64_t index)
{
    return numbers.wide ? ((const int64_t *)numbers.at)[index] : ((const int *)numbers.at)[index];
}

/* Writes the first element. An int that cannot hold `value` gets `overflow`. */
static inline void numbers_set(struct numbers numbers, int64_t value, int overflow)
{
    if (numbers.wide)
        *(int64_t *)numbers.at = value;
    else
        *(int *)numbers.at = value == (int)value ? (int)value : overflow;
}
