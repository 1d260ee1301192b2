#include "mpi/io/host.h"

#include "base/message.h"
#include "base/path.h"
#include "event/io.h"
#include "mpi/io/file.h"
#include "overlay/discard/holes.h"
#include "rank/files.h"
#include "rank/posix_io.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

struct known_file {
    char *key;
    struct storage_file *storage; /* NULL once it is deleted */
    int opens, writes;
    bool only_in_model; /* the host cannot hold a file of its size */
};

static GHashTable *known_files; /* by key */

/* One path is a different file on each node's own disk. */
static char *key_of(const char *path)
{
    return g_strdup_printf("%d %s", storage_owner(rank_current->place.host, path), path);
}

static struct known_file *find_known(const char *path)
{
    g_autofree char *key = key_of(path);
    return known_files ? g_hash_table_lookup(known_files, key) : NULL;
}

static struct known_file *make_known(const char *path)
{
    if (!known_files)
        known_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct known_file *known = find_known(path);
    if (!known) {
        known = g_new0(struct known_file, 1);
        g_hash_table_insert(known_files, known->key = key_of(path), known);
    }
    return known;
}

/* The rest of the note's first line that starts with `word`, or NULL. */
static const char *noted(const char *word)
{
    const char *line = io_process()->note;
    for (; line && !g_str_has_prefix(line, word); line = line ? line + 1 : NULL)
        line = strchr(line, '\n');
    return line ? line + strlen(word) : NULL;
}

struct info *host_system_hints(void)
{
    g_autoptr(GError) error = NULL;
    const struct info *system = hints_of_system(&error);
    if (!system)
        message_warn_once("%s", error->message);
    struct info *hints = info_copy(system);
    if (!noted("hint ") || g_getenv("ROMIO_HINTS"))
        return hints;
    g_auto(GStrv) lines = g_strsplit(io_process()->note, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", 3);
        if (g_strv_length(words) == 3 && g_str_equal(words[0], "hint"))
            info_set(hints, words[1], words[2]);
    }
    return hints;
}

static void emit_note(const char *name, struct host_answer answer, const struct info *hints)
{
    g_clear_pointer(&io_process()->note, g_free);
    if (!io_note_event_wanted())
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    if (answer.error)
        g_string_printf(text, "errno %d", answer.error);
    else if (answer.existed)
        g_string_printf(text, "size %" PRId64, answer.size);
    else
        g_string_assign(text, "absent");
    g_autofree char *escaped = g_strescape(answer.path, NULL);
    if (!g_str_equal(name, answer.path))
        g_string_append_printf(text, "\npath %s", escaped);
    for (int i = 0; i < info_count(hints); i++)
        g_string_append_printf(text, "\nhint %s %s", info_key(hints, i),
                               info_get(hints, info_key(hints, i)));
    io_note_event_emit(&(struct io_note_event){rank_current->place.rank, text->str});
}

static const char *intern_and_free(char *path)
{
    const char *interned = g_intern_string(path);
    g_free(path);
    return interned;
}

/* An `amode` of 0 is for deleting, which does not follow a link. */
static struct host_answer look_at_host(const char *name, int amode)
{
    g_autofree char *resolved = files_resolve(AT_FDCWD, name, amode != 0);
    struct stat status;
    int error = fstatat(AT_FDCWD, name, &status, amode ? 0 : AT_SYMLINK_NOFOLLOW) == 0 ? 0 : errno;
    bool is_opened = amode && !error;
    struct host_answer answer = {
        .path = intern_and_free(files_model_path(resolved, is_opened ? &status : NULL))};
    if (amode)
        files_spare_outputs(resolved, is_opened ? &status : NULL);
    if (error || S_ISDIR(status.st_mode)) {
        answer.error = error == ENOENT ? 0 : error ? error : EISDIR;
        return answer;
    }
    const struct known_file *known = find_known(answer.path);
    bool model_knows = known && known->storage && known->only_in_model;
    answer.existed = true;
    answer.device = status.st_dev;
    answer.inode = status.st_ino;
    answer.size = model_knows ? storage_size(known->storage) : status.st_size;
    return answer;
}

