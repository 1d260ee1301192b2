/* overlay_random SEED STEPS [plain]: every rank makes the same random file calls below the working
 * folder, and prints "RANK CALL = RESULT" for each, and then all that is there. With "plain" it
 * starts no MPI, and makes each MPI-IO call's POSIX equal. */
#define _GNU_SOURCE
#include "support/draw.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SLOTS = 6, TEXT = 64 };

static int rank, plain, slots[SLOTS];
static char root[PATH_MAX];

static long tell(const char *call, const char *first, const char *second, long result)
{
    printf("%d %s %s %s = %ld %s\n", rank, call, first, second, result,
           result < 0 ? strerrorname_np(errno) : "");
    return result;
}

static int stays_inside(const char *path)
{
    char real[PATH_MAX];
    return !realpath(path, real) || strncmp(real, root, strlen(root)) == 0;
}

static void draw_text(char *path)
{
    static const char *const parts[] = {"a", "b", "c", "d", "e", "a", "b", "c", "d", "..", "."};
    *path = '\0';
    for (int left = 1 + draw(5) / 2; left > 0; left--)
        sprintf(path + strlen(path), "%s%s", parts[draw(11)], left > 1 || !draw(12) ? "/" : "");
}

static void draw_path(char *path)
{
    char copy[TEXT], folder[TEXT + 2];
    for (int tries = 0;; tries++) {
        draw_text(path);
        memcpy(copy, path, TEXT);
        sprintf(folder, "%s/.", dirname(copy));
        /* Most paths should at least lead to a folder. */
        if (stays_inside(path) && stays_inside(folder) && (tries > 1 || access(folder, F_OK) == 0))
            return;
    }
}

static void tell_status(const char *call, const char *path, int result, const struct stat *status)
{
    if (tell(call, path, "", result) == 0)
        printf("%d   mode %o size %ld links %ld old %d\n", rank, status->st_mode,
               S_ISDIR(status->st_mode) ? 0 : status->st_size,
               S_ISDIR(status->st_mode) ? 0 : status->st_nlink, status->st_mtime < 100000);
}

static void tell_contents(const char *name, int fd, off_t offset)
{
    char bytes[512] = "";
    ssize_t size = offset < 0 ? read(fd, bytes, 7) : pread(fd, bytes, sizeof bytes - 1, offset);
    for (ssize_t i = 0; i < size; i++)
        bytes[i] = bytes[i] ? bytes[i] : '_';
    tell("read", name, bytes, size);
}

static void list(const char *path, int deep)
{
    struct dirent **entries;
    long count = tell("list", path, "", scandir(path, &entries, NULL, alphasort));
    for (int i = 0; i < count; i++) {
        char inner[PATH_MAX];
        struct stat status;
        snprintf(inner, sizeof inner, "%s/%s", path, entries[i]->d_name);
        printf("%d   %s %d\n", rank, entries[i]->d_name, entries[i]->d_type);
        if (!deep || *entries[i]->d_name == '.')
            continue;
        tell_status("lstat", inner, lstat(inner, &status), &status);
        int fd = entries[i]->d_type == DT_REG ? open(inner, O_RDONLY) : -1;
        if (fd >= 0) {
            tell_contents(inner, fd, 0);
            close(fd);
        }
        if (entries[i]->d_type == DT_DIR)
            list(inner, deep);
    }
}

static void open_into(int *slot, int folder, const char *path)
{
    static const int extras[] = {0,       0,        0,          O_CREAT,           O_CREAT | O_EXCL,
                                 O_TRUNC, O_APPEND, O_NOFOLLOW, O_CREAT | O_TRUNC, O_CREAT};
    int flags = extras[draw(10)] | (draw(2) ? O_RDONLY : draw(2) ? O_WRONLY : O_RDWR);
    int fd = openat(folder, path, flags, 0666);
    tell("open", path, "", fd < 0 ? -1 : flags);
    if (fd >= 0) {
        close(*slot);
        *slot = fd;
    }
}

static void append_by_child(const char *path)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        int fd = (int)syscall(SYS_open, path, O_WRONLY | O_APPEND | O_CREAT, 0666);
        _exit(fd < 0 ? errno : write(fd, "child", 5) != 5);
    }
    int status;
    waitpid(child, &status, 0);
    tell("child", path, "", WEXITSTATUS(status));
}

static void write_by_mpi(const char *path, int offset)
{
    MPI_File file;
    int fd = plain ? open(path, O_RDWR | O_CREAT, 0666) : -1;
    int opened = plain ? fd >= 0
                       : MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_RDWR | MPI_MODE_CREATE,
                                       MPI_INFO_NULL, &file) == MPI_SUCCESS;
    MPI_Offset size = 0;
    if (opened && plain) {
        size = pwrite(fd, "mpi", 3, offset) == 3 ? lseek(fd, 0, SEEK_END) : 0;
        close(fd);
    } else if (opened) {
        MPI_File_write_at(file, offset, "mpi", 3, MPI_BYTE, MPI_STATUS_IGNORE);
        MPI_File_get_size(file, &size);
        MPI_File_close(&file);
    }
    tell("mpi", path, "", (long)size);
}

