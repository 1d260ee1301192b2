/* Persistent collectives. Each is its nonblocking twin, checked and prepared but not run. */
#include "abi/abi.h"
#include "mpi/coll/persistent.h"
#include "mpi/newcomm/create.h"

#define PASSED(kind, name) name

/* The standard defines no hints for them. */
#define PERSISTENT(FORM, Name, lower, ...) \
    int abi_##lower##_init(CALL_EACH(ABI_TAKEN, __VA_ARGS__), struct info *info, \
                           MPI_Request *request) \
    { \
        (void)info; \
        struct persistent_plan plan = {.name = call_rows[CALL_##Name##_init].name}; \
        MPI_TRY(abi_i##lower(CALL_EACH(PASSED, __VA_ARGS__), persistent_catch(&plan))); \
        *request = persistent_publish(&plan, comm_dup_private(plan.model->comm)); \
        return MPI_SUCCESS; \
    }
#include "event/calls/persistent.def"
