/* Reading folders. Opening one looks it up, and each buffer of its entries is a request. */
#include "base/home.h"
#include "base/range.h"
#include "preload/posix/descriptor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

enum { BYTES_PER_REQUEST = 32 << 10, RECORD_ALIGNMENT = 8 }; /* glibc's buffer, and the kernel's */

struct listing {
    char *path;            /* the model's */
    struct range buffered; /* the entries that have been read, and not paid for */
    size_t bytes;          /* of their records */
};

static PER_PROCESS GHashTable *listings;     /* by DIR */
static PER_PROCESS GHashTable *entries_read; /* with getdents64, by descriptor */

static void spend(struct posix_call call, const void *caller)
{
    struct visit visit = visit_begin(caller);
    visit_spend(&visit, call);
    visit_end(&visit);
}

/* The caller frees it. NULL if calls on the folder are not timed. */
static char *model_path(int folder_fd, const char *path)
{
    if (!called_by_program())
        return NULL;
    int error = errno;
    IN_SIMULATOR;
    struct paths paths = paths_of(folder_fd, path, true);
    g_free(paths.host);
    errno = error;
    return paths.modelled;
}

/* A buffer's entries are paid for once it is known how many there are. */
static void spend_buffer(struct listing *listing, const void *caller)
{
    struct range entries = listing->buffered;
    listing->buffered.begin = entries.end;
    listing->bytes = 0;
    if (!range_is_empty(entries))
        spend((struct posix_call){POSIX_LIST, .offset = entries.begin, range_length(entries),
                                  listing->path},
              caller);
}

static void count_name(struct listing *listing, const char *name, const void *caller)
{
    size_t size = offsetof(struct dirent, d_name) + strlen(name) + 1;
    size += -size % RECORD_ALIGNMENT;
    if (listing->bytes + size > BYTES_PER_REQUEST)
        spend_buffer(listing, caller);
    listing->bytes += size;
    listing->buffered.end++;
}

static void free_listing(void *listing)
{
    g_free(((struct listing *)listing)->path);
    g_free(listing);
}

static DIR *begin_listing(DIR *folder, char *path, const void *caller)
{
    if (!path)
        return folder;
    spend((struct posix_call){POSIX_LOOK_UP, .path = path}, caller);
    IN_SIMULATOR;
    if (!listings)
        listings = g_hash_table_new_full(NULL, NULL, NULL, free_listing);
    if (folder)
        g_hash_table_insert(listings, folder,
                            g_memdup2(&(struct listing){.path = path}, sizeof(struct listing)));
    else
        g_free(path);
    return folder;
}

static struct listing *listing_of(DIR *folder)
{
    if (!listings || !called_by_rank())
        return NULL;
    IN_SIMULATOR;
    return g_hash_table_lookup(listings, folder);
}

INTERPOSE DIR *opendir(const char *path)
{
    return begin_listing(OFF_THE_CLOCK(REAL(opendir)(path)), model_path(AT_FDCWD, path), CALLER);
}

INTERPOSE DIR *fdopendir(int fd)
{
    return begin_listing(OFF_THE_CLOCK(REAL(fdopendir)(fd)), model_path(fd, "."), CALLER);
}

INTERPOSE struct dirent *readdir(DIR *folder)
{
    struct dirent *entry = OFF_THE_CLOCK(REAL(readdir)(folder));
    struct listing *listing = listing_of(folder);
    if (listing && entry)
        count_name(listing, entry->d_name, CALLER);
    else if (listing)
        spend_buffer(listing, CALLER);
    return entry;
}
ALSO_NAMED(readdir, readdir64);

INTERPOSE void rewinddir(DIR *folder)
{
    struct listing *listing = listing_of(folder);
    if (listing) {
        spend_buffer(listing, CALLER);
        listing->buffered = (struct range){0, 0};
    }
    REAL(rewinddir)(folder);
}

INTERPOSE int closedir(DIR *folder)
{
    struct listing *listing = listing_of(folder);
    if (listing) {
        spend_buffer(listing, CALLER);
        IN_SIMULATOR;
        g_hash_table_remove(listings, folder);
    }
    struct locked_file *locked = locks_before_close(dirfd(folder));
    int result = REAL(closedir)(folder);
    locks_after_close(locked);
    return result;
}

static int64_t *entries_read_from(int fd)
{
    IN_SIMULATOR;
    if (!entries_read)
        entries_read = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(entries_read, GINT_TO_POINTER(fd)))
        g_hash_table_insert(entries_read, GINT_TO_POINTER(fd), g_new0(int64_t, 1));
    return g_hash_table_lookup(entries_read, GINT_TO_POINTER(fd));
}

INTERPOSE ssize_t getdents64(int fd, void *records, size_t size)
{
    bool from_start = called_by_program() && OFF_THE_CLOCK(REAL(lseek)(fd, 0, SEEK_CUR)) == 0;
    ssize_t length = OFF_THE_CLOCK(REAL(getdents64)(fd, records, size));
    g_autofree char *path = length > 0 ? model_path(fd, ".") : NULL;
    if (!path)
        return length;
    int64_t *count = entries_read_from(fd), first = from_start ? 0 : *count;
    struct listing listing = {path, {first, first}, 0};
    for (ssize_t at = 0; at < length;) {
        const struct dirent64 *entry = (const void *)((const char *)records + at);
        count_name(&listing, entry->d_name, CALLER);
        at += entry->d_reclen;
    }
    *count = listing.buffered.end;
    spend_buffer(&listing, CALLER);
    return length;
}

