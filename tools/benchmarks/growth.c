/* Patterns in which each rank has a small, fixed job, or one rank has one for each other.
 * Usage: growth PATTERN
 * Rank 0 prints: PATTERN ranks=P time=SECONDS wrong=COUNT. Exit status 1 if COUNT > 0. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

enum { REPEATS = 4 };

static int rank, size, left, right;

/* One number goes to the right. The arrays are the least that the call allows. */
static long to_one_neighbour(int typed)
{
    int *out = calloc(size, sizeof *out), *in = calloc(size, sizeof *in), got = -1;
    int *places = calloc(size, sizeof *places);
    MPI_Datatype *types = typed ? calloc(size, sizeof *types) : NULL;
    out[right] = in[left] = 1;
    for (int peer = 0; typed && peer < size; peer++)
        types[peer] = MPI_INT;
    if (typed)
        MPI_Alltoallw(&rank, out, places, types, &got, in, places, types, WORLD);
    else
        MPI_Alltoallv(&rank, out, places, MPI_INT, &got, in, places, MPI_INT, WORLD);
    free(types), free(places), free(in), free(out);
    return got != left;
}

static long alltoallv(void)
{
    return to_one_neighbour(0);
}

static long alltoallw(void)
{
    return to_one_neighbour(1);
}

static long allgather(void)
{
    unsigned char mine = (unsigned char)rank, *all = malloc(size);
    MPI_Allgather(&mine, 1, MPI_BYTE, all, 1, MPI_BYTE, WORLD);
    long wrong = all[left] != (unsigned char)left || all[right] != (unsigned char)right;
    free(all);
    return wrong;
}

static long allgatherv(void)
{
    unsigned char mine = (unsigned char)rank, *all = malloc(size);
    int *counts = malloc(size * sizeof *counts), *places = malloc(size * sizeof *places);
    for (int peer = 0; peer < size; peer++)
        counts[peer] = 1, places[peer] = peer;
    MPI_Allgatherv(&mine, 1, MPI_BYTE, all, counts, places, MPI_BYTE, WORLD);
    long wrong = all[left] != (unsigned char)left || all[right] != (unsigned char)right;
    free(places), free(counts), free(all);
    return wrong;
}

/* Only the first rank gets a share. */
static long reduce_scatter(void)
{
    int *shares = calloc(size, sizeof *shares), one = 1, sum = 0;
    shares[0] = 1;
    MPI_Reduce_scatter(&one, &sum, shares, MPI_INT, MPI_SUM, WORLD);
    free(shares);
    return rank == 0 && sum != size;
}

