/* Seeded random views, buffers and hints, held against a naive model of the file.
 * Usage: io_cases FIRST_SEED CASES [overlap]. Case N leaves the file case-N.dat. */
#include "support/draw.h"
#include "support/expect.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 24, MOST_BYTES = 16384, MOST_RANKS = 32, FILLER = 0x7e };

static int rank, size;

struct pattern {
    int blocks, lengths[MOST_BLOCKS], places[MOST_BLOCKS];
    int extent, bytes; /* of one copy */
    int displacement;
    int skip, count;  /* the access, in bytes of the view */
    int memory_block; /* 0 for contiguous memory */
};

struct test_case {
    struct pattern patterns[MOST_RANKS];
    int collective, old_size;
};

static void add_block(struct pattern *pattern, int place, int length)
{
    pattern->places[pattern->blocks] = place;
    pattern->lengths[pattern->blocks++] = length;
    pattern->bytes += length;
}

static void draw_views(struct pattern *patterns, int overlap)
{
    int place = 0, gaps = draw(2), displacement = draw(100), one_after_another = draw(5) == 0;
    for (int block = 0, blocks = size + draw(MOST_BLOCKS - 1); block < blocks; block++) {
        int owner = block < size ? block : draw(size), length = 1 + draw(40);
        place += gaps ? draw(3) * draw(20) : 0;
        add_block(&patterns[owner], place, length);
        if (overlap && block >= size && size > 1 && draw(2))
            add_block(&patterns[(owner + 1) % size], place, length);
        place += length;
    }
    for (int r = 0; r < size; r++) {
        patterns[r].extent = place;
        patterns[r].displacement = displacement;
        if (one_after_another)
            patterns[r] = (struct pattern){1, {64}, {0}, 64, 64, displacement + r * 330, 0, 0, 0};
    }
}

static void draw_case(struct test_case *test, int overlap)
{
    *test = (struct test_case){.collective = overlap || draw(3), .old_size = draw(3) * 1500};
    draw_views(test->patterns, overlap);
    int whole_copies = draw(2) * (1 + draw(4));
    for (int r = 0; r < size; r++) {
        struct pattern *pattern = &test->patterns[r];
        pattern->skip = whole_copies ? 0 : draw(pattern->bytes);
        pattern->count = whole_copies ? whole_copies * pattern->bytes : draw(4 * pattern->bytes);
        if (!whole_copies && draw(6) == 0)
            pattern->count = 0;
        pattern->memory_block = draw(2) * (1 + draw(30));
        if (pattern->count < 2 * pattern->memory_block)
            pattern->memory_block = 0;
        if (pattern->memory_block)
            pattern->count -= pattern->count % pattern->memory_block;
    }
}

static void set_number(MPI_Info info, const char *key, int value)
{
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    MPI_Info_set(info, key, text);
}

static MPI_Info draw_hints(int overlap)
{
    static const char *const toggles[] = {"automatic", "enable", "automatic", "disable"};
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "cb_config_list", "*:*");
    set_number(info, "cb_nodes", 1 + draw(size));
    set_number(info, "cb_buffer_size", 16 + draw(400));
    set_number(info, "ind_rd_buffer_size", 16 + draw(300));
    set_number(info, "ind_wr_buffer_size", 16 + draw(300));
    if (draw(2))
        set_number(info, "striping_unit", 8 + draw(100));
    if (draw(4) == 0)
        set_number(info, "romio_min_fdomain_size", draw(600));
    set_number(info, "striping_factor", 1 + draw(4));
    MPI_Info_set(info, "romio_cb_read", toggles[draw(4)]);
    MPI_Info_set(info, "romio_cb_write", overlap ? "enable" : toggles[draw(4)]);
    MPI_Info_set(info, "romio_ds_read", toggles[draw(4)]);
    MPI_Info_set(info, "romio_ds_write", toggles[draw(4)]);
    MPI_Info_set(info, "romio_lustre_ds_in_coll", toggles[draw(4)]);
    return info;
}

static int file_offset(const struct pattern *pattern, int index)
{
    int position = pattern->skip + index, within = position % pattern->bytes, block = 0;
    while (within >= pattern->lengths[block])
        within -= pattern->lengths[block++];
    return pattern->displacement + position / pattern->bytes * pattern->extent +
           pattern->places[block] + within;
}

