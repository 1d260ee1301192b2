#include "mpi/object/errhandler.h"

#include "base/message.h"
#include "mpi/core/callout.h"
#include "mpi/core/describe.h"
#include "mpi/object/error_code.h"
#include "mpi/object/record.h"

struct errhandler {
    enum handle_kind kind;
    int references;
    void (*function)(void);
    errhandler_proxy *proxy;
};

static struct errhandler *user_handler(MPI_Errhandler handler)
{
    return handle_lookup(HANDLE_ERRHANDLER, handler);
}

MPI_Errhandler errhandler_create(enum handle_kind kind, void (*function)(void))
{
    struct errhandler *user = g_new(struct errhandler, 1);
    *user = (struct errhandler){kind, 1, function, NULL};
    return handle_create(HANDLE_ERRHANDLER, user);
}

void errhandler_set_proxy(MPI_Errhandler handler, errhandler_proxy *proxy)
{
    if (user_handler(handler))
        user_handler(handler)->proxy = proxy;
}

int errhandler_check(MPI_Errhandler handler)
{
    if ((handler >= MPI_ERRORS_ARE_FATAL && handler <= MPI_ERRORS_ABORT) || user_handler(handler))
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_ARG, "was given 0x%x, which is no error handler or has been freed",
                     (unsigned)handler);
}

static MPI_Errhandler hold(MPI_Errhandler handler)
{
    if (user_handler(handler))
        user_handler(handler)->references++;
    return handler;
}

void errhandler_release(MPI_Errhandler handler)
{
    struct errhandler *user = user_handler(handler);
    if (user && --user->references == 0) {
        handle_free(handler);
        g_free(user);
    }
}

static void attach(int handle, MPI_Errhandler handler)
{
    struct object_record *record = object_record(handle);
    hold(handler);
    errhandler_release(record->errhandler);
    record->errhandler = handler;
}

int errhandler_attach(int handle, MPI_Errhandler handler)
{
    MPI_TRY(errhandler_check(handler));
    const struct errhandler *user = user_handler(handler);
    if (user && user->kind != handle_kind_of(handle))
        return mpi_error(MPI_ERR_ARG, "was given an error handler made for another kind of object");
    attach(handle, handler);
    return MPI_SUCCESS;
}

/* 0 if none was ever set. */
static MPI_Errhandler attached_to(int handle)
{
    const struct object_record *record = object_find_record(handle);
    return record ? record->errhandler : 0;
}

static MPI_Errhandler handler_of(int handle)
{
    MPI_Errhandler handler = attached_to(handle);
    if (handler)
        return handler;
    return handle_kind_of(handle) == HANDLE_FILE ? MPI_ERRORS_RETURN : MPI_ERRORS_ARE_FATAL;
}

MPI_Errhandler errhandler_get(int handle)
{
    return hold(handler_of(handle));
}

void object_inherit_errhandler(int handle, int parent)
{
    if (attached_to(parent))
        attach(handle, attached_to(parent));
}

static int run_user_handler(const struct errhandler *user, int handle, int code)
{
    enum { PROXY_COMM, PROXY_FILE, PROXY_WIN };
    MPI_File file = handle == HANDLE_FILE_NULL ? MPI_FILE_NULL : handle_to_file(handle);
    if (user->proxy && user->kind == HANDLE_FILE)
        CALL_OUT(user->proxy(PROXY_FILE, &file, &code, user->function));
    else if (user->proxy)
        CALL_OUT(user->proxy(user->kind == HANDLE_WIN ? PROXY_WIN : PROXY_COMM, &handle, &code,
                             user->function));
    else if (user->kind == HANDLE_FILE)
        CALL_OUT(((MPI_File_errhandler_function *)user->function)(&file, &code, NULL));
    else
        CALL_OUT(((MPI_Comm_errhandler_function *)user->function)(&handle, &code, NULL));
    return code;
}

static _Noreturn void end_run(int code, const struct call *call)
{
    const char *message = mpi_error_message(code);
    g_autofree char *class_name = error_code_class_name(code);
    message_fatal("%s: %s%s %s%s (%s)", describe_caller(process_current(), call->site),
                  call_rows[call->id].name, call->large ? "_c" : "",
                  message ? "" : "failed: ", message ? message : error_code_text(code), class_name);
}

static int run_handler(int handle, int code, const struct call *call)
{
    MPI_Errhandler handler = handler_of(handle);
    if (handler == MPI_ERRORS_ARE_FATAL || handler == MPI_ERRORS_ABORT)
        end_run(code, call);
    const struct errhandler *user = user_handler(handler);
    return user && mpi.payload ? run_user_handler(user, handle, code) : code;
}

int object_raise_error(int handle, int code, const struct call *call)
{
    /* As in MPICH, a communicator or window that was never given a handler uses the world's. */
    if (!attached_to(handle) && handle_kind_of(handle) != HANDLE_FILE)
        handle = MPI_COMM_WORLD;
    return run_handler(handle, code, call);
}

int errhandler_call(int handle, int code)
{
    /* The C++ binding throws what this returns. */
    if (handler_of(handle) == MPIR_ERRORS_THROW_EXCEPTIONS)
        return code;
    run_handler(handle, code, process_current()->call);
    return MPI_SUCCESS;
}