/* The functions below read folders inside libc. So the folder is read once more here, in the way
 * that is timed. */
static void spend_listing(int folder_fd, const char *path)
{
    int error = errno, fd = called_by_program() ? openat(folder_fd, path, O_DIRECTORY) : -1;
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    while (folder && listing_of(folder) && readdir(folder))
        continue;
    if (folder)
        closedir(folder);
    errno = error;
}

typedef int entry_filter(const struct dirent *);
typedef int entry_order(const struct dirent **, const struct dirent **);

static int compare_entries(const void *one, const void *other, void *order)
{
    return (*(entry_order **)order)((const struct dirent **)one, (const struct dirent **)other);
}

INTERPOSE int scandirat(int folder_fd, const char *path, struct dirent ***entries,
                        entry_filter *filter, entry_order *order)
{
    spend_listing(folder_fd, path);
    int count = OFF_THE_CLOCK(REAL(scandirat)(folder_fd, path, entries, NULL, NULL)), kept = 0;
    /* These two are the program's own code. */
    for (int i = 0; i < count; i++)
        if (!filter || filter((*entries)[i]))
            (*entries)[kept++] = (*entries)[i];
        else
            free((*entries)[i]);
    if (order && kept > 0)
        qsort_r(*entries, (size_t)kept, sizeof **entries, compare_entries, &order);
    return count < 0 ? count : kept;
}
ALSO_NAMED(scandirat, scandirat64);

INTERPOSE int scandir(const char *path, struct dirent ***entries, entry_filter *filter,
                      entry_order *order)
{
    return scandirat(AT_FDCWD, path, entries, filter, order);
}
ALSO_NAMED(scandir, scandir64);

static void *open_for_glob(const char *path)
{
    return opendir(path);
}

static struct dirent *read_for_glob(void *folder)
{
    return readdir(folder);
}

static void close_for_glob(void *folder)
{
    closedir(folder);
}

INTERPOSE int glob(const char *pattern, int flags, int (*on_error)(const char *, int),
                   glob_t *found)
{
    if (called_by_program() && !(flags & GLOB_ALTDIRFUNC) && found) {
        flags |= GLOB_ALTDIRFUNC;
        found->gl_opendir = open_for_glob;
        found->gl_readdir = read_for_glob;
        found->gl_closedir = close_for_glob;
        found->gl_stat = stat;
        found->gl_lstat = lstat;
    }
    return REAL(glob)(pattern, flags, on_error, found);
}
ALSO_NAMED(glob, glob64);

/* A walk looks every file up, and reads every folder. */
static void spend_walk(const char *path, bool follow)
{
    struct stat status;
    if ((follow ? stat : lstat)(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return;
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && listing_of(folder) && (entry = readdir(folder));) {
        g_autofree char *inner = g_build_filename(path, entry->d_name, NULL);
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            spend_walk(inner, false);
    }
    if (folder)
        closedir(folder);
}

/* Of the walk that libc is making. Only they run on the rank's clock, and they may block. */
static struct visitors {
    int (*with_place)(const char *, const struct stat *, int, struct FTW *);
    int (*plain)(const char *, const struct stat *, int);
} visitors;

static int visit_with_place(const char *path, const struct stat *status, int kind,
                            struct FTW *place)
{
    struct visitors own = visitors;
    rank_enter_program();
    int result =
        own.plain ? own.plain(path, status, kind) : own.with_place(path, status, kind, place);
    rank_enter_simulator();
    visitors = own;
    return result;
}

static int visit_plainly(const char *path, const struct stat *status, int kind)
{
    return visit_with_place(path, status, kind, NULL);
}

INTERPOSE int nftw(const char *path,
                   int (*visit)(const char *, const struct stat *, int, struct FTW *),
                   int descriptors, int flags)
{
    if (!called_by_program())
        return REAL(nftw)(path, visit, descriptors, flags);
    spend_walk(path, !(flags & FTW_PHYS));
    IN_SIMULATOR;
    visitors = (struct visitors){.with_place = visit};
    return REAL(nftw)(path, visit_with_place, descriptors, flags);
}
ALSO_NAMED(nftw, nftw64);

INTERPOSE int ftw(const char *path, int (*visit)(const char *, const struct stat *, int),
                  int descriptors)
{
    if (!called_by_program())
        return REAL(ftw)(path, visit, descriptors);
    spend_walk(path, true);
    IN_SIMULATOR;
    visitors = (struct visitors){.plain = visit};
    return REAL(ftw)(path, visit_plainly, descriptors);
}
ALSO_NAMED(ftw, ftw64);

INTERPOSE FTS *fts_open(char *const *paths, int options,
                        int (*order)(const FTSENT **, const FTSENT **))
{
    for (char *const *path = paths; called_by_program() && *path; path++)
        spend_walk(*path, options & (FTS_LOGICAL | FTS_COMFOLLOW));
    return REAL(fts_open)(paths, options, order);
}
ALSO_NAMED(fts_open, fts64_open);

/* An order is the program's own code. */
INTERPOSE FTSENT *fts_read(FTS *walk)
{
    return walk->fts_compar ? REAL(fts_read)(walk) : OFF_THE_CLOCK(REAL(fts_read)(walk));
}
ALSO_NAMED(fts_read, fts64_read);
