#include "overlay/supervisor/chronicle.h"

#include "overlay/journal.h"
#include "overlay/supervisor/calls.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STANDARD_COUNT = 3, MOST_FILES = 4096 };

struct entry {
    const char *path; /* interned */
    struct stat before, after;
    GBytes *contents; /* NULL while they are in place */
};

struct chronicle {
    pid_t owner;
    struct chronicle *outer;
    struct stat streams[STANDARD_COUNT];
    GByteArray *passed[STANDARD_COUNT]; /* through those */
    bool has_lost_input;
    GPtrArray *entries;
    GHashTable *by_path;
    int64_t kept; /* bytes of contents */
    const char *spoiled;
};

static void free_entry(void *entry)
{
    g_clear_pointer(&((struct entry *)entry)->contents, g_bytes_unref);
    g_free(entry);
}

struct chronicle *chronicle_new(pid_t owner, struct chronicle *outer)
{
    struct chronicle *made = g_rc_box_new0(struct chronicle);
    *made = (struct chronicle){owner, outer, .entries = g_ptr_array_new_with_free_func(free_entry),
                               .by_path = g_hash_table_new(NULL, NULL)};
    for (int fd = 0; fd < STANDARD_COUNT; fd++) {
        tracee_stat_descriptor(owner, fd, &made->streams[fd]);
        made->passed[fd] = g_byte_array_new();
    }
    return made;
}

struct chronicle *chronicle_ref(struct chronicle *chronicle)
{
    return chronicle ? g_rc_box_acquire(chronicle) : NULL;
}

static void clear(void *arg)
{
    struct chronicle *chronicle = arg;
    for (int fd = 0; fd < STANDARD_COUNT; fd++)
        g_byte_array_unref(chronicle->passed[fd]);
    g_ptr_array_unref(chronicle->entries);
    g_hash_table_unref(chronicle->by_path);
    chronicle_unref(chronicle->outer);
}

void chronicle_unref(struct chronicle *chronicle)
{
    if (chronicle)
        g_rc_box_release_full(chronicle, clear);
}

static void spoil(struct chronicle *chronicle, const char *what)
{
    chronicle->spoiled = chronicle->spoiled ? chronicle->spoiled : what;
    g_hash_table_remove_all(chronicle->by_path);
    g_ptr_array_set_size(chronicle->entries, 0);
}

