#include "preload/process/programs.h"

#include "base/common.h"
#include "base/message.h"
#include "preload/loader/interpose.h"
#include "preload/loader/launch.h"
#include "preload/process/diversion.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Four numbers: the rank, home's id, the common heap's descriptor, and the globals' place in it. */
#define JOINING "FARSIDE_JOINING"

struct program {
    int ranks;
    char **words;
};

static GArray *others;
static char **environment;

static GArray *read_others(void)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct program));
    g_auto(GStrv) commands = NULL;
    if (g_getenv(LAUNCH_OTHERS))
        g_shell_parse_argv(g_getenv(LAUNCH_OTHERS), NULL, &commands, NULL);
    for (char **command = commands, **words; command && *command; command++)
        if (g_shell_parse_argv(*command, NULL, &words, NULL))
            g_array_append_vals(
                list, &(struct program){(int)g_ascii_strtoll(words[0], NULL, 10), words + 1}, 1);
    return list;
}

int programs_count_other_ranks(void)
{
    g_autoptr(GArray) list = read_others();
    int ranks = 0;
    for (unsigned i = 0; i < list->len; i++)
        ranks += g_array_index(list, struct program, i).ranks;
    return ranks;
}

void programs_note_others(void)
{
    others = read_others();
    g_unsetenv(LAUNCH_OTHERS);
    environment = others->len > 0 ? g_get_environ() : NULL;
}

uint16_t programs_number_of(const struct rank *rank)
{
    unsigned number = others->len;
    for (int first = ranks_count(); number > 0; number--)
        if (rank->place.rank >= (first -= g_array_index(others, struct program, number - 1).ranks))
            break;
    return (uint16_t)number;
}

void programs_become_own(const struct rank *rank)
{
    if (rank->application == 0)
        return;
    char **words = g_array_index(others, struct program, rank->application - 1).words;
    char *terms =
        g_strdup_printf("%d %ld %d %" G_GUINTPTR_FORMAT, rank->place.rank, syscall(SYS_getppid),
                        common_descriptor(), (guintptr)diversion_globals_in_heap());
    REAL(fcntl)(common_descriptor(), F_SETFD, 0);
    execve(words[0], words + 1, g_environ_setenv(g_strdupv(environment), JOINING, terms, TRUE));
    message_print("cannot run %s: %s", words[0], g_strerror(errno));
    _exit(EXIT_FAILURE);
}

static bool join(char *terms, int *rank, GError **error)
{
    *rank = (int)strtol(terms, &terms, 10);
    if (strtol(terms, &terms, 10) != syscall(SYS_getppid))
        return error_set(error, "a script has started it; in a job of several programs, a script "
                                "must end with exec");
    int descriptor = (int)strtol(terms, &terms, 10);
    REAL(fcntl)(descriptor, F_SETFD, FD_CLOEXEC);
    return diversion_join(descriptor, (void *)strtoul(terms, NULL, 10), error);
}

struct rank *programs_join(void)
{
    char *terms = getenv(JOINING);
    if (!terms)
        return NULL;
    int rank;
    g_autoptr(GError) error = NULL;
    if (!join(terms, &rank, &error)) {
        message_print("%s cannot join the job: %s", program_invocation_name, error->message);
        _exit(EXIT_FAILURE);
    }
    REAL(unsetenv)(JOINING);
    return rank_at(rank);
}
