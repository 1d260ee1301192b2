#include "replay/play/invoke.h"

#include "calls/expand.h"

#include <string.h>

#define CAST(width, kind, name, how, ...) (CALL_TYPE_##how(call_##width##_##kind)) words.name

#define INVOKER(Name, function, width, ...) \
    static int invoke_##Name(const intptr_t *arguments) \
    { \
        struct { \
            intptr_t CALL_EACH(CALL_NAME, , __VA_ARGS__); \
        } words; \
        memcpy(&words, arguments, sizeof words); \
        return function(CALL_EACH(CAST, width, __VA_ARGS__)); \
    }

#define CALL_VOID(Name, ...) \
    static int invoke_##Name(const intptr_t *arguments) \
    { \
        (void)arguments; \
        return PMPI_##Name(); \
    }
#define CALL(Name, name, class, ...) INVOKER(Name, PMPI_##Name, narrow, __VA_ARGS__)
#define CALL_C(Name, name, class, ...) INVOKER(Name, PMPI_##Name##_c, large, __VA_ARGS__)
#include "calls/rows/all.def"

static int (*const invokers[CALL_ID_COUNT])(const intptr_t *arguments) = {
#define CALL_VOID(Name, ...) invoke_##Name,
#define CALL CALL_VOID
#define CALL_C CALL_VOID
#include "calls/rows/all.def" // NOLINT(readability-duplicate-include)
};

int invoke_call(enum call_id id, const intptr_t *arguments)
{
    return invokers[id](arguments);
}
