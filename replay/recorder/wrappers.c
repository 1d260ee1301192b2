/* The MPI_ functions, each of which calls its PMPI_ twin in the real library. The mpi_f08 binding
 * calls only PMPI_ names, so those are taken too. */
#include "calls/expand.h"
#include "replay/recorder/callers.h"
#include "replay/recorder/recorder.h"

#include <dlfcn.h>

#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Warray-parameter"

#define EXPORTED __attribute__((visibility("default")))
#define RECORD(function, id, large, words, arguments) \
    struct recording recording = {.call = {id, large, SITE_UNKNOWN, words}}; \
    recorder_begin(&recording, __builtin_return_address(0)); \
    return recorder_end(&recording, real_##function() arguments)

#define WRAPPER(function, id, large, parameters, words, arguments) \
    typedef int type_##function parameters; \
    static type_##function *real_##function(void) \
    { \
        static _Atomic uintptr_t real; \
        if (!real) \
            real = (uintptr_t)dlsym(RTLD_NEXT, "P" #function); \
        return (type_##function *)real; \
    } \
    EXPORTED int function parameters \
    { \
        RECORD(function, id, large, words, arguments); \
    } \
    EXPORTED int P##function parameters \
    { \
        if (!callers_is_binding(__builtin_return_address(0))) \
            return real_##function() arguments; \
        RECORD(function, id, large, words, arguments); \
    }

#define WRAP(function, id, large, width, ...) \
    WRAPPER(function, id, large, (CALL_EACH(CALL_DECLARED, width, __VA_ARGS__)), \
            ((const intptr_t[]){CALL_EACH(CALL_WORD, , __VA_ARGS__)}), \
            (CALL_EACH(CALL_NAME, , __VA_ARGS__)))

#define CALL_VOID(Name, ...) WRAPPER(MPI_##Name, CALL_##Name, false, (void), NULL, ())
#define CALL(Name, name, class, ...) WRAP(MPI_##Name, CALL_##Name, false, narrow, __VA_ARGS__)
#define CALL_C(Name, name, class, ...) \
    CALL(Name, name, class, __VA_ARGS__) \
    WRAP(MPI_##Name##_c, CALL_##Name, true, large, __VA_ARGS__)
#include "calls/rows/all.def"
