#include "rank/children/supervision.h"

#include "base/home.h"
#include "base/message.h"
#include "models/storage/storage.h"
#include "overlay/overlay.h"
#include "rank/date.h"
#include "rank/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static PER_PROCESS int requests[2], replies[2];
static PER_PROCESS bool tried, watched;
static time_t script_date;

static GString *describe_terms(bool is_script)
{
    struct deed_terms terms = {requests[0], replies[1], .is_script = is_script};
    GString *text = g_string_new_len((const char *)&terms, sizeof terms);
    g_autoptr(GArray) folders = is_script ? NULL : storage_folders(rank_current->place.host);
    for (unsigned i = 0; folders && i < folders->len; i++) {
        struct storage_folder folder = g_array_index(folders, struct storage_folder, i);
        g_string_append_printf(text, "%s%c%s%c", folder.path, '\0', folder.mount, '\0');
    }
    return text;
}

bool supervision_make_pipes(GError **error)
{
    return (pipe2(requests, O_CLOEXEC) == 0 && pipe2(replies, O_CLOEXEC) == 0) ||
           error_set(error, "pipe: %s", g_strerror(errno));
}

static bool connect_to_supervisor(bool is_script, GError **error)
{
    g_autoptr(GString) text = describe_terms(is_script);
    int terms = memfd_create("farside-children", MFD_CLOEXEC);
    bool written = terms >= 0 && write(terms, text->str, text->len) == (ssize_t)text->len;
    bool connected = overlay_watch_children(written ? terms : -1, error);
    close(terms);
    close(replies[1]);
    return connected;
}

bool supervision_begin(void)
{
    if (tried || !ranks_settings()->rank_time_children)
        return watched;
    tried = true;
    g_autoptr(GError) error = NULL;
    watched = supervision_make_pipes(&error) && connect_to_supervisor(false, &error);
    if (!watched)
        message_warn_once("the ranks' child processes take no simulated time, as they cannot be "
                          "watched: %s",
                          error->message);
    return watched;
}

bool supervision_watch_script(GError **error)
{
    bool connected = connect_to_supervisor(true, error);
    close(requests[0]);
    close(requests[1]);
    close(replies[0]);
    return connected;
}

/* A script's date is the real one, as it may name files by it. */
void supervision_take_script(void)
{
    script_date = (time_t)(g_get_real_time() / G_USEC_PER_SEC) + 1;
    close(replies[1]);
    tried = watched = true;
}

static void receive(void *bytes, size_t size)
{
    for (size_t have = 0; have < size;) {
        ssize_t got = read(replies[0], (char *)bytes + have, size - have);
        if (got == 0 || (got < 0 && errno != EINTR))
            message_fatal("the supervisor of the ranks' child processes is lost\n  leave children "
                          "out with --set rank.time_children=off");
        have += (size_t)MAX(got, 0);
    }
}

static GArray *receive_deeds(void)
{
    uint64_t size;
    receive(&size, sizeof size);
    g_autofree char *log = g_malloc(size + 1);
    receive(log, size);
    GArray *deeds = g_array_new(FALSE, FALSE, sizeof(struct reported_deed));
    for (const char *at = log; at < log + size;) {
        struct reported_deed next;
        memcpy(&next.deed, at, sizeof next.deed);
        const char *path = at + sizeof next.deed, *new_path = strchr(path, '\0') + 1;
        at = strchr(new_path, '\0') + 1;
        next.path = g_intern_string(path);
        next.new_path = g_intern_string(new_path);
        g_array_append_val(deeds, next);
    }
    return deeds;
}

/* The kernel's SIGCHLD would reach whichever rank is in place, so it is dropped. */
MOVES GArray *supervision_ask(enum deed_request_kind kind, int brood, int released)
{
    IN_PROCESS(brood);
    sigset_t child_ends, before;
    sigemptyset(&child_ends);
    sigaddset(&child_ends, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ends, &before);
    struct deed_request request = {kind,
                                   brood,
                                   released,
                                   engine_now(),
                                   script_date ? script_date : ranks_date(),
                                   ranks_settings()->compute_mode == COMPUTE_MEASURED};
    G_GNUC_UNUSED ssize_t sent = write(requests[1], &request, sizeof request);
    GArray *deeds = receive_deeds();
    bool any_has_ended = false;
    for (unsigned i = 0; i < deeds->len; i++)
        any_has_ended |= g_array_index(deeds, struct reported_deed, i).deed.kind == DEED_END;
    if (any_has_ended)
        sigtimedwait(&child_ends, NULL, &(struct timespec){0});
    sigprocmask(SIG_SETMASK, &before, NULL);
    return deeds;
}
