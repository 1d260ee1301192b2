#include "mpi/io/host.h"

#include "base/message.h"
#include "event/io.h"
#include "mpi/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

struct known_file {
    struct storage_file *storage; /* NULL once it is deleted */
    int opens;
};

static GHashTable *known_files; /* by path */

/* storage_path leaves a path relative to the folder in which the run started. */
static char *start_folder;

void host_init(void)
{
    start_folder = g_get_current_dir();
}

static char *absolute_path(const char *path)
{
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(start_folder, path, NULL);
}

bool host_stores_data(void)
{
    return mpi.payload && g_str_equal(mpi.settings->io_data, "store");
}

static struct known_file *find_known(const char *path)
{
    return known_files ? g_hash_table_lookup(known_files, path) : NULL;
}

static struct known_file *make_known(const char *path)
{
    if (!known_files)
        known_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct known_file *known = find_known(path);
    if (!known)
        g_hash_table_insert(known_files, g_strdup(path), known = g_new0(struct known_file, 1));
    return known;
}

bool host_attach(const char *path, struct storage_file *storage)
{
    struct known_file *known = make_known(path);
    known->storage = storage;
    return known->opens++ == 0;
}

void host_detach(const char *path)
{
    if (--find_known(path)->opens == 0 && host_stores_data())
        g_hash_table_remove(known_files, path);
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

static void emit_note(struct host_answer answer, const struct info *hints)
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
    for (int i = 0; i < info_count(hints); i++)
        g_string_append_printf(text, "\nhint %s %s", info_key(hints, i),
                               info_get(hints, info_key(hints, i)));
    io_note_event_emit(&(struct io_note_event){rank_current->place.rank, text->str});
}

static struct host_answer look_at_host(const char *path, int amode)
{
    g_autofree char *absolute = absolute_path(path);
    g_autofree char *folder = g_path_get_dirname(absolute);
    struct stat status;
    if (stat(absolute, &status) != 0) {
        bool could_create =
            errno == ENOENT && (!(amode & MPI_MODE_CREATE) || access(folder, W_OK) == 0);
        return (struct host_answer){.error = could_create ? 0 : errno};
    }
    if (S_ISDIR(status.st_mode))
        return (struct host_answer){.error = EISDIR};
    int needed = amode & MPI_MODE_RDONLY ? R_OK : amode & MPI_MODE_WRONLY ? W_OK : R_OK | W_OK;
    if (amode && access(absolute, needed) != 0)
        return (struct host_answer){.error = errno};
    return (struct host_answer){.existed = true, .size = status.st_size};
}

static struct host_answer look_up(const char *path, int amode)
{
    const struct known_file *known = find_known(path);
    const char *text;
    if ((text = noted("errno ")))
        return (struct host_answer){.error = (int)g_ascii_strtoll(text, NULL, 10)};
    if ((text = noted("size ")))
        return (struct host_answer){.existed = true,
                                    .size = CLAMP(g_ascii_strtoll(text, NULL, 10), 0, FILE_LIMIT)};
    if (noted("absent"))
        return (struct host_answer){0};
    if (known && !host_stores_data())
        return (struct host_answer){.existed = known->storage != NULL,
                                    .size = known->storage ? storage_size(known->storage) : 0};
    if (!mpi.payload)
        return (struct host_answer){.existed = !(amode & MPI_MODE_CREATE)};
    return look_at_host(path, amode);
}

static struct host_file *open_for_real(const char *path, int amode)
{
    g_autofree char *absolute = absolute_path(path);
    int create = amode & MPI_MODE_CREATE ? O_CREAT : 0;
    int flags = amode & MPI_MODE_RDONLY ? O_RDONLY : O_RDWR;
    struct host_file *file = host_file_open(absolute, flags | create, 0666);
    if (!file && errno == EACCES && amode & MPI_MODE_WRONLY)
        file = host_file_open(absolute, O_WRONLY | create, 0666);
    return file;
}

struct host_answer host_open(const char *path, int amode, const struct info *system_hints)
{
    struct host_answer answer = look_up(path, amode);
    if (!answer.error && !answer.existed && !(amode & MPI_MODE_CREATE))
        answer.error = ENOENT;
    if (answer.existed && amode & MPI_MODE_CREATE && amode & MPI_MODE_EXCL)
        answer.error = EEXIST;
    if (!answer.error && host_stores_data() && !(answer.file = open_for_real(path, amode)))
        answer.error = errno;
    emit_note(answer, system_hints);
    return answer;
}

int host_unlink(const char *path)
{
    if (!host_stores_data()) {
        make_known(path)->storage = NULL;
        return 0;
    }
    g_autofree char *absolute = absolute_path(path);
    host_file_before_unlink(absolute);
    return unlink(absolute) == 0 ? 0 : errno;
}

int host_delete(const char *path)
{
    struct host_answer answer = look_up(path, 0);
    if (!answer.error)
        answer.error = answer.existed ? host_unlink(path) : ENOENT;
    emit_note(answer, NULL);
    return answer.error;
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
    return error
               ? mpi_error(class_of_errno(error), "cannot %s %s: %s", verb, path, g_strerror(error))
               : MPI_SUCCESS;
}
