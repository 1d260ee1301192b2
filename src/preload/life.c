#include "preload/life.h"

#include "preload/interpose.h"
#include "preload/private.h"

#include <alloca.h>
#include <string.h>
#include <unistd.h>

static struct life_program program;
static GPtrArray *start_order;

static void construct(const struct object *object, char **argv)
{
    for (size_t i = 0; i < object->constructor_count; i++)
        object->constructors[i](program.argc, argv, environ);
}

static void destruct(const struct object *object)
{
    for (size_t i = object->destructor_count; i-- > 0;)
        object->destructors[i]();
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
    for (guint i = 0; i < start_order->len; i++)
        construct(start_order->pdata[i], argv);
    int status = program.main(program.argc, argv, environ);
    for (guint i = start_order->len; i-- > 0;)
        destruct(start_order->pdata[i]);
    return status;
}

struct rank_program life_prepare(struct life_program given)
{
    program = given;
    start_order = g_ptr_array_new();
    for (size_t i = objects_count(); i-- > 0;)
        private_list_in_order(object_at(i), start_order);
    return (struct rank_program){run_rank, NULL};
}
