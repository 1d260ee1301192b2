/* Starting and ending MPI, clocks, and questions about the library. */
#include "abi/abi.h"
#include "base/message.h"
#include "mpi/coll/coll.h"
#include "mpi/core/describe.h"
#include "mpi/object/object.h"
#include "mpi/p2p/p2p.h"
#include "mpi/rma/rma.h"

int abi_init_thread(int *argc, char ***argv, int required, int *provided)
{
    (void)argc, (void)argv; /* the launcher's options never reach the program */
    struct process *process = process_current();
    if (process->stage != PROCESS_NEW)
        return mpi_error(MPI_ERR_OTHER, "was called when MPI was already initialised");
    process->stage = PROCESS_INITIALIZED;
    *provided = process->thread_level = CLAMP(required, MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED);
    if (mpi.settings->mpi_init_time > 0)
        rank_delay(mpi.settings->mpi_init_time, CAUSE_SOFTWARE);
    return MPI_SUCCESS;
}

int abi_init(int *argc, char ***argv)
{
    int provided;
    return abi_init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}

int abi_finalize(void)
{
    MPI_TRY(object_delete_attributes(MPI_COMM_SELF));
    MPI_TRY(object_delete_attributes(MPI_COMM_WORLD));
    p2p_finalize();
    rma_finalize();
    if (mpi.settings->mpi_finalize_barrier)
        coll_wait(comm_of(MPI_COMM_WORLD), (struct coll_cost){.pattern = COLL_BARRIER});
    process_current()->stage = PROCESS_FINALIZED;
    return MPI_SUCCESS;
}

int abi_initialized(int *flag)
{
    *flag = process_current()->stage != PROCESS_NEW;
    return MPI_SUCCESS;
}

int abi_finalized(int *flag)
{
    *flag = process_current()->stage == PROCESS_FINALIZED;
    return MPI_SUCCESS;
}

int abi_abort(MPI_Comm comm, int errorcode)
{
    (void)comm; /* every rank ends, as under MPICH */
    const struct process *process = process_current();
    mpi.abort_status = errorcode;
    message_fatal("%s: MPI_Abort with error code %d", describe_caller(process, process->call->site),
                  errorcode);
}

int abi_query_thread(int *provided)
{
    *provided = process_current()->thread_level;
    return MPI_SUCCESS;
}

int abi_is_thread_main(int *flag)
{
    *flag = rank_is_main_thread();
    return MPI_SUCCESS;
}

static int give_text(const char *text, char *out, size_t capacity, int *length)
{
    if (!out)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer for its result");
    *length = (int)MIN(g_strlcpy(out, text, capacity), capacity - 1);
    return MPI_SUCCESS;
}

int abi_get_processor_name(char *name, int *resultlen)
{
    const char *host = platform_host(mpi.platform, rank_current->place.host)->name;
    return give_text(host, name, MPI_MAX_PROCESSOR_NAME, resultlen);
}

int abi_get_version(int *version, int *subversion)
{
    *version = MPI_VERSION;
    *subversion = MPI_SUBVERSION;
    return MPI_SUCCESS;
}

int abi_get_library_version(char *version, int *resultlen)
{
    return give_text("Farside " FARSIDE_VERSION ", with the interface of MPICH " MPICH_VERSION,
                     version, MPI_MAX_LIBRARY_VERSION_STRING, resultlen);
}

ABI_EXPORT double PMPI_Wtime(void)
{
    if (!rank_current || !rank_is_main_thread())
        return time_to_seconds(engine_now());
    bool from_program = rank_enter_simulator();
    sim_time now = rank_read_clock();
    if (from_program)
        rank_enter_program();
    return time_to_seconds(now);
}
ABI_ALIAS(MPI_Wtime);

ABI_EXPORT double PMPI_Wtick(void)
{
    return time_to_seconds(TIME_NANOSECOND);
}
ABI_ALIAS(MPI_Wtick);

/* The standard defines it as doing nothing: it is there for profiling layers. */
ABI_EXPORT int PMPI_Pcontrol(const int level, ...)
{
    (void)level;
    return MPI_SUCCESS;
}
ABI_ALIAS(MPI_Pcontrol);
