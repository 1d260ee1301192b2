/* The file that the recorder keeps for one rank. Its start is mapped into memory, so that it holds
 * every call even if the process is killed.
 *
 * After struct part come frames: a 32-bit size, and a zstd frame of entries. */
#pragma once

#include "trace/capture/completions.h"
#include "trace/codec/format.h"

#define PART_FOLDER_VARIABLE "FARSIDE_RECORD"
#define PART_SUFFIX ".part"
#define PART_MAGIC "FSPART1"

/* An entry is one of these bytes, and then a string, a record, or a completion's three numbers. */
enum part_entry { PART_OPERATION = 'O', PART_SITE = 'S', PART_RECORD = 'R', PART_COMPLETION = 'C' };

struct part {
    char magic[8];
    int32_t rank, ranks; /* 0 ranks before MPI_Init */
    uint8_t finalized, other_threads, broken, unused;
    char host[68];
    uint64_t frames_end;
    uint32_t used;    /* bytes of entries in `recent`, which follow those in the frames */
    uint32_t pending; /* and of the call that the rank is in, after those */
    uint8_t recent[256 << 10];
};

/* The writing side, for this process. A failure is printed, and ends the recording. */
struct part *part_open(const char *folder);
void part_add_text(enum part_entry kind, const char *text);
void part_add_record(const struct trace_record *record);
void part_set_pending(const struct trace_record *record);
void part_add_completion(struct completion completion, void *unused);