void chronicle_spoil(struct chronicle *chronicle, const char *what)
{
    for (struct chronicle *each = chronicle; each; each = each->outer)
        spoil(each, what);
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_same_state(const struct stat *one, const struct stat *other)
{
    return (one->st_mode & S_IFMT) == (other->st_mode & S_IFMT) &&
           (!S_ISREG(one->st_mode) || one->st_size == other->st_size);
}

/* A name that a call is about to change. */
struct change {
    const char *path, *host;
    struct stat status;
    bool keeps_contents, keeps_name;
};

static bool keep_contents(struct chronicle *chronicle, struct entry *entry, const char *host)
{
    char *bytes;
    size_t size, wanted = (size_t)entry->before.st_size;
    chronicle->kept += entry->after.st_size;
    if (chronicle->kept > JOURNAL_MOST_BYTES || !g_file_get_contents(host, &bytes, &size, NULL))
        return false;
    entry->contents = g_bytes_new_take(bytes, MIN(size, wanted));
    return size >= wanted;
}

/* Returns false if the change could not be undone. */
static bool prepare(struct chronicle *chronicle, const struct change *change)
{
    const struct stat *now = &change->status;
    struct entry *entry = g_hash_table_lookup(chronicle->by_path, change->path);
    if (!entry) {
        entry = g_memdup2(&(struct entry){change->path, *now, .after = *now}, sizeof *entry);
        g_ptr_array_add(chronicle->entries, entry);
        g_hash_table_insert(chronicle->by_path, (char *)change->path, entry);
    }
    if (chronicle->entries->len > MOST_FILES || !is_same_state(&entry->after, now))
        return false;
    if (!entry->before.st_mode || change->keeps_contents || !now->st_mode || S_ISDIR(now->st_mode))
        return true;
    return S_ISREG(now->st_mode) && (change->keeps_name || now->st_nlink == 1) &&
           (entry->contents || keep_contents(chronicle, entry, change->host));
}

static struct stat status_of(const struct spot *at)
{
    return at->file.original ? at->file.status : (struct stat){0};
}

static bool only_appends(const struct trap *trap)
{
    return trap->row->handle == alter_open && trap->row->flags &&
           (trap_flags(trap) & (O_APPEND | O_TRUNC)) == O_APPEND;
}

static void before_change(struct chronicle *chronicle, const struct trap *trap,
                          const struct spot *at)
{
    long (*handle)(struct trap *) = trap->row->handle;
    struct change change = {g_intern_string(at->path),
                            at->file.original ? layer_file_host(&at->file) : NULL, status_of(at),
                            only_appends(trap) || handle == names_make || handle == names_link ||
                                handle == alter_attributes,
                            handle == alter_open || handle == alter_size};
    bool moves_folder = handle == names_rename && S_ISDIR(change.status.st_mode);
    for (struct chronicle *each = chronicle; each; each = each->outer)
        if (!each->spoiled && (moves_folder || !prepare(each, &change)))
            spoil(each, change.path);
}

static void after_change(struct chronicle *chronicle, G_GNUC_UNUSED const struct trap *trap,
                         const struct spot *at)
{
    for (struct chronicle *each = chronicle; each; each = each->outer) {
        struct entry *entry = g_hash_table_lookup(each->by_path, g_intern_string(at->path));
        if (entry)
            entry->after = status_of(at);
    }
}

typedef void name_function(struct chronicle *chronicle, const struct trap *trap,
                           const struct spot *at);

/* Writing to a device or a pipe changes no file. */
static void visit_name(struct chronicle *chronicle, struct trap *trap, int argument,
                       enum walk_mode mode, name_function *visit)
{
    g_auto(spot) at = {0};
    if (trap_walk(trap, argument, mode, &at) == 0 && at.ending == SPOT_NAME &&
        !viewpoint_is_kernels(at.path) &&
        (mode == WALK_NAME || !at.file.original || S_ISREG(at.file.status.st_mode)))
        visit(chronicle, trap, &at);
}

static void visit_changed_names(struct chronicle *chronicle, struct trap *trap,
                                name_function *visit)
{
    const struct trap_row *row = trap->row;
    if (!row || !row->path)
        return;
    bool opens = row->handle == alter_open &&
                 (!row->flags || trap_flags(trap) & (O_ACCMODE | O_CREAT | O_TRUNC));
    if (opens || row->handle == alter_size || row->handle == alter_attributes)
        visit_name(chronicle, trap, row->path, WALK_FOLLOW, visit);
    if (row->handle == names_make || row->handle == names_remove || row->handle == names_rename)
        visit_name(chronicle, trap, row->path, WALK_NAME, visit);
    if (row->handle == names_rename || row->handle == names_link)
        visit_name(chronicle, trap, row->path + 1 + row->at, WALK_NAME, visit);
}

void chronicle_call_begins(struct chronicle *chronicle, struct trap *trap)
{
    visit_changed_names(chronicle, trap, before_change);
}

static void keep_passed(struct chronicle *chronicle, int fd, struct tracee *tracee, long size)
{
    GByteArray *passed = chronicle->passed[fd];
    unsigned length = passed->len;
    bool fits = length + size <= JOURNAL_MOST_BYTES;
    if (fits)
        g_byte_array_set_size(passed, length + (unsigned)size);
    if (fits && tracee_read(tracee, tracee->given.rsi, passed->data + length, (size_t)size))
        return;
    g_byte_array_set_size(passed, length);
    chronicle->has_lost_input |= fd == STDIN_FILENO;
}

static void note_read(struct chronicle *chronicle, struct tracee *tracee, const struct stat *file,
                      long size)
{
    for (struct chronicle *each = chronicle; each && !S_ISREG(file->st_mode); each = each->outer) {
        if (!is_same_file(file, &each->streams[STDIN_FILENO]) || each->has_lost_input)
            continue;
        if (tracee->given.orig_rax == SYS_read)
            keep_passed(each, STDIN_FILENO, tracee, size);
        else
            each->has_lost_input = true;
    }
}

/* Returns false unless the file is known, and has grown by no more than this write. A `size` of 0
 * is for a change in any place. */
static bool note_growth(const struct chronicle *chronicle, const struct stat *file, long size)
{
    for (unsigned i = chronicle->entries->len; i-- > 0;) {
        struct entry *entry = chronicle->entries->pdata[i];
        if (!is_same_file(&entry->after, file))
            continue;
        bool only_grows = entry->before.st_mode && !entry->contents;
        bool is_known = size == 0 ? !only_grows : file->st_size <= entry->after.st_size + size;
        entry->after = *file;
        return is_known;
    }
    return file->st_nlink == 0;
}

static void note_write(struct chronicle *chronicle, struct tracee *tracee, int fd, long size)
{
    struct stat file;
    if (tracee_stat_descriptor(tracee->id, fd, &file) != 0)
        return;
    for (struct chronicle *each = chronicle; each; each = each->outer) {
        bool is_output = is_same_file(&file, &each->streams[STDOUT_FILENO]) ||
                         is_same_file(&file, &each->streams[STDERR_FILENO]);
        if (is_output && (fd == STDOUT_FILENO || fd == STDERR_FILENO) &&
            tracee->process->id == each->owner && tracee->given.orig_rax == SYS_write)
            keep_passed(each, fd, tracee, size);
        if (!is_output && !each->spoiled && S_ISREG(file.st_mode) &&
            !note_growth(each, &file, size))
            spoil(each, "a write to a file that another process has open too");
    }
}

static void note_transfer(struct chronicle *chronicle, struct tracee *tracee, long result)
{
    const struct user_regs_struct *given = &tracee->given;
    long number = (long)given->orig_rax;
    struct stat file;
    if ((number == SYS_read || number == SYS_readv || number == SYS_recvfrom ||
         number == SYS_splice) &&
        result > 0 && tracee_stat_descriptor(tracee->id, (int)given->rdi, &file) == 0)
        note_read(chronicle, tracee, &file, result);
    if (result > 0 && (number == SYS_write || number == SYS_writev || number == SYS_sendfile))
        note_write(chronicle, tracee, (int)given->rdi, result);
    else if (result > 0 && (number == SYS_copy_file_range || number == SYS_splice))
        note_write(chronicle, tracee, (int)given->rdx, result);
    else if (number == SYS_pwrite64 || number == SYS_pwritev || number == SYS_pwritev2 ||
             number == SYS_ftruncate || number == SYS_fallocate)
        note_write(chronicle, tracee, (int)given->rdi, 0);
}

void chronicle_call_ends(struct chronicle *chronicle, struct tracee *tracee, long result)
{
    if (result < 0)
        return;
    struct trap trap = {tracee, calls_find(tracee->given.orig_rax), tracee_viewpoint(tracee),
                        .registers = tracee->given};
    visit_changed_names(chronicle, &trap, after_change);
    note_transfer(chronicle, tracee, result);
}

void chronicle_note_use(struct chronicle *chronicle, const struct stat *file)
{
    for (unsigned i = 0; chronicle && i < chronicle->entries->len; i++) {
        const struct entry *entry = chronicle->entries->pdata[i];
        if (S_ISREG(entry->after.st_mode) && is_same_file(&entry->after, file) &&
            !is_same_file(&entry->before, file))
            spoil(chronicle, entry->path);
    }
}

static void put(FILE *out, struct journal_record record, const char *path, const void *bytes)
{
    fwrite(&record, sizeof record, 1, out);
    fwrite(path, strlen(path) + 1, 1, out);
    if (bytes)
        fwrite(bytes, record.size, 1, out);
}

static void put_entry(FILE *out, const struct entry *entry)
{
    size_t size = 0;
    const void *bytes = entry->contents ? g_bytes_get_data(entry->contents, &size) : NULL;
    bool has_grown = S_ISREG(entry->before.st_mode) && !entry->contents;
    put(out,
        (struct journal_record){has_grown ? JOURNAL_GROWN_FILE : JOURNAL_FILE, size, entry->before,
                                entry->after},
        entry->path, bytes);
}

void chronicle_hand_over(struct chronicle *chronicle, pid_t process, int fd)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", process, fd);
    FILE *out = chronicle && chronicle->owner == process ? fopen(link, "w") : NULL;
    if (!out)
        return;
    for (int stream = 0; stream < STANDARD_COUNT; stream++)
        put(out,
            (struct journal_record){JOURNAL_INPUT + (unsigned)stream,
                                    .size = chronicle->passed[stream]->len},
            "", chronicle->passed[stream]->data);
    if (chronicle->has_lost_input)
        put(out, (struct journal_record){.kind = JOURNAL_LOST_INPUT}, "", NULL);
    if (chronicle->spoiled)
        put(out, (struct journal_record){.kind = JOURNAL_SPOILED}, chronicle->spoiled, NULL);
    for (unsigned i = 0; i < chronicle->entries->len; i++)
        put_entry(out, chronicle->entries->pdata[i]);
    fclose(out);
}
