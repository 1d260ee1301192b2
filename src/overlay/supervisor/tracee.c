#include "overlay/supervisor/tracee.h"

#include "overlay/host_file.h"
#include "overlay/overlay.h"
#include "overlay/supervisor/family.h"
#include "overlay/supervisor/readers.h"
#include "overlay/supervisor/state.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <unistd.h>

enum { PATH_PIECE = 256 }; /* it divides a page */
enum { CODE_OF_64_BITS = 0x33 };

static GHashTable *threads;
static GQueue with_memory; /* the processes that have that descriptor, the oldest first */

GHashTable *tracee_processes(void)
{
    static GHashTable *processes;
    return processes ? processes : (processes = g_hash_table_new(NULL, NULL));
}

struct tracee *tracee_find(pid_t id)
{
    return threads ? g_hash_table_lookup(threads, GINT_TO_POINTER(id)) : NULL;
}

static struct tracee_process *find_process(int64_t id)
{
    return g_hash_table_lookup(tracee_processes(), GINT_TO_POINTER(id));
}

/* A child's memory is its parent's as it was at the fork, so it says for which node that was. */
static void make_process(struct tracee *tracee)
{
    const struct tracee_process *parent = find_process(tracee_figure(tracee->id, "status", "PPid"));
    struct tracee_process *process = tracee->process = g_new(struct tracee_process, 1);
    *process = (struct tracee_process){.id = tracee->id,
                                       .memory = -1,
                                       .viewpoint = parent ? parent->viewpoint : state_viewpoint(),
                                       .node_address = parent ? parent->node_address : 0,
                                       .simulation = parent ? parent->simulation : 0,
                                       .sieve = parent ? parent->sieve : SIEVE_NONE};
    if (parent)
        process->loading = parent->loading;
    family_note_birth(process, parent);
    process->viewpoint = tracee_viewpoint(tracee);
    process->node_address = 0;
    g_hash_table_insert(tracee_processes(), GINT_TO_POINTER(process->id), process);
}

struct tracee *tracee_adopt(pid_t id)
{
    struct tracee *tracee = tracee_find(id);
    if (tracee)
        return tracee;
    if (!threads)
        threads = g_hash_table_new(NULL, NULL);
    tracee = g_new(struct tracee, 1);
    *tracee = (struct tracee){id, .process = find_process(tracee_figure(id, "status", "Tgid"))};
    if (!tracee->process)
        make_process(tracee);
    g_queue_push_tail(&tracee->process->threads, tracee);
    g_hash_table_insert(threads, GINT_TO_POINTER(id), tracee);
    return tracee;
}

void tracee_forget_sequel(struct tracee *tracee)
{
    if (tracee->sequel.free_data)
        tracee->sequel.free_data(tracee->sequel.data);
    tracee->sequel = (struct tracee_sequel){0};
    tracee->awaited = tracee->borrowed = false;
}

static void close_memory(struct tracee_process *process)
{
    if (process->memory < 0)
        return;
    close(process->memory);
    process->memory = -1;
    g_queue_remove(&with_memory, process);
}

void tracee_remove(struct tracee *tracee)
{
    struct tracee_process *process = tracee->process;
    tracee_forget_sequel(tracee);
    g_hash_table_remove(threads, GINT_TO_POINTER(tracee->id));
    g_queue_remove(&process->threads, tracee);
    g_free(tracee);
    if (process->threads.length > 0)
        return;
    close_memory(process);
    g_queue_clear_full(&process->stale, readers_free_work);
    g_hash_table_remove(tracee_processes(), GINT_TO_POINTER(process->id));
    g_free(process);
}

/* A thread that was not the first takes the first one's id, and its own is never heard of again. */
void tracee_after_exec(struct tracee *tracee, pid_t former_id)
{
    if (former_id != tracee->id && tracee_find(former_id))
        tracee_remove(tracee_find(former_id));
    tracee_forget_sequel(tracee);
    close_memory(tracee->process);
    family_note_exec(tracee->process);
    tracee->process->loading = (struct breakpoint){0};
    tracee->hold = HOLD_NONE;
    tracee->timeout.stage = TIMEOUT_NONE;
    tracee->process->node_address = 0;
}

