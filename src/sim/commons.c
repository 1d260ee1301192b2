#include "sim/commons.h"

#include "base/message.h"
#include "models/storage/sharing.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdio.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_RECORDS = 1 << 20, RECORD_WORDS = 8 << 20, LONGEST_WAIT_NS = 100000000 };

/* Only the pages that are touched take memory. A record is its name, and then its contents. */
static struct memory {
    struct commons commons;
    _Atomic uint32_t changes, waiting, words_used, record_count;
    _Atomic uint32_t index[2 * MOST_RECORDS]; /* by the hash of a name: its first word, plus 1 */
    uint64_t words[RECORD_WORDS];
} * memory;

static bool attach(int id)
{
    void *attached = shmat(id, NULL, 0);
    memory = (intptr_t)attached == -1 ? NULL : attached;
    return memory;
}

/* Unlike a file, this does not count towards ulimit -f. It goes with the last process that has it.
 */
char *commons_make(void)
{
    int id = shmget(IPC_PRIVATE, sizeof *memory, SHM_NORESERVE | S_IRUSR | S_IWUSR);
    bool made = attach(id);
    shmctl(id, IPC_RMID, NULL);
    return made ? g_strdup_printf("%d", id) : NULL;
}

struct commons *commons_open(const char *name)
{
    if (name && !memory && !attach((int)strtol(name, NULL, 10)))
        message_fatal("cannot map what the script's programs share: %s", g_strerror(errno));
    return name ? &memory->commons : NULL;
}

static size_t words_for(size_t size)
{
    return (size + sizeof *memory->words - 1) / sizeof *memory->words;
}

static uint32_t add_record(const char *name, size_t size)
{
    size_t words = MIN(words_for(strlen(name) + 1) + words_for(size), RECORD_WORDS);
    uint32_t first = atomic_fetch_add(&memory->words_used, (uint32_t)words);
    if (first + words >= RECORD_WORDS || atomic_fetch_add(&memory->record_count, 1) >= MOST_RECORDS)
        message_fatal("the programs of a script may use at most %d storage targets and metadata "
                      "servers, or fewer if those have many threads",
                      MOST_RECORDS);
    memcpy(&memory->words[first], name, strlen(name) + 1);
    return first + 1;
}

void *commons_find(const char *name, size_t size)
{
    for (size_t at = g_str_hash(name);; at++) {
        _Atomic uint32_t *entry = &memory->index[at % G_N_ELEMENTS(memory->index)];
        if (*entry == 0)
            atomic_compare_exchange_strong(entry, &(uint32_t){0}, add_record(name, size));
        uint64_t *record = &memory->words[*entry - 1];
        if (g_str_equal(record, name))
            return record + words_for(strlen(name) + 1);
    }
}

uint32_t commons_count_changes(void)
{
    return memory->changes;
}

void commons_await_change(uint32_t count)
{
    memory->waiting++;
    syscall(SYS_futex, &memory->changes, FUTEX_WAIT, count, &(struct timespec){0, LONGEST_WAIT_NS});
    memory->waiting--;
}

void commons_tell_of_change(void)
{
    memory->changes++;
    if (memory->waiting > 0)
        syscall(SYS_futex, &memory->changes, FUTEX_WAKE, INT_MAX);
}

void commons_close(void)
{
    memory->commons.is_closed = true;
    commons_tell_of_change();
}

void commons_put_files(const struct seat *seat, GByteArray *bytes)
{
    FILE *file = fopen(seat->files, "we");
    bool written = file && (bytes->len == 0 || fwrite(bytes->data, bytes->len, 1, file) == 1);
    g_byte_array_unref(bytes);
    if ((!file || fclose(file) != 0 || !written) && !memory->commons.is_closed)
        message_fatal("cannot pass the modelled files on within the script: %s", g_strerror(errno));
}

void commons_take_files(const struct seat *seat)
{
    g_autofree char *bytes = NULL;
    g_autoptr(GError) error = NULL;
    size_t size = 0;
    if (g_file_get_contents(seat->files, &bytes, &size, &error))
        storage_take_over(bytes, size);
    else if (!memory->commons.is_closed)
        message_fatal("cannot take over the script's modelled files: %s", error->message);
}
