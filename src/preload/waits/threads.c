#include "preload/waits/threads.h"

#include "base/message.h"
#include "preload/loader/interpose.h"
#include "preload/loader/per_rank.h"
#include "preload/loader/private.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 20, PATIENCE_US = PATIENCE_SECONDS * G_USEC_PER_SEC, BRIEFLY_US = 50000 };

struct thread {
    pid_t id; /* 0 until it runs */
    bool for_openmp;
    void *(*body)(void *arg);
    void *arg;
    struct threads *owner;
};

/* Linux has 1,024 keys, and libgfortran alone takes three for each rank. So ranks share real keys,
 * and the main thread's values are swapped. */
struct shared_key {
    pthread_key_t key;
    void (*destructor)(void *value);
};

struct own_key {
    pthread_key_t key;
    void *value;
};

struct threads {
    GList *live;
    bool never_rest;
    struct own_key *keys;
    size_t key_count;
};

static struct per_rank all = PER_RANK(struct threads);
static PER_PROCESS GArray *shared_keys;
static PER_PROCESS GMutex lock;

static void end_thread(void *arg)
{
    struct thread *thread = arg;
    g_mutex_lock(&lock);
    thread->owner->live = g_list_remove(thread->owner->live, thread);
    g_mutex_unlock(&lock);
    g_free(thread);
}

static void *run_thread(void *arg)
{
    static PER_PROCESS GPrivate until_end = G_PRIVATE_INIT(end_thread);
    struct thread *thread = arg;
    g_private_set(&until_end, thread);
    g_atomic_int_set(&thread->id, gettid());
    return thread->body(thread->arg);
}

INTERPOSE int pthread_create(pthread_t *restrict handle, const pthread_attr_t *restrict attributes,
                             void *(*body)(void *), void *restrict arg)
{
    if (!called_by_rank())
        return REAL(pthread_create)(handle, attributes, body, arg);
    ranks_expect_threads();
    rank_release_core();
    const struct object *home = object_holding((const void *)body);
    struct thread *thread = g_new(struct thread, 1);
    *thread = (struct thread){0, home && library_is(home->soname, LIBRARY_OPENMP_TEAMS), body, arg,
                              per_rank_get(&all)};
    g_mutex_lock(&lock);
    thread->owner->live = g_list_prepend(thread->owner->live, thread);
    g_mutex_unlock(&lock);
    int failure = REAL(pthread_create)(handle, attributes, run_thread, thread);
    if (failure)
        end_thread(thread);
    return failure;
}

bool threads_exist(void)
{
    const struct threads *own = per_rank_find(&all);
    return own && own->live;
}

static bool is_running(const struct thread *thread)
{
    pid_t id = g_atomic_int_get(&thread->id);
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/stat", id);
    g_autofree char *status = NULL;
    return id == 0 ||
           (g_file_get_contents(path, &status, NULL, NULL) && !g_strrstr(status, ") S "));
}

static bool is_in_openmp_region(void)
{
    static PER_PROCESS int (*in_parallel)(void);
    if (!in_parallel)
        in_parallel = dlsym(RTLD_DEFAULT, "omp_in_parallel");
    return in_parallel && in_parallel();
}

/* Between regions, OpenMP's threads touch nothing of the program's. */
static bool any_matters(const struct threads *own, bool only_if_running)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    for (const GList *link = own->live; link; link = link->next) {
        const struct thread *thread = link->data;
        if ((!thread->for_openmp || is_in_openmp_region()) &&
            (!only_if_running || is_running(thread)))
            return true;
    }
    return false;
}

bool threads_are_running(void)
{
    return threads_exist() && any_matters(per_rank_find(&all), true);
}

/* One look is not enough: a thread may be woken by another just after it is seen asleep. */
static bool become_quiet(const struct threads *own, gint64 microseconds)
{
    gint64 deadline = g_get_monotonic_time() + microseconds;
    for (int quiet_looks = 0; quiet_looks < 2;) {
        if (g_get_monotonic_time() > deadline)
            return false;
        rank_pause_for_threads();
        quiet_looks = any_matters(own, true) ? 0 : quiet_looks + 1;
    }
    return true;
}

void threads_let_finish(void)
{
    if (threads_exist())
        become_quiet(per_rank_find(&all), PATIENCE_US);
}

/* Those of a process may run on, but cannot enter the simulator while the main one is in it. */
static void wait_for_threads(struct threads *own)
{
    if (!own->live || own->never_rest || ranks_count() == 1 || !any_matters(own, false))
        return;
    if (ranks_are_processes)
        own->never_rest = !become_quiet(own, BRIEFLY_US);
    else if (!become_quiet(own, PATIENCE_US))
        message_fatal("%s, %s: the rank waits in MPI while another of its threads has kept "
                      "running for %d s\n  other ranks cannot run until it sleeps or ends; "
                      "try one thread for each rank",
                      rank_describe(rank_current), site_describe(engine.site), PATIENCE_SECONDS);
}

void threads_suspend(void)
{
    struct threads *own = per_rank_find(&all);
    if (!own)
        return;
    if (!rank_current->ended)
        wait_for_threads(own);
    for (struct own_key *key = own->keys; key < own->keys + own->key_count; key++) {
        key->value = pthread_getspecific(key->key);
        pthread_setspecific(key->key, NULL);
    }
}

void threads_resume(void)
{
    const struct threads *own = per_rank_find(&all);
    for (size_t i = 0; own && i < own->key_count; i++)
        pthread_setspecific(own->keys[i].key, own->keys[i].value);
}

static struct own_key *find_key(const struct threads *own, pthread_key_t key)
{
    for (size_t i = 0; own && i < own->key_count; i++)
        if (own->keys[i].key == key)
            return &own->keys[i];
    return NULL;
}

static int pick_key(const struct threads *own, pthread_key_t *key, void (*destructor)(void *))
{
    if (!shared_keys)
        shared_keys = g_array_new(FALSE, FALSE, sizeof(struct shared_key));
    for (guint i = 0; i < shared_keys->len; i++) {
        struct shared_key shared = g_array_index(shared_keys, struct shared_key, i);
        *key = shared.key;
        if (shared.destructor == destructor && !find_key(own, *key))
            return 0;
    }
    int failure = REAL(pthread_key_create)(key, destructor);
    if (!failure)
        g_array_append_vals(shared_keys, &(struct shared_key){*key, destructor}, 1);
    return failure;
}

INTERPOSE int pthread_key_create(pthread_key_t *key, void (*destructor)(void *))
{
    /* A caller that ends with this call has left no return address of its own. */
    bool is_own = called_by_program() && ranks_settings()->rank_privatize && !ranks_are_processes &&
                  (private_holds(key) || private_holds(__builtin_return_address(0)));
    if (!is_own)
        return REAL(pthread_key_create)(key, destructor);
    struct threads *own = per_rank_get(&all);
    int failure = pick_key(own, key, destructor);
    if (failure)
        return failure;
    own->keys = g_renew(struct own_key, own->keys, own->key_count + 1);
    own->keys[own->key_count++] = (struct own_key){*key, NULL};
    return 0;
}

INTERPOSE int pthread_key_delete(pthread_key_t key)
{
    struct threads *own = called_by_rank() ? per_rank_find(&all) : NULL;
    struct own_key *found = find_key(own, key);
    if (!found)
        return REAL(pthread_key_delete)(key);
    *found = own->keys[--own->key_count];
    return pthread_setspecific(key, NULL);
}
