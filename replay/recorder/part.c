#include "replay/recorder/part.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct part *part;
static int descriptor;
static struct bytes entry, packed;
static struct ZSTD_CCtx_s *zstd;
static int64_t clock_of_records;
static uint32_t numbers[TRACE_OP_COUNT], operation_count; /* counted from 1 */

struct part *part_open(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/rank-XXXXXX" PART_SUFFIX, folder);
    descriptor = mkostemps(path, sizeof PART_SUFFIX - 1, O_CLOEXEC);
    /* With its blocks allocated, a full disk cannot fault the mapping. */
    int failure = descriptor < 0 ? errno : posix_fallocate(descriptor, 0, sizeof *part);
    void *mapped =
        failure ? MAP_FAILED
                : mmap(NULL, sizeof *part, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (mapped == MAP_FAILED) {
        fprintf(stderr, "farside: cannot record into %s: %s\n", folder,
                strerror(failure ? failure : errno));
        return NULL;
    }
    part = mapped;
    part->frames_end = sizeof *part;
    gethostname(part->host, sizeof part->host - 1);
    memcpy(part->magic, PART_MAGIC, sizeof part->magic);
    return part;
}

static bool put(uint64_t offset, const void *data, size_t size)
{
    errno = ENOSPC;
    return pwrite(descriptor, data, size, (off_t)offset) == (ssize_t)size;
}

/* A kill at any moment leaves a beginning of the entries, and none of them twice. */
static void add_frame(const void *entries, size_t size)
{
    const char *failure = bytes_compress(&zstd, entries, size, &packed);
    uint32_t length = (uint32_t)packed.size;
    if (!failure && !(put(part->frames_end, &length, sizeof length) &&
                      put(part->frames_end + sizeof length, packed.data, length)))
        failure = strerror(errno);
    if (failure) {
        fprintf(stderr, "farside: rank %d stops recording: %s\n", part->rank, failure);
        part->broken = true;
        return;
    }
    part->used = 0;
    atomic_signal_fence(memory_order_release);
    part->frames_end += sizeof length + length;
}

static bool copy_entry(void)
{
    part->pending = 0;
    if (entry.size > sizeof part->recent - part->used && !part->broken)
        add_frame(part->recent, part->used);
    if (entry.size > sizeof part->recent || part->broken)
        return false;
    memcpy(part->recent + part->used, entry.data, entry.size);
    atomic_signal_fence(memory_order_release);
    return true;
}

static void commit_entry(void)
{
    if (copy_entry())
        part->used += (uint32_t)entry.size;
    else if (!part->broken)
        add_frame(entry.data, entry.size);
}

static void begin_entry(enum part_entry kind)
{
    entry.size = 0;
    bytes_append_varint(&entry, kind);
}

void part_add_text(enum part_entry kind, const char *text)
{
    begin_entry(kind);
    bytes_append(&entry, text, strlen(text) + 1);
    commit_entry();
}

void part_add_completion(struct completion completion, void *unused)
{
    (void)unused;
    begin_entry(PART_COMPLETION);
    bytes_append_varint(&entry, zigzag(completion.request));
    bytes_append_varint(&entry, zigzag(completion.source));
    bytes_append_varint(&entry, zigzag(completion.tag));
    commit_entry();
}

static void encode(const struct trace_record *record, int64_t *clock)
{
    if (!numbers[record->op]) {
        char definition[TRACE_DEFINITION_SIZE];
        trace_op_define(record->op, definition);
        part_add_text(PART_OPERATION, definition);
        numbers[record->op] = ++operation_count;
    }
    begin_entry(PART_RECORD);
    trace_record_encode(record, numbers[record->op] - 1, clock, &entry);
}

void part_add_record(const struct trace_record *record)
{
    encode(record, &clock_of_records);
    commit_entry();
}

void part_set_pending(const struct trace_record *record)
{
    encode(record, &(int64_t){clock_of_records});
    if (copy_entry())
        part->pending = (uint32_t)entry.size;
}
