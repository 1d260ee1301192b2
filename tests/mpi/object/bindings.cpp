// Callbacks through MPICH's C++ binding, which calls them by proxy.
#include <cstdio>
#include <mpi.h>

static void subtract(const void *in, void *inout, int, const MPI::Datatype &type)
{
    *static_cast<int *>(inout) -= *static_cast<const int *>(in) * type.Get_size();
}

static void report_error(MPI::Comm &comm, int *code, ...)
{
    std::printf("%d %d\n", comm.Get_size(), MPI::Get_error_class(*code));
}

static int report_deletion(MPI::Comm &comm, int, void *value, void *)
{
    std::printf("%d %s\n", comm.Get_size(), static_cast<char *>(value));
    return MPI::SUCCESS;
}

int main()
{
    MPI::Init();
    MPI::Op op;
    int in = 2, inout = 50;
    op.Init(subtract, false);
    op.Reduce_local(&in, &inout, 1, MPI::INT);
    std::printf("%d\n", inout);

    MPI::Intracomm comm = MPI::COMM_WORLD.Dup();
    comm.Set_errhandler(MPI::Comm::Create_errhandler(report_error));
    comm.Call_errhandler(MPI_ERR_TAG);
    comm.Set_attr(MPI::Comm::Create_keyval(MPI::Comm::NULL_COPY_FN, report_deletion, nullptr), "x");
    comm.Free();

    MPI::COMM_WORLD.Set_errhandler(MPI::ERRORS_THROW_EXCEPTIONS);
    try {
        MPI::COMM_WORLD.Send(&in, 1, MPI::INT, 99, 0);
    } catch (MPI::Exception &exception) {
        std::printf("%d\n", exception.Get_error_class());
    }
    MPI::Finalize();
}
