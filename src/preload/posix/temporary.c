/* Temporary files, which libc would make without the calls that are replaced. Their names follow
 * from the rank and a count, so that a run repeats. */
#include "preload/loader/per_rank.h"
#include "preload/posix/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define PLACEHOLDER "XXXXXX"

static struct per_rank counts = PER_RANK(uint64_t);

static void write_letters(char *letters)
{
    static const char alphabet[] = G_CSET_DIGITS G_CSET_a_2_z G_CSET_A_2_Z;
    IN_SIMULATOR;
    uint64_t *count = per_rank_get(&counts);
    uint64_t number = (*count)++ * (uint64_t)ranks_count() + (uint64_t)rank_current->place.rank;
    for (size_t i = strlen(PLACEHOLDER); i-- > 0; number /= strlen(alphabet))
        letters[i] = alphabet[number % strlen(alphabet)];
}

/* Where the letters go, or NULL if libc is to deal with the call. */
static char *find_placeholder(char *template, int suffix)
{
    size_t tail = strlen(PLACEHOLDER) + (size_t)suffix;
    if (!called_by_program() || suffix < 0 || strlen(template) < tail)
        return NULL;
    char *letters = template + strlen(template) - tail;
    return g_str_has_prefix(letters, PLACEHOLDER) ? letters : NULL;
}

/* A name that another run has left is passed over at no cost, as a random one would not meet it. */
static void choose_name(const char *template, char *letters)
{
    int error = errno;
    struct stat status;
    do
        write_letters(letters);
    while (REAL(fstatat)(AT_FDCWD, template, &status, AT_SYMLINK_NOFOLLOW) == 0);
    errno = error;
}

static int make_file(char *template, int suffix, int flags, const void *caller)
{
    char *letters = find_placeholder(template, suffix);
    if (!letters)
        return REAL(mkostemps)(template, suffix, flags);
    flags = (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL;
    for (;;) {
        choose_name(template, letters);
        int fd = posix_open_at(AT_FDCWD, template, flags, S_IRUSR | S_IWUSR, caller);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}

INTERPOSE int mkstemp(char *template)
{
    return make_file(template, 0, 0, CALLER);
}
ALSO_NAMED(mkstemp, mkstemp64);

INTERPOSE int mkostemp(char *template, int flags)
{
    return make_file(template, 0, flags, CALLER);
}
ALSO_NAMED(mkostemp, mkostemp64);

INTERPOSE int mkstemps(char *template, int suffix)
{
    return make_file(template, suffix, 0, CALLER);
}
ALSO_NAMED(mkstemps, mkstemps64);

INTERPOSE int mkostemps(char *template, int suffix, int flags)
{
    return make_file(template, suffix, flags, CALLER);
}
ALSO_NAMED(mkostemps, mkostemps64);

INTERPOSE char *mkdtemp(char *template)
{
    char *letters = find_placeholder(template, 0);
    if (!letters)
        return REAL(mkdtemp)(template);
    for (;;) {
        choose_name(template, letters);
        if (mkdir(template, S_IRWXU) == 0)
            return template;
        if (errno != EEXIST)
            return NULL;
    }
}

INTERPOSE FILE *tmpfile(void)
{
    if (!called_by_program())
        return REAL(tmpfile)();
    char path[] = P_tmpdir "/tmpf" PLACEHOLDER;
    int fd = make_file(path, 0, 0, CALLER);
    if (fd < 0)
        return NULL;
    unlink(path);
    return fdopen(fd, "w+");
}
ALSO_NAMED(tmpfile, tmpfile64);
