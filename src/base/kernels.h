/* The work by which a core and its memory are measured: this host's by the simulator, and a real
 * machine's by the probe. It needs nothing but C. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A round takes 4 cycles on Intel's and AMD's cores. A core is rated
 * at 16 flops in a cycle, so that platforms' speeds can be data sheets' peaks. */
enum { KERNEL_FLOPS_IN_ROUND = 64 };

/* The same instructions from every compiler: it may neither fold nor vectorise them. */
#define KERNEL_KEEP(value) __asm__ volatile("" : "+r"(value))

/* Three independent chains of a multiplication and an addition. */
static inline uint64_t kernel_compute(long rounds)
{
    uint64_t a = 1, b = 2, c = 3, factor = UINT64_C(6364136223846793005);
    KERNEL_KEEP(factor);
    for (long round = 0; round < rounds; round++) {
        a = a * factor + 1;
        b = b * factor + 3;
        c = c * factor + 5;
        KERNEL_KEEP(a);
        KERNEL_KEEP(b);
        KERNEL_KEEP(c);
    }
    return a ^ b ^ c;
}

/* Reads and writes back each cache line, so it moves twice the size. */
static inline void kernel_stream(volatile char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 64)
        bytes[at]++;
}

/* On fresh memory, it makes one fault for each page of 4 KiB. */
static inline void kernel_touch(volatile char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 4096)
        bytes[at] = 1;
}
