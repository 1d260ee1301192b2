/* Random messages and patterns between two ranks, held against the standard's rule: each receive,
 * in the order posted, gets the earliest message left that fits it. Sizes differ widely, so the
 * transfers overtake each other. Arguments: rounds, and messages in a last, long backlog. */
#include "support/draw.h"
#include "support/expect.h"

#include <stdlib.h>

enum { MESSAGES = 40, TAGS = 3, LONGEST = 30000 };

struct entry {
    int comm, source, tag, length;
};

static MPI_Comm comms[2];

/* Patterns that use up all messages, and the message that each must get. */
static void plan(struct entry *sends, struct entry *receives, int *expected)
{
    static const int lengths[] = {1, 2, 500, 15000, LONGEST};
    int taken[MESSAGES] = {0};
    for (int i = 0; i < MESSAGES; i++)
        sends[i] = (struct entry){draw(2), 0, draw(TAGS), lengths[draw(5)]};
    for (int i = 0; i < MESSAGES; i++) {
        int model = draw(MESSAGES), first = 0;
        while (taken[model])
            model = (model + 1) % MESSAGES;
        struct entry wanted = {sends[model].comm, draw(2) ? 0 : MPI_ANY_SOURCE,
                               draw(3) ? sends[model].tag : MPI_ANY_TAG, LONGEST};
        while (taken[first] || sends[first].comm != wanted.comm ||
               (wanted.tag != MPI_ANY_TAG && wanted.tag != sends[first].tag))
            first++;
        taken[first] = 1;
        receives[i] = wanted;
        expected[i] = first;
    }
}

static void play_round(int rank, int (*data)[LONGEST])
{
    struct entry sends[MESSAGES], receives[MESSAGES];
    int expected[MESSAGES];
    MPI_Request requests[MESSAGES];
    MPI_Status statuses[MESSAGES];
    plan(sends, receives, expected);
    int sent_early = draw(MESSAGES), posted_early = draw(MESSAGES);
    for (int i = 0; i < MESSAGES; i++) {
        if (i == (rank == 0 ? sent_early : posted_early))
            MPI_Barrier(MPI_COMM_WORLD);
        struct entry entry = rank == 0 ? sends[i] : receives[i];
        data[i][0] = rank == 0 ? i : -1;
        if (rank == 0)
            MPI_Isend(data[i], entry.length, MPI_INT, 1, entry.tag, comms[entry.comm],
                      &requests[i]);
        else
            MPI_Irecv(data[i], LONGEST, MPI_INT, entry.source, entry.tag, comms[entry.comm],
                      &requests[i]);
    }
    MPI_Waitall(MESSAGES, requests, statuses);
    for (int i = 0; rank == 1 && i < MESSAGES; i++) {
        int length;
        MPI_Get_count(&statuses[i], MPI_INT, &length);
        EXPECT(data[i][0] == expected[i] && length == sends[expected[i]].length);
    }
}

/* Received last first, which is the worst case for a list. */
static void long_backlog(int rank, int count)
{
    MPI_Request *requests = malloc(count * sizeof *requests);
    int *values = malloc(count * sizeof *values);
    for (int tag = 0; rank == 0 && tag < count; tag++) {
        values[tag] = tag;
        MPI_Isend(&values[tag], 1, MPI_INT, 1, tag, MPI_COMM_WORLD, &requests[tag]);
    }
    if (rank == 0)
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    for (int tag = count - 1; rank == 1 && tag >= 0; tag--) {
        MPI_Recv(values, 1, MPI_INT, tag % 2 ? 0 : MPI_ANY_SOURCE, tag, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        EXPECT(*values == tag);
    }
    free(requests);
    free(values);
}

int main(int argc, char **argv)
{
    int rank, (*data)[LONGEST] = calloc(MESSAGES, sizeof *data);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[0]);
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    for (int round = atoi(argv[1]); round > 0; round--)
        play_round(rank, data);
    long_backlog(rank, atoi(argv[2]));
    free(data);
    MPI_Finalize();
    puts("done");
}
