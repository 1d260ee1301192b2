/* What is kept and dropped with io.data=discard. The modes are at the end. */
#define _GNU_SOURCE
#include "support/draw.h"
#include "support/expect.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KIB = 1024, MIB = KIB * KIB, UNTOUCHED = 0xee };
enum way { POSIX, INDEPENDENT, COLLECTIVE, WAYS };

static unsigned char bytes[2 * MIB];

struct handle {
    int fd;
    MPI_File file;
};

static struct handle open_both(const char *name)
{
    struct handle handle;
    handle.fd = open(name, O_RDWR | O_CREAT, 0666);
    EXPECT(MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_RDWR, MPI_INFO_NULL, &handle.file) == 0);
    return handle;
}

static void close_both(struct handle handle)
{
    EXPECT(close(handle.fd) == 0 && MPI_File_close(&handle.file) == 0);
}

static void put(struct handle to, enum way way, long offset, const void *from, int length)
{
    EXPECT(way == POSIX ? pwrite(to.fd, from, length, offset) == length
                        : (way == COLLECTIVE ? MPI_File_write_at_all : MPI_File_write_at)(
                              to.file, offset, from, length, MPI_BYTE, MPI_STATUS_IGNORE) == 0);
}

/* Into `bytes`. */
static int get(struct handle from, enum way way, long offset, int length)
{
    memset(bytes, UNTOUCHED, length);
    if (way == POSIX)
        return (int)pread(from.fd, bytes, length, offset);
    MPI_Status status;
    EXPECT((way == COLLECTIVE ? MPI_File_read_at_all : MPI_File_read_at)(
               from.file, offset, bytes, length, MPI_BYTE, &status) == 0);
    MPI_Get_count(&status, MPI_BYTE, &length);
    return length;
}

static long space_of(const char *name)
{
    struct stat status;
    EXPECT(stat(name, &status) == 0);
    return status.st_blocks * 512;
}

/* Against a copy in memory. With the default room, just the writes under 64 KiB are kept. The file
 * begins as `start` bytes: a hole between two halves of 1s. */
static void compare_at_random(const char *name, int start)
{
    static unsigned char model[2 * MIB];
    static bool dropped[2 * MIB];
    bool any_dropped = false;
    int size = start;
    memset(model, 1, start);
    memset(model + start / 4, 0, start / 2);
    struct handle handle = open_both(name);
    for (int step = 0; step < 300; step++) {
        enum way way = draw(WAYS);
        int length = 1 + draw(draw(4) ? 9000 : 200 * KIB), offset = draw(MIB);
        bool large = length >= 64 * KIB;
        if (step >= 30 && draw(2)) {
            for (int i = 0; i < length; i++) {
                bytes[i] = 1 + (step + i) % 200;
                model[offset + i] = large ? 0 : bytes[i];
                dropped[offset + i] = large;
            }
            put(handle, way, offset, bytes, length);
            size = offset + length > size ? offset + length : size;
            any_dropped |= large;
            continue;
        }
        int moved = get(handle, way, offset, length);
        EXPECT(moved == (offset > size ? 0 : size - offset < length ? size - offset : length));
        for (int i = 0; i < moved; i++)
            EXPECT(bytes[i] == model[offset + i] ||
                   (large && any_dropped && bytes[i] == UNTOUCHED && !model[offset + i]));
    }
    EXPECT(memchr(dropped, true, sizeof dropped));
    close_both(handle);
}

