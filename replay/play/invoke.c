#include "replay/play/invoke.h"

#include <mpi.h>
#include <string.h>

#define MEMBER(kind, name) name
#define NARROW(kind, name) (CALL_NARROW_TYPE(kind)) words.name
#define LARGE(kind, name) (CALL_LARGE_TYPE(kind)) words.name

#define INVOKER(Name, function, form, ...) \
    static int invoke_##Name(const intptr_t *arguments) \
    { \
        struct { \
            intptr_t CALL_EACH(MEMBER, __VA_ARGS__); \
        } words; \
        memcpy(&words, arguments, sizeof words); \
        return function(CALL_EACH(form, __VA_ARGS__)); \
    }

#define CALL_VOID(Name, ...) \
    static int invoke_##Name(const intptr_t *arguments) \
    { \
        (void)arguments; \
        return PMPI_##Name(); \
    }
#define CALL(Name, name, class, ...) INVOKER(Name, PMPI_##Name, NARROW, __VA_ARGS__)
#define CALL_C(Name, name, class, ...) INVOKER(Name, PMPI_##Name##_c, LARGE, __VA_ARGS__)
#include "event/calls/all.def"

static int (*const invokers[CALL_ID_COUNT])(const intptr_t *arguments) = {
#define CALL_VOID(Name, ...) invoke_##Name,
#define CALL CALL_VOID
#define CALL_C CALL_VOID
#include "event/calls/all.def" // NOLINT(readability-duplicate-include)
};

int invoke_call(enum call_id id, const intptr_t *arguments)
{
    return invokers[id](arguments);
}
