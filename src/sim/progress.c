#include "sim/progress.h"

#include "base/message.h"
#include "base/units.h"
#include "engine/engine.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_MICROSECONDS = 2000000, REFRESH_MICROSECONDS = 500000 };

static volatile sig_atomic_t caught;
static bool line_shown;

/* A later signal ends the process, for a rank that computes and never yields. One that follows
 * at once is the same request, sent to both the process and its group. The clock is read by the
 * system call, as libc's gives a running rank simulated time. */
static void interrupt(int number)
{
    static time_t first_seconds;
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    if (!caught)
        first_seconds = now.tv_sec;
    else if (now.tv_sec > first_seconds + 1)
        syscall(SYS_exit_group, PROGRESS_SIGNAL_STATUS + number);
    caught = number;
    engine_stop();
}

static void catch_unless_ignored(int number)
{
    struct sigaction before, action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

static void show_line(void)
{
    static gint64 last_time, next_time;
    static uint64_t last_events;
    gint64 now = g_get_monotonic_time();
    if (now < next_time)
        return;
    if (last_time) {
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        /* The cursor goes back to the start, so the program's next line replaces this one. */
        g_autofree char *line =
            g_strdup_printf("\033[Kfarside: at %s, %.1f million events/s, %s of memory\r",
                            units_format(time_to_seconds(engine_now()), UNIT_TIME).text,
                            (double)(engine.events_run - last_events) / (double)(now - last_time),
                            units_format((double)usage.ru_maxrss * 1024, UNIT_SIZE).text);
        message_write(line);
        line_shown = true;
    }
    next_time = now + (last_time ? REFRESH_MICROSECONDS : QUIET_MICROSECONDS);
    last_time = now;
    last_events = engine.events_run;
}

void progress_start(bool show_progress)
{
    catch_unless_ignored(SIGINT);
    catch_unless_ignored(SIGTERM);
    if (show_progress && isatty(STDERR_FILENO))
        engine_set_heartbeat(show_line);
}

int progress_stop(void)
{
    engine_set_heartbeat(NULL);
    if (line_shown)
        message_write("\033[K");
    line_shown = false;
    return caught;
}
