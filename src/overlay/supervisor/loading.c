#include "overlay/supervisor/loading.h"

#include "base/prefix.h"

#include <elf.h>
#include <spawn.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#define LOADER "/lib64/ld-linux-x86-64.so.2"
#define LIBRARY_PATH "LD_LIBRARY_PATH="

enum { BREAKPOINT = 0xcc, TRIALS = 3 };

void loading_begin(struct tracee *tracee)
{
    struct breakpoint point = {.address = tracee_auxiliary(tracee, AT_ENTRY)};
    if (tracee_auxiliary(tracee, AT_BASE) &&
        tracee_read(tracee, point.address, &point.covered, 1) &&
        tracee_write(tracee, point.address, &(uint8_t){BREAKPOINT}, 1))
        tracee->process->loading = point;
}

bool loading_end(struct tracee *tracee)
{
    struct breakpoint *point = &tracee->process->loading;
    struct user_regs_struct registers;
    if (!point->address || ptrace(PTRACE_GETREGS, tracee->id, NULL, &registers) != 0 ||
        --registers.rip != point->address)
        return false;
    tracee_write(tracee, point->address, &point->covered, 1);
    ptrace(PTRACE_SETREGS, tracee->id, NULL, &registers);
    *point = (struct breakpoint){0};
    return true;
}

/* The thread's own setting of it, without Farside's folder. */
static char *library_path_of(const struct tracee *tracee)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/environ", tracee->id), *all = NULL;
    g_autofree char *own_folder = prefix_path(FARSIDE_LIB_DIR);
    GString *setting = g_string_new(LIBRARY_PATH);
    size_t size = 0;
    g_file_get_contents(path, &all, &size, NULL);
    for (const char *entry = all; size > 0 && entry < all + size; entry += strlen(entry) + 1)
        if (g_str_has_prefix(entry, LIBRARY_PATH))
            g_string_assign(setting, entry);
    g_string_replace(setting, own_folder, "", 0);
    return g_string_free(setting, FALSE);
}

/* With LD_WARN, the loader also relocates. It runs none of the program's code. */
static int64_t try_loading(char *program, char *library_path)
{
    char *environment[] = {"LD_TRACE_LOADED_OBJECTS=1", "LD_WARN=1", library_path, NULL};
    struct rusage used = {0};
    pid_t loader;
    if (posix_spawn(&loader, LOADER, NULL, NULL, (char *[]){LOADER, program, NULL}, environment) ==
        0)
        wait4(loader, NULL, 0, &used);
    struct timeval all;
    timeradd(&used.ru_utime, &used.ru_stime, &all);
    return (all.tv_sec * G_USEC_PER_SEC + all.tv_usec) * 1000;
}

int64_t loading_cost(const struct tracee *tracee)
{
    static GHashTable *costs;
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", tracee->id);
    g_autofree char *program = g_file_read_link(link, NULL);
    if (!costs)
        costs = g_hash_table_new(g_str_hash, g_str_equal);
    void *known = NULL;
    if (!program || g_hash_table_lookup_extended(costs, program, NULL, &known))
        return (int64_t)GPOINTER_TO_SIZE(known);
    g_autofree char *library_path = library_path_of(tracee);
    int64_t least = INT64_MAX;
    for (int trial = 0; trial < TRIALS; trial++) {
        int64_t cost = try_loading(program, library_path);
        least = MIN(least, cost);
    }
    g_hash_table_insert(costs, g_steal_pointer(&program), GSIZE_TO_POINTER(least));
    return least;
}
