/* What a process of a watched script has done since it began its program, with its descendants, for
 * one that must start again as if it had not. The supervisor writes these records, each followed by
 * its path with a zero byte, and by its bytes. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

enum { JOURNAL_MOST_BYTES = 16 << 20 }; /* of input, and as many of output and of old contents */

struct journal_record {
    enum journal_kind {
        JOURNAL_INPUT, /* that it took from a standard input which cannot seek */
        JOURNAL_OUTPUT,
        JOURNAL_ERRORS,
        JOURNAL_FILE, /* in the order of their first changes; the bytes are the old contents */
        JOURNAL_GROWN_FILE, /* whose old contents are still there */
        JOURNAL_SPOILED,    /* in place of all files, as that of this path cannot be put back */
        JOURNAL_LOST_INPUT,
    } kind;
    uint64_t size;             /* of the bytes */
    struct stat before, after; /* of a file; the mode is 0 if there was none */
};
