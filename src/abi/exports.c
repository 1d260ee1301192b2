/* The exported MPI_ and PMPI_ functions, one pair for each form of each row of the call table. */
#include "abi/frame.h"
#include "mpi/comm/comm.h"
#include "mpi/object/info.h"

/* mpi.h writes these parameters as arrays, and the table as the pointers that they are. */
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Warray-parameter"

/* An argument, as the type that its abi_ function takes. */
/* clang-format off */
#define HANDLE(name) (int)(intptr_t)(name)
#define CONVERTED(unused, kind, name, how, ...) \
    _Generic((abi_##how##_##kind *)NULL, \
        struct comm **: comm_of(HANDLE(name)), \
        struct group **: group_of(HANDLE(name)), \
        struct info **: info_of(HANDLE(name)), \
        struct rma_window **: handle_lookup(HANDLE_WIN, HANDLE(name)), \
        struct file **: handle_lookup(HANDLE_FILE, handle_of_file((MPI_File)(intptr_t)(name))), \
        struct numbers *: (struct numbers){(const void *)(intptr_t)(name), \
            call_kinds[CALL_KIND_##kind].sizes[is_large] == sizeof(int64_t)}, \
        struct user_function *: (struct user_function){(void (*)(void))(intptr_t)(name), \
            is_large}, \
        default: name)
#define ARGUMENTS(...) CALL_EACH(CONVERTED, , __VA_ARGS__)

#define BODY(Name, large, words, work) \
    { \
        const bool is_large = large; \
        struct abi_frame frame; \
        frame.call = (struct call){CALL_##Name, is_large, SITE_UNKNOWN, words}; \
        int code = abi_enter(&frame, __builtin_return_address(0)); \
        return abi_leave(&frame, code == MPI_SUCCESS ? (work) : code); \
    }

#define EXPORT(symbol, width, large, Name, work, ...) \
    ABI_EXPORT int P##symbol(CALL_EACH(CALL_DECLARED, width, __VA_ARGS__)) \
        BODY(Name, large, ((const intptr_t[]){CALL_EACH(CALL_WORD, , __VA_ARGS__)}), work) \
            ABI_ALIAS(symbol);
#define EXPORT_CALL(Name, ...) EXPORT(MPI_##Name, narrow, false, Name, __VA_ARGS__)
#define EXPORT_CALL_C(Name, ...) \
    EXPORT_CALL(Name, __VA_ARGS__) EXPORT(MPI_##Name##_c, large, true, Name, __VA_ARGS__)

#define CALL_VOID(Name, name, class) \
    ABI_EXPORT int PMPI_##Name(void) BODY(Name, false, NULL, abi_##name()) ABI_ALIAS(MPI_##Name);
#define CALL(Name, name, class, ...) \
    EXPORT_CALL(Name, abi_##name(ARGUMENTS(__VA_ARGS__)), __VA_ARGS__)
#define CALL_C(Name, name, class, ...) \
    EXPORT_CALL_C(Name, abi_##name(ARGUMENTS(__VA_ARGS__)), __VA_ARGS__)
#define CALL_NO_REQUEST(FORM, Name, name, class, ...) \
    EXPORT_##FORM(Name, abi_##name(ARGUMENTS(__VA_ARGS__), NULL), __VA_ARGS__)
#define CALL_COLL(FORM, Name, Iname, name, ...) \
    EXPORT_##FORM(Name, abi_##name(ARGUMENTS(__VA_ARGS__), NULL), __VA_ARGS__) \
    EXPORT_##FORM(Iname, abi_##name(ARGUMENTS(__VA_ARGS__), request), __VA_ARGS__, \
                  (REQUEST, request, OUT)) \
    EXPORT_##FORM(Name##_init, \
                  abi_publish_persistent( \
                      abi_##name(ARGUMENTS(__VA_ARGS__), abi_catch_persistent(frame.call.id)), \
                      request), \
                  __VA_ARGS__, (INFO, info), (REQUEST, request, OUT))
/* clang-format on */
#include "calls/rows/all.def"
