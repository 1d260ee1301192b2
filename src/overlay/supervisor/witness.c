#include "overlay/supervisor/witness.h"

#include "base/path.h"
#include "base/prefix.h"
#include "overlay/overlay.h"
#include "overlay/supervisor/calls.h"
#include "overlay/supervisor/family.h"
#include "overlay/supervisor/filter.h"
#include "overlay/supervisor/outside.h"
#include "overlay/supervisor/time_calls.h"
#include "overlay/supervisor/timeouts.h"
#include "overlay/supervisor/vdso.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

enum { AT_POSITION = -1 };

/* A descriptor's regular file. */
struct opened {
    const char *path; /* NULL for anything else */
    int64_t size;
};

static const struct {
    int number;
    enum deed_kind kind;
    bool has_offset;
} plain[] = {{SYS_read, DEED_READ, false},        {SYS_readv, DEED_READ, false},
             {SYS_pread64, DEED_READ, true},      {SYS_preadv, DEED_READ, true},
             {SYS_preadv2, DEED_READ, true},      {SYS_write, DEED_WRITE, false},
             {SYS_writev, DEED_WRITE, false},     {SYS_pwrite64, DEED_WRITE, true},
             {SYS_pwritev, DEED_WRITE, true},     {SYS_pwritev2, DEED_WRITE, true},
             {SYS_fsync, DEED_SYNC, false},       {SYS_fdatasync, DEED_SYNC, false},
             {SYS_ftruncate, DEED_RESIZE, false}, {SYS_fallocate, DEED_RESIZE, false}};

/* The others that matter, but for those that name a file. */
static const struct trap_row more[] = {
    {.number = SYS_copy_file_range},
    {.number = SYS_splice},
    {.number = SYS_sendfile},
    {SYS_ioctl, .only = {2, FICLONE}},
    {SYS_mmap, .only = {4, MAP_ANONYMOUS | MAP_DENYWRITE}, .lacks = true},
    {.number = SYS_getdents64},
    {.number = SYS_connect},
    {.number = SYS_wait4},
    {.number = SYS_waitid},
    {.number = SYS_exit_group},
    /* These show what a stop costs, and most programs make them only as they start. */
    {.number = SYS_geteuid},
    {.number = SYS_rt_sigaction},
    /* These only show what was computed before them. */
    {.number = SYS_clone},
    {.number = SYS_clone3},
    {.number = SYS_fork},
    {.number = SYS_vfork},
    {.number = SYS_kill},
    {.number = SYS_sendto},
    {.number = SYS_sendmsg},
    {.number = SYS_sync},
    {.number = SYS_syncfs}};

/* The paths by which files were opened, by identity, for when they have lost their names. */
static GHashTable *opened_as;

static char *identity_of(const struct stat *status)
{
    return g_strdup_printf("%lx/%lx", status->st_dev, status->st_ino);
}

/* The loader looks into Farside's folder only because the launcher has told it to. */
static bool is_our_own(const char *path)
{
    static char *own_folder;
    if (!own_folder)
        own_folder = prefix_path(FARSIDE_LIB_DIR);
    return path_below(own_folder, path);
}

static const char *path_of_descriptor(struct tracee *tracee, int fd)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", tracee->id, fd);
    g_autofree char *original = walk_read_kernel_link(link);
    g_autofree char *path =
        original ? viewpoint_path(tracee_viewpoint(tracee), original, NULL) : NULL;
    return path && !is_our_own(path) ? g_intern_string(path) : NULL;
}

static struct opened find_opened(struct tracee *tracee, uint64_t fd)
{
    struct stat status;
    if (tracee_stat_descriptor(tracee->id, (int)fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        family_shares_stream(tracee->process, &status))
        return (struct opened){0};
    const char *path = path_of_descriptor(tracee, (int)fd);
    g_autofree char *identity = !path && opened_as ? identity_of(&status) : NULL;
    return (struct opened){identity ? g_hash_table_lookup(opened_as, identity) : path,
                           status.st_size};
}

static const char *find_named(struct trap *trap, int argument, enum walk_mode mode,
                              struct stat *status)
{
    g_auto(spot) at = {0};
    if (trap_walk(trap, argument, mode, &at) != 0 || at.ending == SPOT_WHOLE || is_our_own(at.path))
        return NULL;
    *status = at.file.original ? at.file.status : (struct stat){.st_size = -1};
    return g_intern_string(at.path);
}

static bool kind_of_row(const struct trap_row *row, enum deed_kind *kind)
{
    static const struct {
        long (*handle)(struct trap *trap);
        enum deed_kind kind;
    } kinds[] = {{alter_open, DEED_OPEN},         {alter_size, DEED_RESIZE},
                 {alter_attributes, DEED_CHANGE}, {look_stat, DEED_STAT},
                 {look_statx, DEED_STAT},         {look_read_link, DEED_LOOK},
                 {look_at_attributes, DEED_LOOK}, {names_make, DEED_MAKE},
                 {names_link, DEED_MAKE},         {names_remove, DEED_REMOVE},
                 {names_rename, DEED_RENAME}};
    for (size_t i = 0; row && row->path && i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].handle == row->handle) {
            *kind = kinds[i].kind;
            return true;
        }
    return false;
}

