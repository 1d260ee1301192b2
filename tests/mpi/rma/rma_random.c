/* A random RMA program, checked against a plain array.
 *
 *   rma_random SEED [PHASE]
 *
 * Every rank draws the same program, and performs its own part. A phase has two halves, within
 * which nothing conflicts, and one synchronisation between them. The second half reads a cell that
 * another rank wrote in the first. With PHASE, that phase's synchronisation is left out. */
#include "support/draw.h"
#include "support/expect.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    CELLS = 400,
    COUNTER = CELLS,
    GUARDED,
    ALL_CELLS,
    MOST_RANKS = 16,
    DRAWS = 24,
    LONGEST = 160
};
enum style { FENCE, BARRIER, FLUSH, MESSAGES, PSCW, SHARED_LOCKS, ATOMICS, EXCLUSIVE, STYLES };
enum use { FREE, WRITTEN, READ, SUMMED, SWAPPED };

struct operation {
    enum use use;
    int origin, target, first, count, stride, with_request;
    long value;
};

static struct {
    long data[LONGEST], expected[LONGEST], compare;
    int fetched;
} slots[2 * DRAWS + 2], *next_slot;

static int rank, size, faulty;
static long model[MOST_RANKS][ALL_CELLS], *cells, rounds;
static enum use uses[MOST_RANKS][CELLS];
static MPI_Aint bases[MOST_RANKS];
static MPI_Win win;
static MPI_Group world;

static MPI_Aint address_of(int target, int cell)
{
    return bases[target] + cell * (MPI_Aint)sizeof(long);
}

static void perform(struct operation op, enum style style)
{
    long *data = next_slot->data;
    MPI_Aint at = address_of(op.target, op.first);
    MPI_Datatype type;
    MPI_Request request = MPI_REQUEST_NULL;
    int requests = op.with_request && style != FENCE && style != PSCW;
    MPI_Type_vector(op.count, 1, op.stride, MPI_LONG, &type);
    MPI_Type_commit(&type);
    for (int i = 0; i < op.count; i++)
        data[i] = op.value + i;
    next_slot->fetched = op.use == READ || op.use == SWAPPED ? op.count : 0;
    next_slot->compare = next_slot->expected[0];
    if (style == SHARED_LOCKS)
        MPI_Win_lock(MPI_LOCK_SHARED, op.target, 0, win);
    if (op.use == WRITTEN && requests)
        MPI_Rput(data, op.count, MPI_LONG, op.target, at, 1, type, win, &request);
    else if (op.use == WRITTEN)
        MPI_Put(data, op.count, MPI_LONG, op.target, at, 1, type, win);
    else if (op.use == READ && requests)
        MPI_Rget(data, op.count, MPI_LONG, op.target, at, 1, type, win, &request);
    else if (op.use == READ)
        MPI_Get(data, op.count, MPI_LONG, op.target, at, 1, type, win);
    else if (op.use == SUMMED)
        MPI_Accumulate(data, op.count, MPI_LONG, op.target, at, 1, type, MPI_SUM, win);
    else
        data[1] = op.value,
        MPI_Compare_and_swap(&data[1], &next_slot->compare, data, MPI_LONG, op.target, at, win);
    MPI_Type_free(&type);
    if (request != MPI_REQUEST_NULL) {
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        data[0] = op.use == WRITTEN ? -1 : data[0]; /* the buffer is ours again */
    }
    if (style == SHARED_LOCKS)
        MPI_Win_unlock(op.target, win);
    next_slot++;
}

/* Adds it to the program unless it conflicts with this half. */
static void offer(struct operation op, enum style style)
{
    for (int i = 0; i < op.count; i++) {
        enum use old = uses[op.target][op.first + i * op.stride];
        if (old != FREE && (old != op.use || old == WRITTEN || old == SWAPPED))
            return;
    }
    for (int i = 0; i < op.count; i++) {
        long *cell = &model[op.target][op.first + i * op.stride];
        uses[op.target][op.first + i * op.stride] = op.use;
        if (op.origin == rank)
            next_slot->expected[i] = *cell;
        if (op.use != READ)
            *cell = (op.use == SUMMED ? *cell : 0) + op.value + i;
    }
    if (op.origin == rank)
        perform(op, style);
}

static void play_half(struct operation planted, enum style style)
{
    memset(uses, 0, sizeof uses);
    offer(planted, style);
    for (int i = 0; i < DRAWS; i++) {
        struct operation op;
        op.use = 1 + draw(4);
        op.origin = draw(size);
        op.target = draw(size);
        op.count = op.use == SWAPPED ? 1 : 1 + draw(draw(3) ? 6 : LONGEST);
        op.stride = 1 + draw(2);
        op.first = draw(CELLS - op.count * op.stride);
        op.with_request = draw(2);
        op.value = draw(1000);
        offer(op, style);
    }
}

