#include "preload/life.h"

#include "preload/libc/variables.h"
#include "preload/loader/interpose.h"
#include "preload/loader/per_rank.h"
#include "preload/loader/private.h"
#include "preload/posix/posix.h"
#include "preload/posix/standard.h"
#include "preload/process/debugger.h"
#include "preload/waits/visit.h"

#include <alloca.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* When an exit handler runs. */
enum stage { THREAD_END, EXIT, QUICK_EXIT, STAGE_COUNT };

struct handler {
    struct handler *next;
    void (*plain)(void *arg);
    void (*with_status)(int status, void *arg);
    void *arg;
};

struct life {
    struct handler *handlers[STAGE_COUNT];
    GPtrArray *opened; /* objects, in the order of their construction */
};

static struct per_rank lives = PER_RANK(struct life);
static PER_PROCESS struct life_program program;
static PER_PROCESS GPtrArray *start_order;

/* Without private globals, objects are constructed once, and no rank may destroy them. */
static bool globals_are_shared(void)
{
    return !ranks_settings()->rank_privatize;
}

static void construct(struct object *object, char **argv)
{
    if (globals_are_shared() && object->is_constructed)
        return;
    object->is_constructed = true;
    for (size_t i = 0; i < object->constructor_count; i++)
        object->constructors[i](program.argc, argv, environ);
}

static void destruct(const GPtrArray *objects)
{
    for (guint i = objects ? objects->len : 0; i-- > 0;) {
        const struct object *object = objects->pdata[i];
        for (size_t k = object->destructor_count; k-- > 0;)
            object->destructors[k]();
    }
}

void life_construct(struct object *object)
{
    struct life *life = per_rank_get(&lives);
    if (!life->opened)
        life->opened = g_ptr_array_new();
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    private_list_in_order(object, order);
    for (guint i = 0; i < order->len; i++) {
        struct object *next = order->pdata[i];
        if (g_ptr_array_find(start_order, next, NULL) || g_ptr_array_find(life->opened, next, NULL))
            continue;
        g_ptr_array_add(life->opened, next);
        construct(next, program.argv);
    }
}

static int add_handler(enum stage stage, struct handler handler)
{
    struct life *life = per_rank_get(&lives);
    handler.next = life->handlers[stage];
    life->handlers[stage] = g_memdup2(&handler, sizeof handler);
    return 0;
}

static void run_handlers(enum stage stage, int status)
{
    struct life *life = per_rank_find(&lives);
    while (life && life->handlers[stage]) {
        struct handler handler = *life->handlers[stage];
        g_free(life->handlers[stage]);
        life->handlers[stage] = handler.next;
        if (handler.plain)
            handler.plain(handler.arg);
        else
            handler.with_status(status, handler.arg);
    }
}

static _Noreturn void end_at_once(int status)
{
    posix_rank_exit();
    rank_enter_simulator();
    standard_end();
    posix_leave_children();
    rank_exit(status & 0xff);
}

static _Noreturn void end_in_order(int status)
{
    run_handlers(THREAD_END, status);
    run_handlers(EXIT, status);
    if (!globals_are_shared() || rank_current->place.rank == ranks_count() - 1) {
        const struct life *life = per_rank_find(&lives);
        destruct(life ? life->opened : NULL);
        destruct(start_order);
    }
    end_at_once(status);
}

static int run_rank(void *unused)
{
    (void)unused;
    char **argv = alloca(((size_t)program.argc + 1) * sizeof *argv);
    for (int i = 0; i < program.argc; i++) {
        size_t size = strlen(program.argv[i]) + 1;
        argv[i] = memcpy(alloca(size), program.argv[i], size);
    }
    argv[program.argc] = NULL;
    variables_set();
    debugger_await();
    for (guint i = 0; i < start_order->len; i++)
        construct(start_order->pdata[i], argv);
    end_in_order(program.main(program.argc, argv, environ));
}

struct rank_program life_prepare(struct life_program given)
{
    program = given;
    start_order = g_ptr_array_new();
    for (size_t i = objects_count(); i-- > 0;)
        private_list_in_order(object_at(i), start_order);
    return (struct rank_program){run_rank, NULL};
}

static void catch_exit(int status, void *unused)
{
    if (!called_by_program())
        return;
    REAL(on_exit)(catch_exit, unused);
    end_in_order(status);
}

void life_catch_exits(void)
{
    REAL(on_exit)(catch_exit, NULL);
}

/* A child of vfork looks like the rank, but must really exit. */
static bool rank_is_exiting(void)
{
    return called_by_program() && !visit_is_from_child();
}

INTERPOSE void exit(int status)
{
    if (rank_is_exiting())
        end_in_order(status);
    REAL(exit)(status);
    __builtin_unreachable();
}

INTERPOSE void _exit(int status)
{
    if (rank_is_exiting())
        end_at_once(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

INTERPOSE void _Exit(int status)
{
    _exit(status);
}

INTERPOSE void quick_exit(int status)
{
    if (!rank_is_exiting())
        REAL(quick_exit)(status);
    run_handlers(QUICK_EXIT, status);
    end_at_once(status);
}

INTERPOSE int on_exit(void (*function)(int status, void *arg), void *arg)
{
    if (!called_by_rank())
        return REAL(on_exit)(function, arg);
    return add_handler(EXIT, (struct handler){.with_status = function, .arg = arg});
}

/* `module` is an address in the registering object, or NULL in a program that is not PIE. */
static bool belongs_to_rank(const void *module)
{
    return called_by_rank() && (!module || private_holds(module));
}

/* What atexit and C++ destructors are compiled to */
INTERPOSE int __cxa_atexit(void (*function)(void *arg), void *arg, void *module)
{
    if (!belongs_to_rank(module))
        return REAL(__cxa_atexit)(function, arg, module);
    if (globals_are_shared() && private_holds(arg))
        return 0;
    return add_handler(EXIT, (struct handler){.plain = function, .arg = arg});
}

INTERPOSE int __cxa_at_quick_exit(void (*function)(void *arg), void *module)
{
    if (!belongs_to_rank(module))
        return REAL(__cxa_at_quick_exit)(function, module);
    return add_handler(QUICK_EXIT, (struct handler){.plain = function});
}

INTERPOSE int __cxa_thread_atexit_impl(void (*function)(void *arg), void *arg, void *module)
{
    if (!called_by_program() || !belongs_to_rank(module) || globals_are_shared())
        return REAL(__cxa_thread_atexit_impl)(function, arg, module);
    return add_handler(THREAD_END, (struct handler){.plain = function, .arg = arg});
}

INTERPOSE void __cxa_finalize(void *module)
{
    if (called_by_program())
        run_handlers(EXIT, 0);
    else
        REAL(__cxa_finalize)(module);
}