/* Names are looked up before the call, which may change them. */
static void foresee_named(struct trap *trap, struct tracee_intent *intent)
{
    const struct trap_row *row = trap->row;
    struct deed *deed = &intent->deed;
    int second = row->path + 1 + row->at;
    bool follows = deed->kind == DEED_OPEN || deed->kind == DEED_RESIZE;
    struct stat status = {0};
    intent->path = find_named(trap, row->handle == names_link ? second : row->path,
                              follows ? WALK_FOLLOW : WALK_NAME, &status);
    deed->file_size = S_ISREG(status.st_mode) || status.st_size < 0 ? status.st_size : 0;
    if (deed->kind == DEED_STAT && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)) {
        deed->kind = DEED_LOOK;
    } else if (deed->kind == DEED_RENAME) {
        intent->new_path = find_named(trap, second, WALK_NAME, &status);
    } else if (deed->kind == DEED_OPEN) {
        deed->detail = row->flags ? (int)trap_flags(trap) : O_CREAT | O_WRONLY | O_TRUNC;
    } else if (deed->kind == DEED_RESIZE) {
        deed->file_size = (int64_t)trap_after_path(trap, 1);
    }
}

static void foresee_sleep(struct trap *trap, bool has_clock, struct tracee_intent *intent)
{
    const struct tracee_process *process = trap->tracee->process;
    sim_time end = timeouts_end_of_sleep(trap);
    bool is_deadline = has_clock && trap_argument(trap, 1) & TIMER_ABSTIME;
    *intent = (struct tracee_intent){
        .deed = {DEED_SLEEP, .amount = MIN(end, 2 * TIME_LIMIT) - clocks_now(process)},
        .time_left = is_deadline ? 0 : trap_argument(trap, has_clock ? 3 : 1)};
    family_add(process, intent->deed, NULL, NULL);
}

static void foresee_exit(struct tracee *tracee)
{
    tracee->intent.under_way = false;
    family_add(tracee->process, (struct deed){.kind = DEED_EXIT}, NULL, NULL);
}

static bool crosses_mounts(struct trap *trap, const struct tracee_intent *intent)
{
    struct stat unused;
    bool is_plain_link = trap->row->handle == names_link && !trap_flags(trap);
    return family_finds_apart(trap->tracee->process, intent->path,
                              is_plain_link ? find_named(trap, trap->row->path, WALK_NAME, &unused)
                                            : intent->new_path);
}

bool witness_call_begins(struct tracee *tracee)
{
    struct trap trap;
    struct tracee_intent *intent = &tracee->intent;
    *intent = (struct tracee_intent){.under_way = trap_begin(&trap, tracee)};
    if (!intent->under_way)
        return true;
    uint64_t number = tracee->given.orig_rax;
    trap.row = calls_find(number);
    if (kind_of_row(trap.row, &intent->deed.kind))
        foresee_named(&trap, intent);
    else if ((number == SYS_nanosleep || number == SYS_clock_nanosleep) &&
             timeouts_end_of_sleep(&trap) >= 0)
        foresee_sleep(&trap, number == SYS_clock_nanosleep, intent);
    else if (number == SYS_exit_group)
        foresee_exit(tracee);
    else if (number == SYS_connect)
        outside_note_connect(&trap);
    if (!intent->path || !crosses_mounts(&trap, intent))
        return true;
    trap_end(&trap, -EXDEV);
    return false;
}

/* Returns whether the call on `path` has succeeded, and tells of it if the host is to blame. */
static bool went_well(const struct tracee *tracee, const char *path, long result)
{
    if (path && (overlay_is_lack_of_room((int)-result) || result == -EIO) && result < 0)
        family_add(tracee->process, (struct deed){DEED_FAILURE, .detail = (int)-result}, path,
                   NULL);
    return path && result >= 0;
}