static void pass_round_ring(void)
{
    for (int lap = 0; lap < size; lap++)
        MPI_Sendrecv(NULL, 0, MPI_BYTE, (rank + 1) % size, 0, NULL, 0, MPI_BYTE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void meet_at_counter(void)
{
    long one = 1, seen;
    rounds++;
    for (MPI_Op op = MPI_SUM; op == MPI_SUM || seen < rounds * size; op = MPI_NO_OP) {
        MPI_Fetch_and_op(&one, &seen, MPI_LONG, 0, address_of(0, COUNTER), op, win);
        MPI_Win_flush(0, win);
    }
    model[0][COUNTER] += size;
}

static void increment_guarded(int target, int lock_type)
{
    long value;
    MPI_Win_lock(lock_type, target, 0, win);
    MPI_Get(&value, 1, MPI_LONG, target, address_of(target, GUARDED), 1, MPI_LONG, win);
    MPI_Win_flush(target, win);
    value++;
    MPI_Put(&value, 1, MPI_LONG, target, address_of(target, GUARDED), 1, MPI_LONG, win);
    MPI_Win_unlock(target, win);
    model[target][GUARDED] += size;
}

static void open_epoch(enum style style)
{
    if (style == FENCE) {
        MPI_Win_fence(0, win);
    } else if (style == PSCW) {
        MPI_Win_post(world, 0, win);
        MPI_Win_start(world, 0, win);
    } else if (style != SHARED_LOCKS) {
        MPI_Win_lock_all(0, win);
    }
}

static void close_epoch(enum style style)
{
    if (style == FENCE) {
        MPI_Win_fence(0, win);
    } else if (style == PSCW) {
        MPI_Win_complete(win);
        MPI_Win_wait(win);
    } else if (style != SHARED_LOCKS) {
        MPI_Win_unlock_all(win);
    }
}

static void separate_halves(enum style style, int omit)
{
    if (style != FENCE && style != PSCW && style != SHARED_LOCKS && !(omit && style == FLUSH))
        MPI_Win_flush_all(win);
    if (omit && style != FLUSH)
        return;
    if (style == FENCE || style == PSCW)
        close_epoch(style);
    if (style == PSCW)
        open_epoch(style);
    if (style == BARRIER || style == FLUSH || style == SHARED_LOCKS)
        MPI_Barrier(MPI_COMM_WORLD);
    if (style == MESSAGES)
        pass_round_ring();
    if (style == ATOMICS)
        meet_at_counter();
}

static void play_phase(enum style style, int omit)
{
    struct operation planted = {.use = WRITTEN, .count = 1, .stride = 1, .value = 7};
    planted.origin = draw(size);
    planted.target = draw(size);
    planted.first = draw(CELLS);
    if (style == EXCLUSIVE) {
        increment_guarded(planted.target, omit ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE);
        return;
    }
    next_slot = slots;
    open_epoch(style);
    play_half(planted, style);
    separate_halves(style, omit);
    planted.use = READ;
    planted.origin = (planted.origin + 1 + draw(size - 1)) % size;
    play_half(planted, style);
    close_epoch(style);
    while (!faulty && next_slot-- > slots)
        EXPECT(memcmp(next_slot->data, next_slot->expected, next_slot->fetched * sizeof(long)) ==
               0);
}

static void make_window(int flavour)
{
    static long global[ALL_CELLS];
    cells = global;
    if (flavour == 0) {
        MPI_Win_create(global, sizeof global, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    } else if (flavour == 1) {
        MPI_Win_allocate(sizeof global, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
        memset(cells, 0, sizeof global);
    } else {
        MPI_Aint base;
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
        MPI_Win_attach(win, global, sizeof global);
        MPI_Get_address(global, &base);
        MPI_Allgather(&base, 1, MPI_AINT, bases, 1, MPI_AINT, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    EXPECT(size >= 2 && size <= MOST_RANKS);
    int seed = atoi(argv[1]), omitted = argc > 2 ? atoi(argv[2]) : -1;
    draw_state = seed;
    faulty = omitted >= 0;
    make_window(seed % 3);
    for (int phase = 0; phase < 4 * STYLES; phase++) {
        MPI_Barrier(MPI_COMM_WORLD);
        play_phase(phase < STYLES ? phase : draw(STYLES), phase == omitted);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
    EXPECT(faulty || memcmp(cells, model[rank], sizeof model[rank]) == 0);
    MPI_Win_unlock(rank, win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
