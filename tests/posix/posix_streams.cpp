// Writes 4 MiB through a C++ stream, and reads it back.
#define MPICH_SKIP_MPICXX
#include "support/expect.h"

#include <fstream>
#include <string>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const std::string path = "stream-" + std::to_string(rank), text(1023, char('a' + rank));
    {
        std::ofstream out(path);
        for (int i = 0; i < 4096; i++)
            out << text << '\n';
    }
    std::ifstream in(path);
    int lines = 0;
    for (std::string line; std::getline(in, line); lines++)
        EXPECT(line == text);
    EXPECT(lines == 4096);
    return MPI_Finalize();
}