static void note_open(struct tracee *tracee, struct tracee_intent intent, int fd)
{
    struct stat status;
    if (tracee_stat_descriptor(tracee->id, fd, &status) != 0)
        return;
    if (S_ISDIR(status.st_mode) || intent.deed.detail & O_PATH) {
        family_add(tracee->process, (struct deed){DEED_LOOK, .detail = 1}, intent.path, NULL);
        return;
    }
    if (!S_ISREG(status.st_mode))
        return;
    if ((intent.deed.detail & O_TMPFILE) == O_TMPFILE) {
        g_autofree char *inner = g_build_filename(intent.path, "#child", NULL);
        intent.path = g_intern_string(inner);
        intent.deed.file_size = -1;
    }
    if (!opened_as)
        opened_as = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(opened_as, identity_of(&status), (char *)intent.path);
    family_add(tracee->process, intent.deed, intent.path, NULL);
}

/* Searches along PATH and for libraries fail as this host's folders make them, so a call that
 * fails is no deed. */
static void note_named(struct tracee *tracee, struct tracee_intent intent, long result)
{
    if (!went_well(tracee, intent.path, result))
        return;
    if (intent.deed.kind == DEED_OPEN)
        note_open(tracee, intent, (int)result);
    else
        family_add(tracee->process, intent.deed, intent.path, intent.new_path);
}

/* One end of a transfer that has been made. */
struct side {
    struct opened file;
    int64_t begin;
};

static struct side side_at(struct tracee *tracee, uint64_t fd, int64_t offset, long moved)
{
    struct side side = {find_opened(tracee, fd), offset};
    g_autofree char *info = g_strdup_printf("fdinfo/%d", (int)fd);
    if (side.file.path && offset == AT_POSITION)
        side.begin = MAX(tracee_figure(tracee->id, info, "pos") - moved, 0);
    return side;
}

/* `address` is that of an offset which the kernel has advanced, or 0. */
static struct side side_behind(struct tracee *tracee, uint64_t fd, uint64_t address, long moved)
{
    int64_t after;
    bool has_offset = address && tracee_read(tracee, address, &after, sizeof after);
    return side_at(tracee, fd, has_offset ? after - moved : AT_POSITION, moved);
}

static void note_part(const struct tracee *tracee, enum deed_kind kind, struct side side,
                      int64_t skipped, int64_t amount)
{
    if (went_well(tracee, side.file.path, amount))
        family_add(
            tracee->process,
            (struct deed){kind, 0, side.begin + skipped, amount, .file_size = side.file.size},
            side.file.path, NULL);
}

static void note_copy(const struct tracee *tracee, struct side from, struct side to, int64_t moved)
{
    went_well(tracee, to.file.path, moved);
    for (int64_t done = 0; done < moved; done += DEED_COPIED_AT_ONCE) {
        note_part(tracee, DEED_READ, from, done, MIN(moved - done, DEED_COPIED_AT_ONCE));
        note_part(tracee, DEED_WRITE, to, done, MIN(moved - done, DEED_COPIED_AT_ONCE));
    }
}

/* Which pages are used cannot be seen from here. Only the loader gives MAP_DENYWRITE. */
static void note_mapping(struct tracee *tracee, const uint64_t *word)
{
    if (word[3] & (MAP_ANONYMOUS | MAP_DENYWRITE))
        return;
    struct side side = side_at(tracee, word[4], (int64_t)word[5], 0);
    bool writes = word[2] & PROT_WRITE && word[3] & MAP_SHARED;
    note_copy(tracee, writes ? (struct side){0} : side, writes ? side : (struct side){0},
              CLAMP(side.file.size - side.begin, 0, (int64_t)word[1]));
}

/* The host may share a file's blocks with its copy, which the modelled file systems cannot. */
static void note_clone(struct tracee *tracee, uint64_t from_fd, uint64_t to_fd)
{
    struct side from = side_at(tracee, from_fd, 0, 0), to = side_at(tracee, to_fd, 0, 0);
    note_copy(tracee, from, to, to.file.size);
}

