/* The exported MPI_ and PMPI_ functions, one pair for each form of each row of the call table. */
#include "abi/frame.h"
#include "mpi/comm/comm.h"
#include "mpi/object/info.h"

/* mpi.h writes these parameters as arrays, and the table as the pointers that they are. */
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Warray-parameter"

#define CONVERT_AS_IS(value) value
#define CONVERT_NUMBERS(value) NUMBERS(value)
#define CONVERT_COMM(value) comm_of(value)
#define CONVERT_GROUP(value) group_of(value)
#define CONVERT_INFO(value) info_of(value)
#define CONVERT_WIN(value) handle_lookup(HANDLE_WIN, value)
#define CONVERT_FILE(value) handle_lookup(HANDLE_FILE, handle_of_file(value))
#define CONVERT_FUNCTION(value) ((struct user_function){(void (*)(void))(value), frame.call.large})

#define NARROW(kind, name) CALL_NARROW_TYPE(kind) name
#define LARGE(kind, name) CALL_LARGE_TYPE(kind) name
#define WORD(kind, name) (intptr_t)(name)
#define CONVERTED(kind, name) CALL_JOIN(CONVERT_, CALL_CONVERSION(kind))(name)

#define BODY(Name, name, is_large, words, arguments) \
    { \
        struct abi_frame frame; \
        frame.call = (struct call){CALL_##Name, is_large, SITE_UNKNOWN, words}; \
        int code = abi_enter(&frame, __builtin_return_address(0)); \
        return abi_leave(&frame, code == MPI_SUCCESS ? abi_##name arguments : code); \
    }

#define EXPORT(symbol, form, is_large, Name, name, ...) \
    ABI_EXPORT int P##symbol(CALL_EACH(form, __VA_ARGS__)) \
        BODY(Name, name, is_large, ((const intptr_t[]){CALL_EACH(WORD, __VA_ARGS__)}), \
             (CALL_EACH(CONVERTED, __VA_ARGS__))) ABI_ALIAS(symbol);

#define CALL_VOID(Name, name, class) \
    ABI_EXPORT int PMPI_##Name(void) BODY(Name, name, false, NULL, ()) ABI_ALIAS(MPI_##Name);
#define CALL(Name, name, class, ...) EXPORT(MPI_##Name, NARROW, false, Name, name, __VA_ARGS__)
#define CALL_C(Name, name, class, ...) \
    EXPORT(MPI_##Name, NARROW, false, Name, name, __VA_ARGS__) \
    EXPORT(MPI_##Name##_c, LARGE, true, Name, name, __VA_ARGS__)
#include "event/calls/all.def"
