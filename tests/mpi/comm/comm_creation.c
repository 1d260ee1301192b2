/* Every way to make a communicator, on three ranks or more. */
#include "support/expect.h"

#define WORLD MPI_COMM_WORLD

static int rank, size;

static int compared(MPI_Comm a, MPI_Comm b)
{
    int result;
    MPI_Comm_compare(a, b, &result);
    return result;
}

/* Checks the rank's place, passes world ranks round a ring, and frees the communicator. */
static void expect_place(MPI_Comm comm, int wanted_rank, int wanted_size)
{
    int own, count, from_previous, previous_in_world;
    MPI_Group group, world;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &count);
    EXPECT(own == wanted_rank && count == wanted_size);
    int previous = (own + count - 1) % count;
    MPI_Sendrecv(&rank, 1, MPI_INT, (own + 1) % count, 0, &from_previous, 1, MPI_INT, previous, 0,
                 comm, MPI_STATUS_IGNORE);
    MPI_Comm_group(comm, &group);
    MPI_Comm_group(WORLD, &world);
    MPI_Comm_free(&comm);
    MPI_Group_translate_ranks(group, 1, &previous, world, &previous_in_world);
    EXPECT(from_previous == previous_in_world && comm == MPI_COMM_NULL);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
}

static int count_of_parity(int parity)
{
    return (size + 1 - parity) / 2;
}

static void expect_hint(MPI_Comm comm, char first_letter)
{
    MPI_Info info;
    char value[8];
    int flag;
    MPI_Comm_get_info(comm, &info);
    MPI_Info_get(info, "mpi_assert_no_any_tag", 7, value, &flag);
    EXPECT(flag && value[0] == first_letter);
    MPI_Info_free(&info);
}

static void duplicates(void)
{
    MPI_Comm copies[3];
    MPI_Request requests[2];
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
    MPI_Comm_dup_with_info(WORLD, info, &copies[0]);
    MPI_Info_free(&info);
    MPI_Comm_idup(WORLD, &copies[1], &requests[0]);
    MPI_Comm_idup(copies[0], &copies[2], &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    expect_hint(copies[0], 't');
    expect_hint(copies[1], 'f');
    EXPECT(compared(WORLD, WORLD) == MPI_IDENT && compared(WORLD, copies[1]) == MPI_CONGRUENT);
    for (int i = 0; i < 3; i++)
        expect_place(copies[i], rank, size);
}

static void splits(void)
{
    MPI_Comm part;
    MPI_Comm_split(WORLD, 0, -rank, &part);
    EXPECT(compared(WORLD, part) == MPI_SIMILAR);
    expect_place(part, size - 1 - rank, size);
    MPI_Comm_split(WORLD, rank == 1 ? MPI_UNDEFINED : 5, 0, &part);
    EXPECT((part == MPI_COMM_NULL) == (rank == 1));
    if (rank != 1) {
        EXPECT(compared(WORLD, part) == MPI_UNEQUAL);
        expect_place(part, rank - (rank > 1), size - 1);
    }
}

static void from_groups(void)
{
    MPI_Comm part;
    MPI_Group world, alike;
    int parity = rank % 2, count = count_of_parity(parity);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{parity + 2 * (count - 1), parity, -2}}, &alike);
    MPI_Comm_create(WORLD, alike, &part);
    expect_place(part, count - 1 - rank / 2, count);
    for (int again = 0; again < 2; again++) {
        MPI_Comm_create_group(WORLD, alike, 3, &part);
        expect_place(part, count - 1 - rank / 2, count);
    }
    MPI_Comm_create(WORLD, MPI_GROUP_EMPTY, &part);
    EXPECT(part == MPI_COMM_NULL);
    MPI_Group_free(&alike);
    MPI_Group_free(&world);
}

static void expect_sides(MPI_Comm inter, int local, int remote)
{
    int flag, local_size, remote_size;
    MPI_Comm_test_inter(inter, &flag);
    MPI_Comm_size(inter, &local_size);
    MPI_Comm_remote_size(inter, &remote_size);
    EXPECT(flag && local_size == local && remote_size == remote);
}

static void intercommunicators(void)
{
    MPI_Comm side, inter, made;
    MPI_Status status;
    int odd = rank % 2, own = count_of_parity(odd), others = size - own, value;
    MPI_Comm_split(WORLD, odd, 0, &side);
    MPI_Intercomm_create(side, own - 1, WORLD, !odd + 2 * (others - 1), 9, &inter);
    expect_sides(inter, own, others);
    MPI_Comm_dup(inter, &made);
    EXPECT(compared(inter, made) == MPI_CONGRUENT && compared(inter, side) == MPI_UNEQUAL);
    if (rank / 2 < others) {
        MPI_Sendrecv(&rank, 1, MPI_INT, rank / 2, 0, &value, 1, MPI_INT, MPI_ANY_SOURCE, 0, made,
                     &status);
        EXPECT(value == (rank ^ 1) && status.MPI_SOURCE == rank / 2);
    }
    MPI_Comm_free(&made);
    MPI_Comm_split(inter, rank / 2, 0, &made);
    EXPECT((made != MPI_COMM_NULL) == (rank / 2 < others));
    if (made != MPI_COMM_NULL) {
        expect_sides(made, 1, 1);
        MPI_Comm_free(&made);
    }
    MPI_Intercomm_merge(inter, !odd, &made);
    expect_place(made, rank / 2 + (odd ? 0 : others), size);
    MPI_Intercomm_merge(inter, 1, &made);
    expect_place(made, rank / 2 + (odd ? others : 0), size);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
}

/* Operations that are under way outlive their communicator's handle. */
static void free_while_busy(void)
{
    MPI_Comm copy;
    MPI_Request requests[2];
    int value;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Irecv(&value, 1, MPI_INT, (rank + 1) % size, 0, copy, &requests[0]);
    MPI_Issend(&rank, 1, MPI_INT, (rank + size - 1) % size, 0, copy, &requests[1]);
    MPI_Comm_free(&copy);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    EXPECT(value == (rank + 1) % size);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    duplicates();
    splits();
    from_groups();
    intercommunicators();
    free_while_busy();
    MPI_Finalize();
    puts("done");
}