static long scan(void)
{
    int one = 1, sum;
    MPI_Scan(&one, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    return sum != rank + 1;
}

/* Rank 0 is every other's only neighbour. */
static long star(void)
{
    int count = rank == 0 ? size - 1 : 1;
    int *peers = malloc(count * sizeof *peers), *got = malloc(count * sizeof *got);
    for (int i = 0; i < count; i++)
        peers[i] = rank == 0 ? i + 1 : 0;
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(WORLD, count, peers, MPI_UNWEIGHTED, count, peers,
                                   MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, got, 1, MPI_INT, graph);
    long wrong = memcmp(got, peers, count * sizeof *got) != 0;
    MPI_Comm_free(&graph);
    free(got), free(peers);
    return wrong;
}

/* Rank 0 has a receive for each rank, and `take` says how many of them it has completed. */
static long from_each(int (*take)(MPI_Request *requests, int *indices))
{
    MPI_Request sent;
    MPI_Isend(&rank, 1, MPI_INT, 0, 0, WORLD, &sent);
    int count = rank == 0 ? size : 0;
    int *got = calloc(count, sizeof *got), *indices = calloc(count, sizeof *indices);
    MPI_Request *requests = calloc(count, sizeof *requests);
    for (int peer = 0; peer < count; peer++)
        MPI_Irecv(&got[peer], 1, MPI_INT, peer, 0, WORLD, &requests[peer]);
    for (int done = 0; done < count;)
        done += take(requests, indices);
    long wrong = 0;
    for (int peer = 0; peer < count; peer++)
        wrong += got[peer] != peer;
    MPI_Wait(&sent, MPI_STATUS_IGNORE);
    free(requests), free(indices), free(got);
    return wrong;
}

static int take_any(MPI_Request *requests, int *indices)
{
    MPI_Waitany(size, requests, indices, MPI_STATUS_IGNORE);
    return 1;
}

static int test_any(MPI_Request *requests, int *indices)
{
    int found;
    MPI_Testany(size, requests, indices, &found, MPI_STATUS_IGNORE);
    return found;
}

static long waitany(void)
{
    return from_each(take_any);
}

static long testany(void)
{
    return from_each(test_any);
}

static MPI_Win window_of_one(long **word)
{
    MPI_Win window;
    MPI_Win_allocate(sizeof **word, sizeof **word, MPI_INFO_NULL, WORLD, word, &window);
    **word = 7;
    MPI_Barrier(WORLD);
    return window;
}

/* All ranks read one word, and then all add to it. */
static long one_word(void)
{
    long *word, got[REPEATS], one = 1, wrong = 0;
    MPI_Win window = window_of_one(&word);
    MPI_Win_lock_all(0, window);
    for (int i = 0; i < REPEATS; i++)
        MPI_Get(&got[i], 1, MPI_LONG, 0, 0, 1, MPI_LONG, window);
    MPI_Win_flush(0, window);
    for (int i = 0; i < REPEATS; i++)
        wrong += got[i] != 7;
    MPI_Barrier(WORLD);
    for (int i = 0; i < REPEATS; i++)
        MPI_Fetch_and_op(&one, &got[i], MPI_LONG, 0, 0, MPI_SUM, window);
    MPI_Win_unlock_all(window);
    MPI_Barrier(WORLD);
    wrong += rank == 0 && *word != 7 + (long)REPEATS * size;
    MPI_Win_free(&window);
    return wrong;
}

/* Each rank in turn holds one lock. */
static long lock_chain(void)
{
    long *word, mine = rank;
    MPI_Win window = window_of_one(&word);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Put(&mine, 1, MPI_LONG, 0, 0, 1, MPI_LONG, window);
    MPI_Win_unlock(0, window);
    MPI_Barrier(WORLD);
    long wrong = rank == 0 && (*word < 0 || *word >= size);
    MPI_Win_free(&window);
    return wrong;
}

static long post_ring(void)
{
    long *word, wrong = 0;
    MPI_Win window = window_of_one(&word);
    MPI_Group all, origin, target;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, &left, &origin);
    MPI_Group_incl(all, 1, &right, &target);
    for (long turn = 0; turn < REPEATS; turn++) {
        long value = turn * size + rank;
        MPI_Win_post(origin, 0, window);
        MPI_Win_start(target, 0, window);
        MPI_Put(&value, 1, MPI_LONG, right, 0, 1, MPI_LONG, window);
        MPI_Win_complete(window);
        MPI_Win_wait(window);
        wrong += *word != turn * size + left;
    }
    MPI_Group_free(&target), MPI_Group_free(&origin), MPI_Group_free(&all);
    MPI_Win_free(&window);
    return wrong;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        long (*run)(void);
    } patterns[] = {{"alltoallv", alltoallv},
                    {"alltoallw", alltoallw},
                    {"allgather", allgather},
                    {"allgatherv", allgatherv},
                    {"reduce_scatter", reduce_scatter},
                    {"scan", scan},
                    {"star", star},
                    {"waitany", waitany},
                    {"testany", testany},
                    {"one_word", one_word},
                    {"lock_chain", lock_chain},
                    {"post_ring", post_ring}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    left = (rank + size - 1) % size, right = (rank + 1) % size;
    long all_wrong = -1;
    for (size_t k = 0; argc > 1 && k < sizeof patterns / sizeof *patterns; k++) {
        if (strcmp(argv[1], patterns[k].name) != 0)
            continue;
        long wrong = patterns[k].run();
        MPI_Allreduce(&wrong, &all_wrong, 1, MPI_LONG, MPI_SUM, WORLD);
        if (rank == 0)
            printf("%s ranks=%d time=%.9f wrong=%ld\n", argv[1], size, MPI_Wtime(), all_wrong);
    }
    MPI_Finalize();
    return all_wrong != 0;
}