static void note_listing(struct tracee *tracee, int fd, uint64_t address, size_t size)
{
    const char *path = path_of_descriptor(tracee, fd);
    g_autofree char *records = g_malloc(size);
    if (!path || !tracee_read(tracee, address, records, size))
        return;
    int64_t entries = 0;
    for (size_t at = 0; at + offsetof(struct dirent64, d_type) <= size; entries++)
        at += MAX(((const struct dirent64 *)(records + at))->d_reclen, 1U);
    family_add(tracee->process, (struct deed){DEED_LIST, .amount = entries}, path, NULL);
}

static void note_by_descriptor(struct tracee *tracee, const uint64_t *word, long result)
{
    long number = (long)tracee->given.orig_rax;
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        if (plain[i].number == number) {
            int64_t offset = plain[i].has_offset ? (int64_t)word[3] : AT_POSITION;
            note_part(tracee, plain[i].kind, side_at(tracee, word[0], offset, result), 0, result);
        }
    if (number == SYS_copy_file_range || number == SYS_splice)
        note_copy(tracee, side_behind(tracee, word[0], word[1], result),
                  side_behind(tracee, word[2], word[3], result), result);
    else if (number == SYS_sendfile)
        note_copy(tracee, side_behind(tracee, word[1], word[2], result),
                  side_behind(tracee, word[0], 0, result), result);
    else if (number == SYS_ioctl && (uint32_t)word[1] == FICLONE && result == 0)
        note_clone(tracee, word[2], word[0]);
    else if (number == SYS_mmap && result > 0)
        note_mapping(tracee, word);
    else if (number == SYS_getdents64 && result > 0)
        note_listing(tracee, (int)word[0], word[1], (size_t)result);
}

void witness_call_ends(struct tracee *tracee, long result)
{
    struct tracee_intent intent = tracee->intent;
    const struct user_regs_struct *given = &tracee->given;
    if (!intent.under_way)
        return;
    if (intent.path)
        note_named(tracee, intent, result);
    else if (given->orig_rax == SYS_wait4 || given->orig_rax == SYS_waitid)
        family_note_wait(tracee->process);
    else if (given->orig_rax == SYS_sync || given->orig_rax == SYS_syncfs)
        family_add(tracee->process, (struct deed){.kind = DEED_SYNC_ALL}, NULL, NULL);
    else
        note_by_descriptor(
            tracee,
            (uint64_t[]){given->rdi, given->rsi, given->rdx, given->r10, given->r8, given->r9},
            result);
}

static const struct overlay_filter *sieve(void)
{
    static struct overlay_filter filter;
    if (filter.length > 0)
        return &filter;
    filter_begin(&filter, UINT32_MAX, SECCOMP_RET_ALLOW);
    enum deed_kind kind;
    for (const struct trap_row *row = NULL; (row = calls_next(row));)
        if (kind_of_row(row, &kind))
            filter_add(&filter, row, SECCOMP_RET_TRACE);
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        filter_add(&filter, &(struct trap_row){.number = plain[i].number}, SECCOMP_RET_TRACE);
    for (size_t i = 0; i < G_N_ELEMENTS(more); i++)
        filter_add(&filter, &more[i], SECCOMP_RET_TRACE);
    for (const struct trap_row *row = NULL; (row = time_calls_next(row));)
        filter_add(&filter, row, SECCOMP_RET_TRACE);
    filter_end(&filter);
    return &filter;
}

static long note_sieve(struct tracee *tracee, long result, G_GNUC_UNUSED void *unused)
{
    enum tracee_sieve next = tracee->process->sieve == SIEVE_NONE ? SIEVE_ALLOWED : SIEVE_SET;
    tracee->process->sieve = result == 0 ? next : SIEVE_REFUSED;
    return result;
}

void witness_set_sieve(struct tracee *tracee)
{
    struct trap trap;
    if (!trap_begin(&trap, tracee))
        return;
    if (tracee->process->sieve == SIEVE_NONE) {
        /* Until it runs a program, a child that blocks its rank has the rank's memory. */
        if (!tracee->process->relative->blocks_rank)
            vdso_divert(tracee);
        trap_prepare_call(&trap, SYS_prctl, (int64_t[6]){PR_SET_NO_NEW_PRIVS, 1});
    } else {
        const struct overlay_filter *filter = sieve();
        struct {
            uint64_t length, code;
        } program = {filter->length,
                     trap_push(&trap, filter->code, filter->length * sizeof *filter->code)};
        trap_prepare_call(&trap, SYS_seccomp,
                          (int64_t[6]){SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                                       (int64_t)trap_push(&trap, &program, sizeof program)});
    }
    trap_end_borrowed(&trap, (struct tracee_sequel){.finish = note_sieve});
}