static int memory_offset(const struct pattern *pattern, int index)
{
    return pattern->memory_block ? index + index / pattern->memory_block : index;
}

static char value_of(int owner, int index)
{
    return (char)(1 + (owner * 37 + index) % 100);
}

static int model_file(const struct test_case *test, char *image)
{
    int end = test->old_size;
    memset(image, 0, MOST_BYTES);
    memset(image, FILLER, (size_t)end);
    for (int r = 0; r < size; r++)
        for (int i = 0; i < test->patterns[r].count; i++) {
            int offset = file_offset(&test->patterns[r], i);
            EXPECT(offset < MOST_BYTES);
            image[offset] = value_of(r, i);
            end = offset >= end ? offset + 1 : end;
        }
    return end;
}

static void set_view(MPI_File file, const struct pattern *pattern)
{
    MPI_Datatype blocks, view;
    MPI_Type_indexed(pattern->blocks, pattern->lengths, pattern->places, MPI_BYTE, &blocks);
    MPI_Type_create_resized(blocks, 0, pattern->extent, &view);
    MPI_Type_commit(&view);
    MPI_File_set_view(file, pattern->displacement, MPI_BYTE, view, "native", MPI_INFO_NULL);
    MPI_Type_free(&view);
    MPI_Type_free(&blocks);
}

static void write_and_read(MPI_File file, const struct test_case *test, const char *image)
{
    const struct pattern *mine = &test->patterns[rank];
    int count = mine->count, block = mine->memory_block;
    MPI_Datatype type = MPI_BYTE;
    if (block) {
        MPI_Type_vector(count / block, block, block + 1, MPI_BYTE, &type);
        MPI_Type_commit(&type);
    }
    char *out = calloc(2, MOST_BYTES), *in = calloc(2, MOST_BYTES);
    for (int i = 0; i < count; i++)
        out[memory_offset(mine, i)] = value_of(rank, i);
    set_view(file, mine);
    MPI_Status status;
    (test->collective ? MPI_File_write_at_all
                      : MPI_File_write_at)(file, mine->skip, out, block ? 1 : count, type, &status);
    MPI_Barrier(MPI_COMM_WORLD);
    (test->collective ? MPI_File_read_at_all : MPI_File_read_at)(file, mine->skip, in,
                                                                 block ? 1 : count, type, &status);
    for (int i = 0; i < count; i++)
        out[memory_offset(mine, i)] = image[file_offset(mine, i)];
    EXPECT(memcmp(in, out, (size_t)2 * MOST_BYTES) == 0);
    MPI_Get_elements(&status, MPI_BYTE, &block);
    EXPECT(block == count);
    if (type != MPI_BYTE)
        MPI_Type_free(&type);
    free(in);
    free(out);
}

static void run_case(int seed, int overlap)
{
    struct test_case *test = malloc(sizeof *test);
    char name[32], *image = malloc(MOST_BYTES), *found = malloc(MOST_BYTES);
    draw_state = (uint64_t)seed;
    draw_case(test, overlap);
    MPI_Info info = draw_hints(overlap);
    snprintf(name, sizeof name, "case-%d.dat", seed);
    if (rank == 0 && test->old_size) {
        FILE *stream = fopen(name, "w");
        memset(image, FILLER, MOST_BYTES);
        EXPECT(stream && fwrite(image, (size_t)test->old_size, 1, stream) && fclose(stream) == 0);
    }
    int end = model_file(test, image);
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR, info, &file);
    write_and_read(file, test, image);
    MPI_File_close(&file);
    MPI_Info_free(&info);
    if (rank == 0) {
        FILE *stream = fopen(name, "r");
        EXPECT(stream && (int)fread(found, 1, MOST_BYTES, stream) == end && fclose(stream) == 0);
        /* ROMIO leaves stale bytes in holes past the old end of the file. */
        for (int i = 0; i < end; i++)
            EXPECT(found[i] == image[i] || (image[i] == 0 && getenv("IO_HOLES_UNDEFINED")));
    }
    free(test);
    free(image);
    free(found);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    EXPECT(argc >= 3 && size <= MOST_RANKS);
    int first = (int)strtol(argv[1], NULL, 10), cases = (int)strtol(argv[2], NULL, 10);
    for (int seed = first; seed < first + cases; seed++)
        run_case(seed, argc > 3);
    MPI_Finalize();
    return 0;
}