static void use_descriptor(int *slot)
{
    struct stat status;
    char name[] = {(char)('0' + (slot - slots)), '\0'};
    int kind = draw(9), *other = &slots[draw(SLOTS)], number = draw(40);
    if (fstat(*slot, &status) != 0 || (S_ISDIR(status.st_mode) && kind < 5))
        return;
    if (kind == 0)
        tell_contents(name, *slot, 0);
    else if (kind == 1)
        tell_contents(name, *slot, -1);
    else if (kind == 2)
        tell("write", name, "", write(*slot, "0123456789" + number % 10, 10 - number % 10));
    else if (kind == 3)
        tell("lseek", name, "", lseek(*slot, number, SEEK_SET));
    else if (kind == 4)
        tell("ftruncate", name, "", ftruncate(*slot, number));
    else if (kind == 5)
        tell("fchmod", name, "", fchmod(*slot, 0700 | number));
    else if (kind == 6)
        tell_status("fstat", name, 0, &status);
    else if (kind == 7 && other != slot && *other >= 0)
        tell("dup2", name, "", dup2(*slot, *other) < 0 ? -1 : 0);
    else if (kind == 8)
        open_into(other, *slot, "c");
}

static void rename_somehow(const char *path, const char *other)
{
    static const unsigned flags[] = {0, 0, 0, RENAME_NOREPLACE, RENAME_EXCHANGE};
    int result = renameat2(AT_FDCWD, path, AT_FDCWD, other, flags[draw(5)]);
    /* Kernels differ in whether they look at a slash at the end before they look for a loop. */
    if (errno == ENOTEMPTY || errno == EINVAL)
        errno = path[strlen(path) - 1] == '/' || other[strlen(other) - 1] == '/' ? ENOTDIR : errno;
    tell("rename", path, other, result);
}

static void change_names(const char *path)
{
    char other[TEXT];
    draw_path(other);
    int kind = draw(11);
    if (kind < 3)
        tell("mkdir", path, "", mkdir(path, 0777));
    else if (kind == 3)
        tell("rmdir", path, "", rmdir(path));
    else if (kind == 4)
        tell("unlink", path, "", unlink(path));
    else if (kind < 8)
        rename_somehow(path, other);
    else if (kind < 10)
        tell("link", path, other,
             linkat(AT_FDCWD, path, AT_FDCWD, other, kind == 8 ? AT_SYMLINK_FOLLOW : 0));
    else
        tell("symlink", other, path, symlink(other, path));
}

static void use_path(const char *path)
{
    static const mode_t modes[] = {0755, 0700, 0555, 0744};
    struct stat status;
    char text[PATH_MAX] = "";
    int kind = draw(11);
    if (kind == 0)
        tell_status("stat", path, stat(path, &status), &status);
    else if (kind == 1)
        tell_status("lstat", path, lstat(path, &status), &status);
    else if (kind == 2)
        tell("readlink", path, text, readlink(path, text, sizeof text - 1));
    else if (kind == 3)
        tell("truncate", path, "", truncate(path, draw(3) * 9));
    else if (kind == 4)
        tell("chmod", path, "", chmod(path, modes[draw(4)]));
    else if (kind == 5)
        tell("utimens", path, "", utimensat(AT_FDCWD, path, (struct timespec[]){{9}, {9}}, 0));
    else if (kind == 6)
        tell("access", path, "", access(path, W_OK));
    else if (kind == 7)
        list(path, 0);
    else if (kind == 8)
        append_by_child(path);
    else if (kind == 9)
        write_by_mpi(path, draw(30));
    else if (tell("chdir", path, "", chdir(draw(2) ? root : path)) == 0)
        tell("getcwd", getcwd(text, sizeof text) ? text + strlen(root) : "removed", "", 0);
}

int main(int argc, char **argv)
{
    plain = argc > 3;
    if (!plain) {
        MPI_Init(&argc, &argv);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
    draw_state = strtoull(argv[1], NULL, 10);
    memset(slots, -1, sizeof slots);
    if (!getcwd(root, sizeof root))
        return 1;
    for (long steps = strtol(argv[2], NULL, 10); steps > 0; steps--) {
        char path[TEXT];
        int kind = draw(10), *slot = &slots[draw(SLOTS)];
        draw_path(path);
        if (kind < 2)
            open_into(slot, AT_FDCWD, path);
        else if (kind < 4)
            use_descriptor(slot);
        else
            (kind < 7 ? change_names : use_path)(path);
    }
    if (chdir(root) == 0)
        list(".", 1);
    return plain ? 0 : MPI_Finalize();
}
