#include "preload/libc/surroundings.h"

#include "overlay/host_file.h"
#include "preload/loader/interpose.h"
#include "preload/loader/per_rank.h"

#include <fcntl.h>
#include <unistd.h>

struct surroundings {
    bool has_environment;
    char **environment;
    char **own_array; /* the last one made here; the program may have set another */
    char *folder;
    struct host_file *open_folder; /* it stays the same when it is renamed */
};

static struct per_rank all = PER_RANK(struct surroundings);
static PER_PROCESS char **first_environment;
static int first_folder;

void surroundings_init(void)
{
    first_environment = environ;
    first_folder = open(".", O_PATH | O_CLOEXEC);
}

void surroundings_resume(void)
{
    const struct surroundings *own = per_rank_find(&all);
    if (own && own->has_environment)
        environ = own->environment;
    if (own && own->open_folder)
        REAL(fchdir)(host_file_descriptor(own->open_folder));
}

void surroundings_suspend(void)
{
    struct surroundings *own =
        environ == first_environment ? per_rank_find(&all) : per_rank_get(&all);
    if (!own)
        return;
    own->has_environment = true;
    own->environment = environ;
    environ = first_environment;
    if (own->open_folder)
        REAL(fchdir)(first_folder);
}

const char *surroundings_folder(void)
{
    const struct surroundings *own = rank_of_thread() ? per_rank_find(&all) : NULL;
    return own ? own->folder : NULL;
}

static int note_folder(int result)
{
    if (result != 0 || !called_by_rank())
        return result;
    struct surroundings *own = per_rank_get(&all);
    IN_SIMULATOR;
    free(own->folder);
    own->folder = getcwd(NULL, 0);
    if (ranks_are_processes)
        return 0;
    if (own->open_folder)
        host_file_close(own->open_folder);
    own->open_folder = host_file_open(own->folder ? own->folder : ".", O_PATH, 0);
    return 0;
}

INTERPOSE int chdir(const char *path)
{
    return note_folder(REAL(chdir)(path));
}

INTERPOSE int fchdir(int fd)
{
    return note_folder(REAL(fchdir)(fd));
}

/* libc edits the array of variables in place, or moves it into one array of its own. So before and
 * after each edit, the rank gets a copy. libc never frees the strings. */
static void own_environment(void)
{
    if (!called_by_rank() || !environ || ranks_are_processes) {
        return;
    }
    struct surroundings *own = per_rank_get(&all);
    if (environ == own->own_array)
        return;
    char **copy = g_memdup2(environ, (g_strv_length(environ) + 1) * sizeof *environ);
    g_free(own->own_array);
    environ = own->own_array = copy;
}

#define EDIT_ENVIRONMENT(call) \
    own_environment(); \
    int result = call; \
    own_environment(); \
    if (!called_by_rank() && !rank_current) \
        first_environment = environ; \
    return result

INTERPOSE int setenv(const char *name, const char *value, int replace)
{
    EDIT_ENVIRONMENT(REAL(setenv)(name, value, replace));
}

INTERPOSE int putenv(char *assignment)
{
    EDIT_ENVIRONMENT(REAL(putenv)(assignment));
}

INTERPOSE int unsetenv(const char *name)
{
    EDIT_ENVIRONMENT(REAL(unsetenv)(name));
}
