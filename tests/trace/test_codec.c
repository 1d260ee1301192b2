#include "trace/codec/reader.h"
#include "trace/codec/writer.h"

#include <glib.h>
#include <malloc.h>
#include <unistd.h>

/* What a rank's nth record is. Now and then it is larger than a block. */
static void make_record(struct trace_record *record, int rank, int nth)
{
    int64_t length = rank == 1 && nth % 97 == 0 ? 40000 : (rank + nth) % 5;
    record->op = CALL_Waitall;
    record->count = 0;
    record->start = 1000 * nth + rank;
    record->duration = nth % 7;
    trace_record_add(record, nth % 2 ? INT64_MIN + rank : INT64_MAX - nth);
    trace_record_add(record, length);
    for (int64_t i = 0; i < length; i++)
        trace_record_add(record, i * rank - nth);
}

static FILE *write_trace(int ranks, int length)
{
    FILE *file = tmpfile();
    struct trace_writer *writer = trace_writer_new(file);
    struct trace_record record = {0};
    for (int nth = 0; nth < length; nth++) {
        for (int rank = ranks - 1; rank >= 0; rank--) {
            make_record(&record, rank, nth);
            trace_writer_add(writer, rank, &record);
        }
    }
    trace_record_clear(&record);
    g_assert_null(trace_writer_finish(writer, ranks));
    return file;
}

static void test_ranks_read_in_any_order(void)
{
    enum { RANKS = 700, LENGTH = 500 };
    FILE *file = write_trace(RANKS, LENGTH);
    struct trace_reader *reader = trace_reader_open(dup(fileno(file)));
    g_assert_cmpint(trace_reader_ranks(reader), ==, RANKS);
    static struct trace_cursor cursors[RANKS];
    static int counts[RANKS];
    struct trace_record got = {0}, expected = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int ended = 0; ended < RANKS;) {
        int rank = g_rand_int_range(random, 0, RANKS);
        cursors[rank].rank = rank;
        for (int steps = g_rand_int_range(random, 1, 200); steps && counts[rank] < LENGTH;
             steps--) {
            g_assert_true(trace_reader_next(reader, &cursors[rank], &got));
            make_record(&expected, rank, counts[rank]);
            g_assert_cmpint(got.start, ==, expected.start);
            g_assert_cmpmem(got.values, got.count * 8, expected.values, expected.count * 8);
            if (++counts[rank] < LENGTH)
                continue;
            g_assert_false(trace_reader_next(reader, &cursors[rank], &got));
            ended++;
        }
    }
    g_assert_null(trace_reader_failure(reader));
    trace_record_clear(&got);
    trace_record_clear(&expected);
    trace_reader_close(reader);
    fclose(file);
}

/* The ranks advance in step. */
static size_t most_memory_to_read(int length)
{
    enum { RANKS = 100 };
    FILE *file = tmpfile();
    struct trace_writer *writer = trace_writer_new(file);
    struct trace_record record = {0};
    for (int nth = 0; nth < RANKS * length; nth++) {
        make_record(&record, 0, nth / RANKS);
        trace_writer_add(writer, nth % RANKS, &record);
    }
    g_assert_null(trace_writer_finish(writer, RANKS));
    struct trace_reader *reader = trace_reader_open(dup(fileno(file)));
    struct trace_cursor cursors[RANKS] = {0};
    size_t most = 0;
    for (int nth = 0; nth < RANKS * (length + 1); nth++) {
        cursors[nth % RANKS].rank = nth % RANKS;
        bool found = trace_reader_next(reader, &cursors[nth % RANKS], &record);
        g_assert_cmpint(found, ==, nth < RANKS * length);
        if (nth % 1009 == 0) {
            struct mallinfo2 heap = mallinfo2();
            most = MAX(most, heap.uordblks + heap.hblkhd);
        }
    }
    trace_record_clear(&record);
    trace_reader_close(reader);
    fclose(file);
    return most;
}

static void test_a_longer_trace_takes_no_more_memory(void)
{
    size_t brief = most_memory_to_read(700);
    if (brief == 0)
        g_test_skip("a sanitizer has replaced malloc");
    else
        g_assert_cmpuint(most_memory_to_read(7000), <, brief + brief / 4);
}

static void test_values_of_every_width(void)
{
    struct trace_dictionary dictionary = {0};
    g_assert_true(trace_dictionary_add(&dictionary, "compute 3"));
    struct trace_record got = {0};
    for (int bits = 0; bits < 63; bits++) {
        int64_t power = INT64_C(1) << bits, values[] = {power - 1, power, -power - 1};
        struct bytes bytes = {0};
        for (int i = 0; i < 8; i++)
            trace_record_encode(&(struct trace_record){.values = values, .count = 3}, 0,
                                &(int64_t){0}, &bytes);
        /* The last ones are too near the end to be read without a check of each byte. */
        for (struct byte_cursor in = {bytes.data, bytes.data + bytes.size, false};
             in.at < in.end;) {
            g_assert_true(trace_record_decode(&in, &dictionary, &(int64_t){0}, &got));
            /* The fields that this dictionary's records lack are 0. */
            int64_t whole[COMPUTE_VALUES] = {values[0], values[1], values[2]};
            g_assert_cmpmem(got.values, got.count * sizeof *values, whole, sizeof whole);
        }
        bytes_clear(&bytes);
    }
    trace_record_clear(&got);
    free(dictionary.words);
}

static bool is_refused(int descriptor)
{
    struct trace_reader *reader = trace_reader_open(dup(descriptor));
    struct trace_record record = {0};
    for (int rank = 0; rank < trace_reader_ranks(reader); rank++)
        for (struct trace_cursor cursor = {.rank = rank};
             trace_reader_next(reader, &cursor, &record);)
            continue;
    bool refused = trace_reader_failure(reader) != NULL;
    trace_record_clear(&record);
    trace_reader_close(reader);
    return refused;
}

static void test_any_damage_is_refused(void)
{
    FILE *file = write_trace(1, 20);
    int descriptor = fileno(file);
    off_t size = ftello(file);
    g_assert_false(is_refused(descriptor));
    for (off_t at = 0; at < size; at++) {
        unsigned char byte, changed;
        g_assert_cmpint(pread(descriptor, &byte, 1, at), ==, 1);
        changed = (unsigned char)~byte;
        g_assert_cmpint(pwrite(descriptor, &changed, 1, at), ==, 1);
        g_assert_true(is_refused(descriptor));
        g_assert_cmpint(pwrite(descriptor, &byte, 1, at), ==, 1);
    }
    while (size-- > 0) {
        g_assert_cmpint(ftruncate(descriptor, size), ==, 0);
        g_assert_true(is_refused(descriptor));
    }
    fclose(file);
}

static void test_too_large_a_record_is_refused(void)
{
    FILE *file = tmpfile();
    struct trace_writer *writer = trace_writer_new(file);
    trace_writer_add(writer, 0,
                     &(struct trace_record){.op = CALL_Waitall, .count = TRACE_MOST_VALUES + 1});
    g_assert_nonnull(strstr(trace_writer_finish(writer, 1), "limit"));
    fclose(file);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/codec/any-order", test_ranks_read_in_any_order);
    g_test_add_func("/codec/memory", test_a_longer_trace_takes_no_more_memory);
    g_test_add_func("/codec/widths", test_values_of_every_width);
    g_test_add_func("/codec/damage", test_any_damage_is_refused);
    g_test_add_func("/codec/limit", test_too_large_a_record_is_refused);
    return g_test_run();
}
