#include "mpi/rma/rma.h"

#include "mpi/coll/coll.h"
#include "mpi/rma/cache.h"
#include "mpi/rma/check_hooks.h"
#include "mpi/rma/hardware.h"
#include "mpi/rma/misuse.h"
#include "mpi/rma/route.h"

bool rma_init(GError **error)
{
    if (mpi.check)
        check_hooks_init();
    rma_routes_init();
    return hardware_init(error) && cache_init(error);
}

static int by_age(const void *a, const void *b)
{
    return (*(struct rma_window *const *)a)->shared->id -
           (*(struct rma_window *const *)b)->shared->id;
}

/* Other ranks may still be using a window that was never freed, so its memory must outlast them. */
void rma_finalize(void)
{
    if (mpi.check)
        misuse_report_leaks();
    const struct process *process = process_current();
    g_autoptr(GPtrArray) windows = g_ptr_array_new();
    for (int i = 0; i < process->handle_count; i++)
        if (process->handles[i].object && handle_kind_of(process->handles[i].handle) == HANDLE_WIN)
            g_ptr_array_add(windows, process->handles[i].object);
    g_ptr_array_sort(windows, by_age);
    for (unsigned i = 0; i < windows->len; i++) {
        struct rma_window *window = windows->pdata[i];
        cache_release(window, ALL_TARGETS);
        operations_drain(window, 0);
        coll_wait(window->comm, (struct coll_cost){.pattern = COLL_BARRIER});
    }
}
