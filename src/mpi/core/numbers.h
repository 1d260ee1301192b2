/* An array of counts, or one count to write, that is int in a call and 64-bit in its _c form. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct numbers {
    const void *at;
    bool wide;
};

#define NUMBERS(pointer) ((struct numbers){(pointer), sizeof *(pointer) == sizeof(int64_t)})

static inline int64_t numbers_get(struct numbers numbers, int64_t index)
{
    return numbers.wide ? ((const int64_t *)numbers.at)[index] : ((const int *)numbers.at)[index];
}

/* The first index from `index` on whose number is not 0, or else `end`. */
static inline int numbers_skip_zeros(struct numbers numbers, int index, int end)
{
    enum { AT_ONCE = 64 };
    static const int64_t zeros[AT_ONCE];
    size_t width = numbers.wide ? sizeof(int64_t) : sizeof(int);
    if (index < end && numbers_get(numbers, index) != 0)
        return index;
    while (end - index >= AT_ONCE &&
           memcmp((const char *)numbers.at + (size_t)index * width, zeros, AT_ONCE * width) == 0)
        index += AT_ONCE;
    while (index < end && numbers_get(numbers, index) == 0)
        index++;
    return index;
}

/* Writes the first element. An int that cannot hold `value` gets `overflow`. */
static inline void numbers_set(struct numbers numbers, int64_t value, int overflow)
{
    if (numbers.wide)
        *(int64_t *)numbers.at = value;
    else
        *(int *)numbers.at = value == (int)value ? (int)value : overflow;
}