/* All ranks read every other int of a file that counts from 0, through views. */
static void read_deck(const char *name, int rank, int ranks)
{
    enum { COUNT = 40000 };
    int *numbers = (int *)bytes;
    MPI_File file;
    MPI_Datatype every;
    MPI_Type_vector(COUNT, 1, ranks, MPI_INT, &every);
    MPI_Type_commit(&every);
    EXPECT(MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_RDWR, MPI_INFO_NULL, &file) == 0);
    MPI_File_set_view(file, 4 * rank, MPI_INT, every, "native", MPI_INFO_NULL);
    for (int turn = 0; turn < 2; turn++) {
        memset(bytes, UNTOUCHED, sizeof bytes);
        MPI_File_read_at_all(file, 0, numbers, COUNT, MPI_INT, MPI_STATUS_IGNORE);
        for (int i = 0; i < COUNT; i++)
            EXPECT(numbers[i] == (turn == 1 && rank == 1 ? 0 : i * ranks + rank));
        /* Only rank 1's ints are dropped, and those between them stay. */
        MPI_File_write_at_all(file, 0, numbers, rank == 1 ? COUNT : 0, MPI_INT, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_File_close(&file);
}

static void expect_header(const char *name, const void *header, int length, int piece)
{
    struct handle handle = open_both(name);
    for (int at = 0; at < length; at += piece)
        put(handle, INDEPENDENT, at, (const char *)header + at, piece);
    put(handle, POSIX, length, bytes, MIB);
    close_both(handle);
    handle = open_both(name);
    EXPECT(get(handle, POSIX, 0, length) == length && memcmp(bytes, header, length) == 0);
    close_both(handle);
}

/* Records of one length, and then of every length. */
static void stream(enum way way)
{
    struct handle handle = open_both("stream");
    long end = 0;
    memset(bytes, 7, sizeof bytes);
    for (int i = 0; i < 6000; i++) {
        int length = i < 1000 ? 47008 : 1 + draw(1 << (10 + 3 * (i % 3)));
        put(handle, way, end, bytes, length);
        end += length;
        if (i == 999)
            printf("%ld\n", space_of("stream"));
    }
    printf("%ld\n", space_of("stream"));
    EXPECT(get(handle, way, 999L * 47008, 47008) == 47008 && bytes[47007] == 0);
    close_both(handle);
    expect_header("late", "a header of the program's own", 30, 30);
}

/* Each call has a cluster of single bytes, and one byte far behind them. */
static void write_scattered(void)
{
    enum { PIECES = 300 };
    int places[PIECES];
    for (int i = 0; i < PIECES; i++)
        places[i] = i < PIECES - 1 ? 2 * i : MIB / 2;
    MPI_Datatype scattered;
    MPI_Type_create_indexed_block(PIECES, 1, places, MPI_BYTE, &scattered);
    MPI_Type_commit(&scattered);
    struct handle handle = open_both("scattered");
    for (long call = 1; call <= 100; call++) {
        MPI_File_set_view(handle.file, call * MIB, MPI_BYTE, scattered, "native", MPI_INFO_NULL);
        put(handle, INDEPENDENT, 0, bytes, PIECES);
    }
    close_both(handle);
    printf("%ld\n", space_of("scattered"));
}

static void write_small_files(bool rotate)
{
    long space = 0;
    for (int i = 0; i < 500; i++) {
        char name[16], seen = 0;
        sprintf(name, "f%d", rotate ? i % 2 : i);
        if (rotate && i % 2)
            unlink(name);
        int fd = open(name, O_RDWR | O_CREAT | O_TRUNC, 0666);
        memset(bytes, 7, 3901);
        EXPECT(write(fd, bytes, 3901) == 3901 && pread(fd, &seen, 1, 3900) == 1);
        EXPECT(!rotate || seen == 7);
        close(fd);
        space += space_of(name);
    }
    printf("%ld\n", space);
}

static unsigned char *put_number(unsigned char *at, int number)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        *at++ = (unsigned char)(number >> shift);
    return at;
}

/* A CDF-1 header with one dimension and many variables, written in pages as netCDF does, after a
 * file whose data has used up the room for such pages. */
static void write_netcdf(void)
{
    enum {
        PAGE = 8 * KIB,
        VARIABLES = 2000,
        NAME = 0x76000000,
        DIMENSIONS = 10,
        VARIABLE_LIST = 11
    };
    static unsigned char header[9 * PAGE] = "CDF\1";
    const int start[] = {0, DIMENSIONS, 1, 1, NAME, 100, 0, 0, VARIABLE_LIST, VARIABLES};
    const int variable[] = {1, NAME, 1, 0, 0, 0, 4, 400, sizeof header};
    unsigned char *at = header + 4;
    for (int i = 0; i < 10; i++)
        at = put_number(at, start[i]);
    for (int i = 0; i < 9 * VARIABLES; i++)
        at = put_number(at, variable[i % 9]);
    expect_header("early.nc", header, sizeof header, PAGE);
    struct handle handle = open_both("early.nc");
    for (int page = 9; page < 1000; page++)
        put(handle, POSIX, (long)page * PAGE, header + PAGE, PAGE);
    close_both(handle);
    printf("%ld\n", space_of("early.nc"));
    expect_header("late.nc", header, sizeof header, PAGE);
}

