#include "overlay/supervisor/family.h"

#include "base/path.h"
#include "overlay/supervisor/chronicle.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_OWED_NS = 1000000 };

static GList *families;
static GQueue orphans;

static int open_descriptor_of(pid_t id, int fd, int flags)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", id, fd);
    return open(link, flags);
}

static struct relative *relative_new(struct family *family, struct brood *brood)
{
    struct relative *relative = g_new(struct relative, 1);
    *relative =
        (struct relative){family, brood, .unreaped = g_array_new(FALSE, FALSE, sizeof(pid_t)),
                          .reported.alarm = TIME_NEVER};
    return relative;
}

/* The pipe of requests is opened for writing too, so that it never reads as ended. */
int family_watch(struct tracee_process *process, int terms)
{
    if (family_includes(process))
        return EBUSY;
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", process->id, terms), *text = NULL;
    struct family family = {.id = process->id};
    size_t size = 0;
    if (!g_file_get_contents(link, &text, &size, NULL) || size < sizeof family.terms)
        return EACCES;
    memcpy(&family.terms, text, sizeof family.terms);
    family.requests = open_descriptor_of(process->id, family.terms.requests, O_RDWR | O_NONBLOCK);
    family.replies = open_descriptor_of(process->id, family.terms.replies, O_WRONLY);
    if (family.requests < 0 || family.replies < 0)
        return errno;
    family.mounts_size = size - sizeof family.terms;
    family.mounts = g_memdup2(text + sizeof family.terms, family.mounts_size);
    family.broods = g_hash_table_new(NULL, NULL);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        tracee_stat_descriptor(process->id, fd, &family.streams[fd]);
    families = g_list_prepend(families, g_memdup2(&family, sizeof family));
    process->relative = relative_new(families->data, NULL);
    return 0;
}

const GList *family_list(void)
{
    return families;
}

const GList *family_orphans(void)
{
    return orphans.head;
}

sim_time family_now(const struct family *family)
{
    int64_t since = family->has_ended ? g_get_monotonic_time() - family->ended : 0;
    return family->request.now + MIN(since, TIME_LIMIT / TIME_MICROSECOND) * TIME_MICROSECOND;
}

struct brood *family_brood(struct family *family, int number)
{
    struct brood *brood = g_hash_table_lookup(family->broods, GINT_TO_POINTER(number));
    if (!brood) {
        brood = g_new(struct brood, 1);
        *brood = (struct brood){G_QUEUE_INIT, g_byte_array_new()};
        g_hash_table_insert(family->broods, GINT_TO_POINTER(number), brood);
    }
    return brood;
}

static void log_deed(struct brood *brood, struct deed deed, const char *path, const char *new_path)
{
    const char *paths[] = {path ? path : "", new_path ? new_path : ""};
    g_byte_array_append(brood->log, (const void *)&deed, sizeof deed);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        g_byte_array_append(brood->log, (const void *)paths[i], (unsigned)strlen(paths[i]) + 1);
}

void family_remark(const struct tracee_process *process, struct deed deed)
{
    deed.process = process->id;
    log_deed(process->relative->brood, deed, NULL, NULL);
}

void family_add_computing(const struct tracee_process *process)
{
    struct relative *relative = process->relative;
    if (relative->lead > 0)
        family_remark(process, (struct deed){DEED_PAUSE, .amount = relative->lead});
    relative->lead = 0;
    family_remark(process, (struct deed){DEED_COMPUTE, .offset = relative->unlogged.all,
                                         .amount = MAX(relative->unlogged.own, 0)});
    /* The cost of stops is an estimate, whose errors cancel only if those below 0 are kept. */
    relative->unlogged = (struct effort){.own = CLAMP(relative->unlogged.own, -MOST_OWED_NS, 0)};
    relative->has_news = true;
}

void family_add(const struct tracee_process *process, struct deed deed, const char *path,
                const char *new_path)
{
    family_add_computing(process);
    process->relative->clock_reads = 0;
    if (path)
        process->relative->in_call = 0;
    deed.process = process->id;
    log_deed(process->relative->brood, deed, path, new_path);
}

