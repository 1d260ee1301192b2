/* What to do when something has happened. */
#pragma once

#include <stddef.h>

typedef void callback_function(void *arg);

struct callback {
    callback_function *run; /* NULL: nobody is interested */
    void *arg;
};

#define CALLBACK(function, argument) ((struct callback){(function), (argument)})
#define NO_CALLBACK CALLBACK(NULL, NULL)

static inline void callback_run(struct callback callback)
{
    if (callback.run)
        callback.run(callback.arg);
}

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