/* Unlike process_vm_writev, this file grows a stack that is written below its end. */
static int memory_of(struct tracee *tracee)
{
    if (tracee->process->memory >= 0)
        return tracee->process->memory;
    if ((int)with_memory.length > host_descriptor_limit() / 4)
        close_memory(g_queue_peek_head(&with_memory));
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", tracee->id);
    if ((tracee->process->memory = open(path, O_RDWR)) >= 0)
        g_queue_push_tail(&with_memory, tracee->process);
    return tracee->process->memory;
}

bool tracee_read(struct tracee *tracee, uint64_t address, void *bytes, size_t size)
{
    return pread(memory_of(tracee), bytes, size, (off_t)address) == (ssize_t)size;
}

bool tracee_write(struct tracee *tracee, uint64_t address, const void *bytes, size_t size)
{
    return pwrite(memory_of(tracee), bytes, size, (off_t)address) == (ssize_t)size;
}

char *tracee_read_path(struct tracee *tracee, uint64_t address)
{
    char path[PATH_MAX];
    for (size_t have = 0, size; have < sizeof path; have += size) {
        size = MIN(PATH_PIECE - (address + have) % PATH_PIECE, sizeof path - have);
        if (!tracee_read(tracee, address + have, path + have, size)) {
            errno = EFAULT;
            return NULL;
        }
        if (memchr(path + have, '\0', size))
            return g_strdup(path);
    }
    errno = ENAMETOOLONG;
    return NULL;
}

const struct viewpoint *tracee_viewpoint(struct tracee *tracee)
{
    uint64_t address = 0;
    if (tracee->process->node_address)
        tracee_read(tracee, tracee->process->node_address, &address, sizeof address);
    if (!address)
        return tracee->process->viewpoint;
    const struct viewpoint *known = state_find_node(tracee->process->simulation, address);
    struct overlay_mounts mounts;
    if (known || !tracee_read(tracee, address, &mounts, sizeof mounts))
        return known ? known : tracee->process->viewpoint;
    g_autofree struct overlay_mounts *whole = g_malloc0(sizeof mounts + mounts.size);
    tracee_read(tracee, address, whole, sizeof mounts + mounts.size);
    return state_add_node(tracee->process->simulation, address, whole);
}

int64_t tracee_figure(pid_t id, const char *file, const char *label)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", id, file), *text = NULL;
    g_autofree char *start = g_strconcat(label, ":\t", NULL);
    const char *line = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, start) : NULL;
    return line ? g_ascii_strtoll(line + strlen(start), NULL, 0) : -1;
}

uint64_t tracee_figure_in(const char *text, const char *label, unsigned base)
{
    const char *line = strstr(text, label);
    return line ? g_ascii_strtoull(line + strlen(label), NULL, base) : 0;
}

uint64_t tracee_auxiliary(const struct tracee *tracee, uint64_t type)
{
    struct user_regs_struct registers;
    g_autofree char *path = g_strdup_printf("/proc/%d/auxv", tracee->id), *bytes = NULL;
    size_t size = 0;
    if (ptrace(PTRACE_GETREGS, tracee->id, NULL, &registers) == 0 &&
        registers.cs == CODE_OF_64_BITS)
        g_file_get_contents(path, &bytes, &size, NULL);
    for (size_t at = 0; at + sizeof(Elf64_auxv_t) <= size; at += sizeof(Elf64_auxv_t)) {
        Elf64_auxv_t pair;
        memcpy(&pair, bytes + at, sizeof pair);
        if (pair.a_type == type)
            return pair.a_un.a_val;
    }
    return 0;
}

int tracee_stat_descriptor(pid_t id, int fd, struct stat *status)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", id, fd);
    return stat(link, status);
}
