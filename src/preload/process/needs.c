#include "preload/process/needs.h"

#include "preload/loader/interpose.h"
#include "preload/loader/private.h"

#include <string.h>

/* A name that ends in * stands for all that begin so. */
static const struct shared_state {
    const char *what, *functions;
} shared_states[] = {
    {"signal handlers", "signal sigaction __sysv_signal sysv_signal bsd_signal sigset sigignore "
                        "signalfd _gfortran_signal* _gfortran_alarm*"},
    {"threads", "pthread_create thrd_create _ZNSt6thread15_M_start_thread*"},
    {"libraries opened while it runs", "dlopen dlmopen"},
    {"the locale", "setlocale uselocale _ZNSt6locale6globalERKS_"},
    {"the time zone", "tzset"},
    {"umask", "umask _gfortran_umask*"},
    {"resource limits and use", "setrlimit* prlimit* getrusage mallinfo* malloc_stats malloc_info "
                                "mallopt brk sbrk nice setpriority mlockall"},
    {"the table of descriptors", "dup2 dup3 close_range closefrom fcloseall"},
    {"the process's identity", "setsid setpgid setuid seteuid setgid setegid chroot prctl daemon"},
    {"locks shared between processes", "pthread_mutexattr_setpshared pthread_rwlockattr_setpshared "
                                       "sem_open semget"},
    {"results that libc keeps",
     "localtime gmtime ctime asctime getpwuid getpwnam getgrgid getgrnam "
     "gethostbyname inet_ntoa tmpnam ecvt fcvt hcreate"},
};

static const char one_process[] = "farside_shared_result makecontext make_fcontext ABT_init";

static const char keeping_descriptors[] =
    "unlink unlinkat remove tmpfile* flock lockf* fcntl* pipe pipe2 socket* eventfd opendir "
    "epoll_create* memfd_create shm_open";

static const char reading_environment[] =
    "getenv secure_getenv environ __environ system popen fork vfork posix_spawn* exec* dlopen "
    "_gfortran_getenv _gfortran_get_environment_variable* _gfortran_system* "
    "_gfortran_execute_command_line*";

static bool is_among(const char *name, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        bool is_start = list[length - 1] == '*';
        if (*list == *name && strncmp(list, name, length - is_start) == 0 &&
            (is_start || !name[length]))
            return true;
    }
    return false;
}

struct survey {
    struct needs needs;
    const char *users[G_N_ELEMENTS(shared_states)]; /* the first function found of each */
};

static void note_import(const char *name, void *context)
{
    struct survey *survey = context;
    for (size_t i = 0; i < G_N_ELEMENTS(shared_states); i++)
        if (!survey->users[i] && is_among(name, shared_states[i].functions))
            survey->users[i] = name;
    if (is_among(name, one_process))
        survey->needs.one_process = name;
    survey->needs.keeps_descriptors |= is_among(name, keeping_descriptors);
    survey->needs.reads_environment |= is_among(name, reading_environment);
}

static void add_with_needed(const struct object *object, GHashTable *set)
{
    if (!object || !g_hash_table_add(set, (void *)object))
        return;
    const char *name;
    for (size_t k = 0; (name = object_needed(object, k)); k++)
        add_with_needed(object_named(name), set);
}

/* These are known to work among fibers, whatever they and the libraries that they need import. */
static GHashTable *find_trusted(void)
{
    GHashTable *trusted = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < objects_count(); i++)
        if (library_is(object_at(i)->soname,
                       LIBRARY_BINDING | LIBRARY_OVER_MPI | LIBRARY_FORTRAN_UNITS))
            add_with_needed(object_at(i), trusted);
    return trusted;
}

static char *describe(const struct survey *survey)
{
    GString *text = g_string_new(private_allocator() ? ", an allocator of its own" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(shared_states); i++)
        if (survey->users[i])
            g_string_append_printf(text, ", %s (%s)", shared_states[i].what, survey->users[i]);
    return g_string_free(g_string_erase(text, 0, text->len ? 2 : 0), text->len == 0);
}

const struct needs *needs_of_program(void)
{
    static PER_PROCESS struct survey survey;
    static PER_PROCESS bool is_known;
    if (is_known)
        return &survey.needs;
    is_known = true;
    g_autoptr(GHashTable) trusted = find_trusted();
    for (size_t i = 0; i < objects_count(); i++)
        if (object_at(i)->is_private && !g_hash_table_contains(trusted, object_at(i)))
            object_each_import(object_at(i), note_import, &survey);
    survey.needs.own_state = describe(&survey);
    survey.needs.globals = private_size();
    return &survey.needs;
}
