/* libc hides its place within a word, and what it has yet to permute. So a rank that finds getopt
 * in another's state brings it back to its own by making its earlier calls again. */
#include "preload/libc/arguments.h"

#include "preload/loader/interpose.h"
#include "preload/loader/per_rank.h"

#include <getopt.h>
#include <string.h>

struct variables {
    int optind, opterr, optopt;
    char *optarg;
};

enum form { FORM_SHORT, FORM_POSIX, FORM_LONG, FORM_LONG_ONLY };

struct request {
    enum form form;
    int argc;
    char *const *argv;
    const char *letters;
    const struct option *names;
};

struct parser {
    struct variables variables; /* while the rank is not running */
    char *const *argv;
    char **first_order; /* of argv's words, when this scan began */
    GArray *places;     /* optind before each call of this scan; NULL between scans */
};

static const struct variables untouched = {.optind = 1, .opterr = 1, .optopt = '?'};
static struct per_rank parsers = PER_RANK(struct parser);
static PER_PROCESS const struct parser *last_user;

static struct variables read_variables(void)
{
    return (struct variables){optind, opterr, optopt, optarg};
}

static void write_variables(struct variables values)
{
    optind = values.optind;
    opterr = values.opterr;
    optopt = values.optopt;
    optarg = values.optarg;
}

void arguments_resume(void)
{
    const struct parser *own = per_rank_find(&parsers);
    if (own)
        write_variables(own->variables);
}

void arguments_suspend(void)
{
    bool touched = optind != untouched.optind || opterr != untouched.opterr;
    struct parser *own = touched ? per_rank_get(&parsers) : per_rank_find(&parsers);
    if (!own)
        return;
    own->variables = read_variables();
    write_variables(untouched);
}

/* getopt's name in a strictly POSIX program */
INTERPOSE int __posix_getopt(int argc, char *const *argv, const char *letters);

static int call_real(struct request r, int *index)
{
    switch (r.form) {
    case FORM_SHORT:
        return REAL(getopt)(r.argc, r.argv, r.letters);
    case FORM_POSIX:
        return REAL(__posix_getopt)(r.argc, r.argv, r.letters);
    case FORM_LONG:
        return REAL(getopt_long)(r.argc, r.argv, r.letters, r.names, index);
    default:
        return REAL(getopt_long_only)(r.argc, r.argv, r.letters, r.names, index);
    }
}

/* The same options, which set none of the program's flags. */
static struct option *without_flags(const struct option *names)
{
    size_t count = 0;
    while (names && names[count++].name)
        continue;
    struct option *copy = g_memdup2(names, count * sizeof *names);
    for (size_t i = 0; i < count; i++)
        copy[i].flag = NULL;
    return copy;
}

static void catch_up(const struct parser *own, struct request request)
{
    struct variables variables = read_variables();
    g_autofree struct option *names = without_flags(request.names);
    request.names = names;
    struct request nothing = request;
    nothing.argc = 1;
    optind = opterr = 0;
    call_real(nothing, NULL);
    size_t size = (size_t)request.argc * sizeof(char *);
    if (memcmp(request.argv, own->first_order, size) != 0)
        memcpy((char **)request.argv, own->first_order, size);
    for (guint i = 0; i < own->places->len; i++) {
        optind = g_array_index(own->places, int, i);
        call_real(request, NULL);
    }
    write_variables(variables);
}

static void end_scan(struct parser *own)
{
    g_clear_pointer(&own->first_order, g_free);
    g_clear_pointer(&own->places, g_array_unref);
}

static int parse(struct request request, int *index)
{
    if (!called_by_program() || ranks_are_processes || request.argc < 1)
        return call_real(request, index);
    struct parser *own = per_rank_get(&parsers);
    if (request.argv != own->argv || optind == 0)
        end_scan(own);
    if (!own->places) {
        own->argv = request.argv;
        own->first_order = g_memdup2(request.argv, (size_t)request.argc * sizeof(char *));
        own->places = g_array_new(FALSE, FALSE, sizeof(int));
    }
    if (last_user != own)
        catch_up(own, request);
    last_user = own;
    g_array_append_val(own->places, optind);
    int result = call_real(request, index);
    if (result == -1)
        end_scan(own);
    return result;
}

INTERPOSE int getopt(int argc, char *const *argv, const char *letters)
{
    return parse((struct request){FORM_SHORT, argc, argv, letters, NULL}, NULL);
}

int __posix_getopt(int argc, char *const *argv, const char *letters)
{
    return parse((struct request){FORM_POSIX, argc, argv, letters, NULL}, NULL);
}

INTERPOSE int getopt_long(int argc, char *const *argv, const char *letters,
                          const struct option *names, int *index)
{
    return parse((struct request){FORM_LONG, argc, argv, letters, names}, index);
}

INTERPOSE int getopt_long_only(int argc, char *const *argv, const char *letters,
                               const struct option *names, int *index)
{
    return parse((struct request){FORM_LONG_ONLY, argc, argv, letters, names}, index);
}