static struct host_answer look_at_note(const char *name, int amode)
{
    const char *text = noted("path ");
    g_autofree char *escaped = text ? g_strndup(text, strcspn(text, "\n")) : NULL;
    struct host_answer answer = {
        .path = intern_and_free(escaped ? g_strcompress(escaped)
                                        : storage_path(rank_working_folder(), name))};
    const struct known_file *known = find_known(answer.path);
    if ((text = noted("errno "))) {
        answer.error = (int)g_ascii_strtoll(text, NULL, 10);
    } else if ((text = noted("size "))) {
        answer.existed = true;
        answer.size = CLAMP(g_ascii_strtoll(text, NULL, 10), 0, FILE_LIMIT);
    } else if (!noted("absent")) {
        answer.existed = known ? known->storage != NULL : !(amode & MPI_MODE_CREATE);
        answer.size = known && known->storage ? storage_size(known->storage) : 0;
    }
    return answer;
}

static struct host_answer look_up(const char *name, int amode)
{
    return mpi.payload ? look_at_host(name, amode) : look_at_note(name, amode);
}

static mode_t own_umask(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return mask;
}

/* The file is opened at home, and made as the rank would make it. */
MOVES static struct host_file *open_at_home(const char *resolved, int flags, mode_t mask)
{
    AT_HOME;
    mode_t before = umask(mask);
    struct host_file *file = host_file_open(resolved, flags, 0666);
    umask(before);
    return file;
}

static struct host_file *open_for_data(const char *resolved, int amode)
{
    int create = amode & MPI_MODE_CREATE ? O_CREAT : 0;
    int flags = amode & MPI_MODE_RDONLY ? O_RDONLY : O_RDWR;
    struct host_file *file = open_at_home(resolved, flags | create, own_umask());
    if (!file && errno == EACCES && amode & MPI_MODE_WRONLY)
        file = open_at_home(resolved, O_WRONLY | create, own_umask());
    return file;
}

/* The view copies a file that is opened for writing, which it may then only read, or empty. */
static int open_on_host(struct host_link *link, const char *name, int amode, bool existed)
{
    link->name = files_resolve(AT_FDCWD, name, false);
    link->is_postponed = existed && storage_discards_data() && !(amode & MPI_MODE_RDONLY) &&
                         access(name, R_OK | W_OK) == 0;
    /* A missing folder, which a ".." after it would hide from the resolved path. */
    g_autofree char *resolved = path_resolve(AT_FDCWD, name, true);
    if (resolved)
        link->file = open_for_data(resolved, link->is_postponed ? MPI_MODE_RDONLY : amode);
    if (!link->file)
        return errno;
    AT_HOME;
    if (!existed)
        files_note_made(resolved, host_file_descriptor(link->file));
    return 0;
}

struct host_answer host_open(const char *name, int amode, const struct info *system_hints)
{
    struct host_answer answer = look_up(name, amode);
    struct host_link link = {0};
    if (!answer.error && !answer.existed && !(amode & MPI_MODE_CREATE))
        answer.error = ENOENT;
    if (answer.existed && amode & MPI_MODE_CREATE && amode & MPI_MODE_EXCL)
        answer.error = EEXIST;
    if (!answer.error && mpi.payload)
        answer.error = open_on_host(&link, name, amode, answer.existed);
    emit_note(name, answer, system_hints);
    if (answer.error) {
        g_free(link.name);
        return answer;
    }
    link.known = make_known(answer.path);
    link.device = answer.device;
    link.inode = answer.inode;
    answer.link = g_memdup2(&link, sizeof link);
    return answer;
}

enum host_likeness host_compare(const struct host_link *link, const char *name)
{
    struct stat status;
    if (stat(name, &status) != 0)
        return HOST_ABSENT;
    return status.st_dev == link->device && status.st_ino == link->inode ? HOST_SAME : HOST_OTHER;
}

bool host_attach(struct host_link *link, struct storage_file *storage)
{
    link->storage = link->known->storage = storage;
    return link->known->opens++ == 0;
}

