// C++'s globals, streams and exceptions, while other ranks run.
#include "support/expect.h"

#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace
{

int rank;
std::vector<int> numbers(100, 7);

struct Announcer {
    const char *name;
    ~Announcer()
    {
        std::printf("%d destroys %s\n", rank, name);
    }
};
Announcer global{"global"};
thread_local Announcer local{"unused"};

struct MeetsWhileUnwinding {
    ~MeetsWhileUnwinding()
    {
        MPI_Barrier(MPI_COMM_WORLD);
        EXPECT(std::uncaught_exceptions() == 1);
    }
};

void rethrow_after_barrier()
{
    try {
        MeetsWhileUnwinding guard;
        throw std::runtime_error(std::to_string(rank));
    } catch (...) {
        MPI_Barrier(MPI_COMM_WORLD);
        throw;
    }
}

} // namespace

int main(int argc, char **argv)
{
    std::ios::sync_with_stdio(false);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    local.name = "thread-local";
    numbers[0] += rank;
    if (rank == 1)
        std::cout.setstate(std::ios::failbit);
    if (rank == 2)
        std::cout << std::hex;
    std::cout << rank << " prints ";
    try {
        rethrow_after_barrier();
    } catch (const std::runtime_error &error) {
        EXPECT(error.what() == std::to_string(rank));
    }
    EXPECT(numbers[0] == 7 + rank);
    std::cout << 255 << '\n';
    return MPI_Finalize();
}
