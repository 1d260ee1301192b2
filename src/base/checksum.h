/* A quick sum that tells whether memory has changed. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Each step is one to one, so a change to a single word always changes the sum. */
static inline uint64_t checksum_add_word(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum << 29 | sum >> 35;
}

static inline uint64_t checksum_add(uint64_t sum, const void *start, size_t length)
{
    const char *bytes = start;
    uint64_t words[4], lanes[4] = {sum, 1, 2, 3};
    for (; length >= sizeof words; length -= sizeof words, bytes += sizeof words) {
        memcpy(words, bytes, sizeof words);
        lanes[0] = checksum_add_word(lanes[0], words[0]);
        lanes[1] = checksum_add_word(lanes[1], words[1]);
        lanes[2] = checksum_add_word(lanes[2], words[2]);
        lanes[3] = checksum_add_word(lanes[3], words[3]);
    }
    memset(words, 0, sizeof words);
    memcpy(words, bytes, length);
    sum = 0;
    for (int i = 0; i < 4; i++)
        sum = checksum_add_word(sum, checksum_add_word(lanes[i], words[i]));
    return sum;
}
