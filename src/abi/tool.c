/* MPI_T, which has no variables, events or categories, and MPICH's queries about GPUs. These return
 * their errors, and call no handler. */
#include "abi/abi.h"
#include "mpi/object/record.h"

static struct object_process *state(void)
{
    bool from_program = rank_enter_simulator();
    struct object_process *objects = object_process();
    if (from_program)
        rank_enter_program();
    return objects;
}

static int once_initialised(int code)
{
    return state()->tool_users > 0 ? code : MPI_T_ERR_NOT_INITIALIZED;
}

ABI_EXPORT int PMPI_T_init_thread(int required, int *provided)
{
    if (!provided)
        return MPI_T_ERR_INVALID;
    *provided = CLAMP(required, MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED);
    state()->tool_users++;
    return MPI_SUCCESS;
}
ABI_ALIAS(MPI_T_init_thread);

ABI_EXPORT int PMPI_T_finalize(void)
{
    MPI_TRY(once_initialised(MPI_SUCCESS));
    state()->tool_users--;
    return MPI_SUCCESS;
}
ABI_ALIAS(MPI_T_finalize);

#define COUNTS_NONE(name) \
    ABI_EXPORT int PMPI_T_##name(int *number) \
    { \
        MPI_TRY(once_initialised(number ? MPI_SUCCESS : MPI_T_ERR_INVALID)); \
        *number = 0; \
        return MPI_SUCCESS; \
    } \
    ABI_ALIAS(MPI_T_##name)

COUNTS_NONE(category_changed);
COUNTS_NONE(category_get_num);
COUNTS_NONE(cvar_get_num);
COUNTS_NONE(event_get_num);
COUNTS_NONE(pvar_get_num);
COUNTS_NONE(source_get_num);

/* A session holds nothing, so it is only a number. */
ABI_EXPORT int PMPI_T_pvar_session_create(MPI_T_pvar_session *session)
{
    MPI_TRY(once_initialised(session ? MPI_SUCCESS : MPI_T_ERR_INVALID));
    *session = GINT_TO_POINTER(++state()->tool_sessions);
    return MPI_SUCCESS;
}
ABI_ALIAS(MPI_T_pvar_session_create);

static int check_session(MPI_T_pvar_session session)
{
    bool made = session && (uintptr_t)session <= (uintptr_t)state()->tool_sessions;
    return once_initialised(made ? MPI_SUCCESS : MPI_T_ERR_INVALID_SESSION);
}

ABI_EXPORT int PMPI_T_pvar_session_free(MPI_T_pvar_session *session)
{
    MPI_TRY(check_session(session ? *session : NULL));
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}
ABI_ALIAS(MPI_T_pvar_session_free);

#define ACTS_ON_ALL(name) \
    ABI_EXPORT int PMPI_T_##name(MPI_T_pvar_session session, MPI_T_pvar_handle handle) \
    { \
        MPI_TRY(check_session(session)); \
        return handle == MPI_T_PVAR_ALL_HANDLES ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE; \
    } \
    ABI_ALIAS(MPI_T_##name)

ACTS_ON_ALL(pvar_reset);
ACTS_ON_ALL(pvar_start);
ACTS_ON_ALL(pvar_stop);

/* No index, name or handle is valid, so these never read their arguments. The assembler names
 * spare them the prototypes of mpi.h. */
#define FINDS_NO(what, name) \
    ABI_EXPORT int refuse_##name(void) __asm__("PMPI_T_" #name); \
    int refuse_##name(void) \
    { \
        return once_initialised(MPI_T_ERR_INVALID_##what); \
    } \
    ABI_EXPORT int alias_##name(void) __asm__("MPI_T_" #name) \
        __attribute__((weak, alias("PMPI_T_" #name)))

FINDS_NO(INDEX, category_get_categories);
FINDS_NO(INDEX, category_get_cvars);
FINDS_NO(INDEX, category_get_events);
FINDS_NO(INDEX, category_get_info);
FINDS_NO(INDEX, category_get_num_events);
FINDS_NO(INDEX, category_get_pvars);
FINDS_NO(INDEX, cvar_get_info);
FINDS_NO(INDEX, cvar_handle_alloc);
FINDS_NO(INDEX, event_get_info);
FINDS_NO(INDEX, event_handle_alloc);
FINDS_NO(INDEX, pvar_get_info);
FINDS_NO(INDEX, pvar_handle_alloc);
FINDS_NO(INDEX, source_get_info);
FINDS_NO(INDEX, source_get_timestamp);
FINDS_NO(NAME, category_get_index);
FINDS_NO(NAME, cvar_get_index);
FINDS_NO(NAME, event_get_index);
FINDS_NO(NAME, pvar_get_index);
FINDS_NO(HANDLE, cvar_handle_free);
FINDS_NO(HANDLE, cvar_read);
FINDS_NO(HANDLE, cvar_write);
FINDS_NO(HANDLE, enum_get_info);
FINDS_NO(HANDLE, enum_get_item);
FINDS_NO(HANDLE, event_callback_get_info);
FINDS_NO(HANDLE, event_callback_set_info);
FINDS_NO(HANDLE, event_copy);
FINDS_NO(HANDLE, event_get_source);
FINDS_NO(HANDLE, event_get_timestamp);
FINDS_NO(HANDLE, event_handle_free);
FINDS_NO(HANDLE, event_handle_get_info);
FINDS_NO(HANDLE, event_handle_set_info);
FINDS_NO(HANDLE, event_read);
FINDS_NO(HANDLE, event_register_callback);
FINDS_NO(HANDLE, event_set_dropped_handler);
FINDS_NO(HANDLE, pvar_handle_free);
FINDS_NO(HANDLE, pvar_read);
FINDS_NO(HANDLE, pvar_readreset);
FINDS_NO(HANDLE, pvar_write);

/* Buffers must be in the host's memory. */
ABI_EXPORT int PMPIX_GPU_query_support(int gpu_type, int *is_supported)
{
    if (!is_supported || gpu_type < MPIX_GPU_SUPPORT_CUDA || gpu_type > MPIX_GPU_SUPPORT_HIP)
        return MPI_ERR_ARG;
    *is_supported = 0;
    return MPI_SUCCESS;
}
ABI_ALIAS(MPIX_GPU_query_support);

#define NO_GPU(kind) \
    ABI_EXPORT int PMPIX_Query_##kind##_support(void) \
    { \
        return 0; \
    } \
    ABI_ALIAS(MPIX_Query_##kind##_support)

NO_GPU(cuda);
NO_GPU(hip);
NO_GPU(ze);
