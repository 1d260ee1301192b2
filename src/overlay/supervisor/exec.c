/* Starting programs. The kernel would hand a script's interpreter the path in the scratch folder,
 * and look for that interpreter on the host, so a script is started here as the kernel does it. */
#include "overlay/supervisor/calls.h"

#include "overlay/stamps.h"
#include "overlay/tree/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { FIRST_LINE_BYTES = 256, MOST_INTERPRETERS = 5 }; /* Linux's */

/* A script's interpreter and perhaps its one argument, or NULL for any other file. */
static char **read_interpreter(const struct layer_file *file)
{
    char line[FIRST_LINE_BYTES] = "";
    bool may_run = S_ISREG(file->status.st_mode) && access(file->current, X_OK) == 0;
    int fd = may_run ? open(file->current, O_RDONLY) : -1;
    if (fd < 0)
        return NULL;
    bool is_script = read(fd, line, sizeof line - 1) > 2 && g_str_has_prefix(line, "#!");
    close(fd);
    line[strcspn(line, "\n")] = '\0';
    const char *command = g_strstrip(line + 2);
    if (!is_script || !*command)
        return NULL;
    char **words = g_strsplit_set(command, " \t", 2);
    if (words[1])
        g_strchug(words[1]);
    return words;
}

/* `front` takes the place of the program's first argument. */
static bool replace_arguments(struct trap *trap, const GPtrArray *front)
{
    g_autoptr(GArray) addresses = g_array_new(TRUE, FALSE, sizeof(uint64_t));
    for (unsigned i = 0; i < front->len; i++) {
        uint64_t address = trap_push(trap, front->pdata[i], strlen(front->pdata[i]) + 1);
        g_array_append_val(addresses, address);
    }
    uint64_t given = trap_after_path(trap, 1), address;
    for (uint64_t at = given; tracee_read(trap->tracee, at, &address, sizeof address) && address;
         at += sizeof address)
        if (at != given)
            g_array_append_val(addresses, address);
    uint64_t array = trap_push(trap, addresses->data, (addresses->len + 1) * sizeof address);
    trap_set_argument(trap, trap->row->path, array);
    return array != 0;
}

static char *name_of_script(struct trap *trap, const struct spot *script)
{
    g_autofree char *given = tracee_read_path(trap->tracee, trap_after_path(trap, 0));
    bool from_here = !trap->row->at || (int)trap_after_path(trap, -1) == AT_FDCWD;
    return from_here && given && *given ? g_steal_pointer(&given) : g_strdup(script->path);
}

long exec_program(struct trap *trap)
{
    g_auto(spot) at = {0};
    long error = trap_find(trap, &at);
    if (error)
        return error;
    g_autoptr(GPtrArray) front = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(front, name_of_script(trap, &at));
    bool diverted = at.diverted;
    for (int depth = 0; depth < MOST_INTERPRETERS; depth++) {
        if (at.inner && scratch_owner(at.file.current) < 0)
            stamps_note(STAMP_READ, at.file.original, &at.file.status);
        g_autofree char **words = read_interpreter(&at.file);
        if (!words)
            break;
        for (int i = 0; words[i]; i++)
            g_ptr_array_insert(front, i, words[i]);
        spot_clear(&at);
        error = walk(trap->viewpoint, trap->tracee->id, AT_FDCWD, words[0], WALK_FOLLOW, &at);
        if (error || !at.file.original)
            return error ? -error : -ENOENT;
        diverted |= at.diverted;
    }
    at.diverted = diverted;
    if (diverted && front->len > 1 && !replace_arguments(trap, front))
        return -E2BIG;
    return trap_pass(trap, trap->row->path, &at);
}
