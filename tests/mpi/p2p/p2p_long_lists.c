/* Tests of a long list of requests that changes between the calls, held against a plain record of
 * which are complete. The requests are generalised, so the program decides when that is. */
#include "support/draw.h"
#include "support/expect.h"

enum { MOST = 700, STEPS = 20000 };

static MPI_Request list[MOST];
static enum state { NONE, PENDING, COMPLETE } states[MOST];
static int count = MOST / 2;

static int query(void *state, MPI_Status *status)
{
    (void)state;
    return MPI_Status_set_cancelled(status, 0);
}

static int release(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

static int next_in(enum state state, int from)
{
    while (from < count && states[from] != state)
        from++;
    return from < count ? from : MPI_UNDEFINED;
}

static void advance(int place)
{
    if (states[place] == NONE)
        MPI_Grequest_start(query, release, cancel, NULL, &list[place]);
    else if (states[place] == PENDING)
        MPI_Grequest_complete(list[place]);
    else
        MPI_Wait(&list[place], MPI_STATUS_IGNORE);
    states[place] = (states[place] + 1) % 3;
}

static void swap(int a, int b)
{
    MPI_Request request = list[a];
    enum state state = states[a];
    list[a] = list[b], states[a] = states[b];
    list[b] = request, states[b] = state;
}

static void test_any(void)
{
    int index, found, first = next_in(COMPLETE, 0);
    MPI_Testany(count, list, &index, &found, MPI_STATUS_IGNORE);
    EXPECT(index == first);
    EXPECT(found == (first != MPI_UNDEFINED || next_in(PENDING, 0) == MPI_UNDEFINED));
    if (first != MPI_UNDEFINED)
        states[first] = NONE;
}

static void test_some(void)
{
    static MPI_Status statuses[MOST];
    int done, indices[MOST];
    MPI_Testsome(count, list, &done, indices, statuses);
    for (int i = 0; i < done; i++) {
        EXPECT(indices[i] == next_in(COMPLETE, 0));
        states[indices[i]] = NONE;
    }
    EXPECT(next_in(COMPLETE, 0) == MPI_UNDEFINED);
}

/* A persistent request keeps its handle, whether it is active or not. */
static void restart_persistent(void)
{
    int index, word = 0;
    for (int place = 0; place < MOST; place++)
        MPI_Recv_init(&word, 1, MPI_INT, 0, place, MPI_COMM_SELF, &list[place]);
    for (int turn = 0; turn < 50; turn++) {
        int place = draw(5) * 100;
        MPI_Start(&list[place]);
        MPI_Send(&turn, 1, MPI_INT, 0, place, MPI_COMM_SELF);
        MPI_Waitany(MOST, list, &index, MPI_STATUS_IGNORE);
        EXPECT(index == place && word == turn);
        MPI_Waitany(MOST, list, &index, MPI_STATUS_IGNORE);
        EXPECT(index == MPI_UNDEFINED);
    }
    MPI_Request freed = list[MOST - 1];
    for (int place = 0; place < MOST; place++)
        MPI_Request_free(&list[place]);
    list[MOST - 1] = freed;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int place = 0; place < MOST; place++)
        list[place] = MPI_REQUEST_NULL;
    for (int step = 0; step < STEPS; step++) {
        int choice = draw(100), place = draw(MOST);
        if (choice < 60)
            advance(place);
        else if (choice < 70)
            swap(place, draw(MOST));
        else if (choice < 73)
            count = place + 1;
        else if (choice < 99)
            test_any();
        else
            test_some();
    }
    for (int place = 0; place < MOST; place++)
        while (states[place] != NONE)
            advance(place);
    restart_persistent();
    if (argc > 1) /* the last handle has been freed */
        MPI_Waitany(MOST, list, &count, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
