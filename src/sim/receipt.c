#include "sim/receipt.h"

#include "base/message.h"
#include "base/output.h"
#include "overlay/overlay.h"
#include "summary/json_text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static char *own_receipt;
static int locked = -1;

static int open_receipt(void)
{
    return own_receipt ? open(own_receipt, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
}

/* An entry is a process id, a start or a summary, and a zero byte. One write keeps it whole. */
static void add_entry_and_close(int receipt, const char *summary)
{
    if (receipt < 0)
        return;
    g_autofree char *entry = g_strdup_printf("%ld %s", syscall(SYS_getpid), summary);
    if (write(receipt, entry, strlen(entry) + 1) < 0)
        message_print("cannot report to the launcher: %s", g_strerror(errno));
    flock(receipt, LOCK_UN);
    close(receipt);
}

void receipt_sign(const char *path, sim_time start)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, start);
    own_receipt = g_strdup(path);
    add_entry_and_close(open_receipt(), text);
}

static char *read_all(const char *path, const char **end)
{
    char *text = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &text, &size, NULL))
        text = g_strdup("");
    *end = text + size;
    return text;
}

static int count_ended(void)
{
    const char *end;
    g_autofree char *text = read_all(own_receipt, &end);
    int count = 0;
    for (const char *entry = text; entry < end; entry += strlen(entry) + 1)
        count += strchr(entry, '{') != NULL;
    return count;
}

char *receipt_folder_for(const char *output)
{
    return g_strconcat(output, ".programs", NULL);
}

static char *numbered(const char *output, int number)
{
    g_autofree char *folder = receipt_folder_for(output), *name = g_path_get_basename(output);
    return g_strdup_printf("%s/%d-%s", folder, number, name);
}

static void remove_older_runs(const char *output, int first)
{
    for (bool found = true; found; first++) {
        g_autofree char *path = numbered(output, first);
        found = unlink(path) == 0;
    }
}

/* A pipe or a device takes each program's in turn, and the script may have moved a file itself. */
static bool set_aside(const char *output, int number)
{
    g_autofree char *file = output ? realpath(output, NULL) : NULL;
    if (!file || !output_is_own_file(output))
        return true;
    g_autofree char *folder = receipt_folder_for(output), *aside = numbered(output, number);
    remove_older_runs(output, number + 1);
    overlay_keep(aside);
    if ((mkdir(folder, ACCESSPERMS) == 0 || errno == EEXIST) && rename(file, aside) == 0)
        return true;
    message_print("cannot keep the previous program's %s as %s: %s", output, aside,
                  g_strerror(errno));
    return false;
}

bool receipt_begin_outputs(const struct run_description *run)
{
    if ((locked = open_receipt()) < 0)
        return true;
    while (flock(locked, LOCK_EX) != 0 && errno == EINTR)
        continue;
    int ended = count_ended();
    return ended == 0 || (set_aside(run->trace_path, ended) && set_aside(run->report_path, ended) &&
                          set_aside(run->accesses_path, ended));
}

void receipt_end_outputs(JsonObject *summary)
{
    g_autofree char *text = locked >= 0 ? json_text_of(summary) : NULL;
    add_entry_and_close(locked, text);
}

static void clear_entry(void *entry)
{
    g_clear_pointer(&((struct receipt_entry *)entry)->summary, json_object_unref);
}

GArray *receipt_read(const char *path)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct receipt_entry));
    g_array_set_clear_func(entries, clear_entry);
    const char *end;
    g_autofree char *text = read_all(path, &end);
    for (char *at = text; at < end; at += strlen(at) + 1) {
        struct receipt_entry entry = {.process = (int)strtol(at, &at, 10)};
        entry.summary = json_text_parse(at);
        entry.start = g_ascii_strtoll(at, NULL, 10);
        g_array_append_val(entries, entry);
    }
    return entries;
}