/* A child of the watched process that was not announced is no rank's, and runs freely. */
void family_note_birth(struct tracee_process *process, const struct tracee_process *parent)
{
    struct relative *elder = parent ? parent->relative : NULL;
    struct family *family = elder ? elder->family : NULL;
    if (elder && elder->stand_in.is_one) {
        elder->stand_in.simulation = process->id;
        process->is_let_go = true;
        return;
    }
    if (!family || family->has_ended ||
        (!elder->brood && !family->terms.is_script && family->request.kind == DEED_SETTLE))
        return;
    struct brood *brood = elder->brood ? elder->brood : family_brood(family, family->request.brood);
    struct relative *relative = process->relative = relative_new(family, brood);
    relative->in_brood.data = process;
    relative->began = -1;
    relative->chronicle = chronicle_ref(elder->chronicle);
    g_queue_push_tail_link(&brood->members, &relative->in_brood);
    struct deed birth = {DEED_BIRTH, .detail = process->id};
    if (elder->brood) {
        g_array_append_val(elder->unreaped, process->id);
        family_add(parent, birth, NULL, NULL);
    } else {
        relative->blocks_rank =
            family->terms.is_script || family->request.kind == DEED_EXPECT_SPAWN;
        family->request.kind = DEED_SETTLE;
        log_deed(brood, birth, NULL, NULL);
    }
}

void family_note_exec(const struct tracee_process *process)
{
    if (process->relative)
        process->relative->blocks_rank = process->relative->is_excused = false;
    if (family_scripts(process) && !process->relative->restarts) {
        process->relative->began = -1;
        process->relative->chronicle = chronicle_new(process->id, process->relative->chronicle);
        family_add_computing(process);
    }
}

void family_end(struct family *family)
{
    if (family->has_ended)
        return;
    family->has_ended = true;
    family->ended = g_get_monotonic_time();
    GHashTableIter each;
    g_hash_table_iter_init(&each, family->broods);
    for (struct brood *brood; g_hash_table_iter_next(&each, NULL, (void **)&brood);)
        while (brood->members.head)
            g_queue_push_tail_link(&orphans, g_queue_pop_head_link(&brood->members));
    families = g_list_remove(families, family);
    close(family->requests);
    close(family->replies);
}

void family_note_end(struct tracee_process *process, const siginfo_t *how)
{
    struct relative *relative = process->relative;
    if (!relative)
        return;
    if (relative->brood) {
        family_remark(process, (struct deed){DEED_END, how->si_code, .amount = how->si_status});
        g_queue_unlink(relative->family->has_ended ? &orphans : &relative->brood->members,
                       &relative->in_brood);
    } else {
        family_end(relative->family);
    }
    chronicle_unref(relative->chronicle);
    g_array_unref(relative->unreaped);
    g_slist_free_full(relative->timers, g_free);
    g_clear_pointer(&process->relative, g_free);
}

void family_note_wait(const struct tracee_process *process)
{
    GArray *unreaped = process->relative->unreaped;
    for (unsigned i = unreaped->len; i-- > 0;) {
        pid_t child = g_array_index(unreaped, pid_t, i);
        if (kill(child, 0) == 0 || errno != ESRCH)
            continue;
        g_array_remove_index(unreaped, i);
        family_add(process, (struct deed){DEED_REAP, .detail = child}, NULL, NULL);
    }
}

bool family_includes(const struct tracee_process *process)
{
    return process->relative && process->relative->brood && !process->relative->family->has_ended;
}

bool family_scripts(const struct tracee_process *process)
{
    return family_includes(process) && process->relative->family->terms.is_script;
}

static const char *mount_of(const struct family *family, const char *path)
{
    const char *best = "", *best_mount = "";
    for (const char *folder = family->mounts, *mount; folder < family->mounts + family->mounts_size;
         folder = strchr(mount, '\0') + 1) {
        mount = strchr(folder, '\0') + 1;
        if (path_below(folder, path) && strlen(folder) >= strlen(best)) {
            best = folder;
            best_mount = mount;
        }
    }
    return best_mount;
}

bool family_finds_apart(const struct tracee_process *process, const char *path, const char *other)
{
    const struct family *family = process->relative->family;
    return path && other && !g_str_equal(mount_of(family, path), mount_of(family, other));
}

bool family_shares_stream(const struct tracee_process *process, const struct stat *file)
{
    const struct stat *streams = process->relative->family->streams;
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (streams[fd].st_dev == file->st_dev && streams[fd].st_ino == file->st_ino)
            return true;
    return false;
}