/* As parallel HDF5 does with a new file: data, then structures, and the superblock last. */
static void write_hdf5_backwards(void)
{
    enum { NODE = 2096, HEAP = 256 * KIB, HEAP_AT = 16 * MIB };
    struct handle handle = open_both("late.h5");
    memset(bytes, 7, sizeof bytes);
    for (int i = 1; i <= 1000; i++)
        put(handle, INDEPENDENT, i * 8L * KIB, bytes, NODE);
    memcpy(bytes, "TREE", 4);
    put(handle, INDEPENDENT, HEAP_AT - NODE, bytes, NODE);
    memcpy(bytes, "GCOL", 4);
    MPI_Datatype halves;
    MPI_Type_vector(2, HEAP / 2, HEAP, MPI_BYTE, &halves);
    MPI_Type_commit(&halves);
    MPI_File_write_at_all(handle.file, HEAP_AT, bytes, 1, halves, MPI_STATUS_IGNORE);
    put(handle, INDEPENDENT, 0, "\211HDF\r\n\032\n", 8);
    EXPECT(get(handle, POSIX, HEAP_AT - NODE, NODE + HEAP) == NODE + HEAP);
    EXPECT(memcmp(bytes, "TREE", 4) == 0 && memcmp(bytes + NODE, "GCOL", 4) == 0);
    EXPECT(bytes[NODE + HEAP - 1] == 7);
    close_both(handle);
}

/* Large calls name memory that is not there. */
static void use_no_memory(bool write)
{
    void *nothing = mmap(NULL, 8 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct handle handle = open_both("bulk");
    for (enum way way = WAYS; write && way-- > 0;)
        put(handle, way, way * 8L * MIB, nothing, 8 * MIB);
    EXPECT(write ||
           (pread(handle.fd, nothing, 8 * MIB, 0) == 8 * MIB &&
            MPI_File_read(handle.file, nothing, 8 * MIB, MPI_BYTE, MPI_STATUS_IGNORE) == 0));
    close_both(handle);
}

static void copy_and_allocate(void)
{
    expect_header("source", "head", 4, 4);
    struct handle source = open_both("source"), copy = open_both("copy");
    EXPECT(copy_file_range(source.fd, NULL, copy.fd, NULL, 2 * MIB, 0) == MIB + 4);
    EXPECT(sendfile(copy.fd, source.fd, &(off_t){0}, 2 * MIB) == MIB + 4);
    EXPECT(get(copy, POSIX, MIB + 4, 4) == 4 && memcmp(bytes, "head", 4) == 0);
    EXPECT(posix_fallocate(copy.fd, 0, 8 * MIB) == 0 && fallocate(copy.fd, 0, 0, 16 * MIB) == 0);
    EXPECT(MPI_File_preallocate(copy.file, 24 * MIB) == 0);
    EXPECT(lseek(copy.fd, 0, SEEK_END) == 24 * MIB);
    close_both(source);
    close_both(copy);
    printf("%ld\n", space_of("copy"));
}

/* The file that was there has lost its name by the time that it is first written. */
static void change_removed(const char *name)
{
    struct handle handle = {.fd = -1};
    EXPECT(MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_RDWR, MPI_INFO_NULL, &handle.file) == 0);
    EXPECT(unlink(name) == 0);
    put(handle, INDEPENDENT, 1, "NE", 2);
    EXPECT(get(handle, INDEPENDENT, 0, 9) == 4 && memcmp(bytes, "oNEs", 4) == 0);
    MPI_File_close(&handle.file);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *mode = argv[1];
    if (strcmp(mode, "random") == 0)
        compare_at_random(argv[2], atoi(argv[3]));
    else if (strcmp(mode, "deck") == 0)
        read_deck(argv[2], rank, ranks);
    else if (strcmp(mode, "stream") == 0)
        stream(atoi(argv[2]));
    else if (strcmp(mode, "scattered") == 0)
        write_scattered();
    else if (strcmp(mode, "files") == 0 || strcmp(mode, "rotate") == 0)
        write_small_files(*mode == 'r');
    else if (strcmp(mode, "hdf5") == 0)
        write_hdf5_backwards();
    else if (strcmp(mode, "netcdf") == 0)
        write_netcdf();
    else if (strcmp(mode, "write-nothing") == 0 || strcmp(mode, "read-nothing") == 0)
        use_no_memory(*mode == 'w');
    else if (strcmp(mode, "copy") == 0)
        copy_and_allocate();
    else
        change_removed(argv[2]);
    return MPI_Finalize();
}