MOVES int host_make_writable(struct host_link *link, bool emptied)
{
    AT_HOME;
    int flags = O_RDWR | (emptied ? O_TRUNC : 0);
    int error = link->is_postponed ? host_file_reopen(link->file, flags) : 0;
    link->is_postponed = error != 0;
    return error;
}

int host_note_size(struct host_link *link, int error)
{
    if (error != EFBIG || !storage_discards_data())
        return error;
    link->known->only_in_model = true;
    return 0;
}

MOVES int host_resize(struct host_link *link, int64_t size)
{
    AT_HOME;
    int error = link->file ? host_make_writable(link, size == 0) : 0;
    if (error || !link->file)
        return error;
    link->known->only_in_model = false;
    return host_note_size(link, ftruncate(host_file_descriptor(link->file), size) == 0 ? 0 : errno);
}

MOVES int host_allocate(struct host_link *link, int64_t size)
{
    AT_HOME;
    int error = link->file && size > 0 ? host_make_writable(link, false) : 0;
    if (error || !link->file || size == 0)
        return error;
    int fd = host_file_descriptor(link->file);
    return storage_discards_data() ? host_note_size(link, holes_extend(fd, size))
                                   : posix_fallocate(fd, 0, size);
}

void host_count_writes(struct host_link *link, int change)
{
    link->known->writes += change;
}

void host_settle_size(struct host_link *link, const char *path)
{
    struct known_file *known = link->known;
    struct stat status;
    AT_HOME;
    if (link->file && known->storage == link->storage && known->writes == 0 &&
        !known->only_in_model && fstat(host_file_descriptor(link->file), &status) == 0 &&
        S_ISREG(status.st_mode) && status.st_size != storage_size(known->storage))
        posix_io_set_size(path, status.st_size);
}

static int remove_name(const char *resolved, const char *path)
{
    if (resolved) {
        host_file_before_unlink(resolved);
        discard_before_removal(resolved);
    }
    if (resolved && unlink(resolved) != 0)
        return errno;
    struct known_file *known = resolved ? find_known(path) : make_known(path);
    if (known) {
        known->storage = NULL;
        known->only_in_model = false;
    }
    return 0;
}

MOVES int host_close(struct host_link *link, const char *path, bool remove)
{
    AT_HOME;
    int error = link->file && host_file_close(link->file) != 0 ? errno : 0;
    if (remove)
        remove_name(link->name, path);
    if (--link->known->opens == 0 && mpi.payload && !link->known->only_in_model)
        g_hash_table_remove(known_files, link->known->key);
    g_free(link->name);
    g_free(link);
    return error;
}

struct host_answer host_delete(const char *name)
{
    struct host_answer answer = look_up(name, 0);
    g_autofree char *resolved = mpi.payload ? files_resolve(AT_FDCWD, name, false) : NULL;
    if (!answer.error)
        answer.error = answer.existed ? remove_name(resolved, answer.path) : ENOENT;
    emit_note(name, answer, NULL);
    return answer;
}

static int class_of_errno(int error)
{
    switch (error) {
    case EACCES:
    case EPERM:
        return MPI_ERR_ACCESS;
    case ENAMETOOLONG:
    case EISDIR:
    case ENOTDIR:
    case ELOOP:
        return MPI_ERR_BAD_FILE;
    case ENOENT:
        return MPI_ERR_NO_SUCH_FILE;
    case EROFS:
        return MPI_ERR_READ_ONLY;
    case EEXIST:
        return MPI_ERR_FILE_EXISTS;
    case ENOSPC:
        return MPI_ERR_NO_SPACE;
    case EDQUOT:
        return MPI_ERR_QUOTA;
    default:
        return MPI_ERR_IO;
    }
}

int host_error(int error, const char *verb, const char *path)
{
    if (error == ERRNO_MODEL_FULL)
        return mpi_error(MPI_ERR_NO_SPACE, "cannot %s %s: the modelled file system is full", verb,
                         path);
    /* /dev/full is meant to fail, and a replay only repeats what was recorded. */
    if (mpi.payload && !g_str_equal(path, "/dev/full"))
        files_check_host(error, path);
    return error
               ? mpi_error(class_of_errno(error), "cannot %s %s: %s", verb, path, g_strerror(error))
               : MPI_SUCCESS;
}
