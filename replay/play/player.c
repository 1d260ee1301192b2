#include "replay/play/player.h"

#include "base/fetch.h"
#include "base/message.h"
#include "mpi/core/poll.h"
#include "rank/posix_io.h"
#include "replay/play/calls.h"
#include "replay/play/children.h"

#include <math.h>

enum { LONGEST_LOOP = 4096 };

site_id player_site(const struct player *player, uint32_t number)
{
    struct player_job *job = player->job;
    if (number && !job->sites[number])
        job->sites[number] = site_of_text(trace_reader_site(job->source->reader, number));
    return job->sites[number];
}

void player_fail(const struct player *player, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    site_id site = player_site(player, player->record->site);
    message_fatal("%s: rank %d, record %" G_GINT64_FORMAT "%s%s%s: %s %s",
                  player->job->source->path, player->cursor.rank, player->records_read,
                  site ? " (" : "", site ? site_describe(site) : "", site ? ")" : "",
                  trace_ops()[player->record->op].name, cause);
}

char *player_text(const int64_t *list)
{
    char *text = g_malloc0((size_t)list[0] + 1);
    for (int64_t i = 0; i < list[0]; i++)
        text[i] = (char)list[i + 1];
    return text;
}

bool player_read(struct player *player, struct trace_record *record)
{
    const struct source *source = player->job->source;
    if (trace_reader_next(source->reader, &player->cursor, record)) {
        player->records_read++;
        return true;
    }
    g_autoptr(GError) error = NULL;
    if (!source_check(source, &error))
        message_fatal("%s", error->message);
    return false;
}

void player_refuse_negative(const struct player *player, const struct trace_record *record)
{
    const struct trace_op *op = &trace_ops()[record->op];
    const int64_t *at = record->values;
    for (int i = 0; i < op->field_count; at += trace_field_width(&op->fields[i++], at))
        if (*at < 0 || *at > INT64_MAX / 2)
            player_fail(player, "has %s=%" G_GINT64_FORMAT ", which is out of range",
                        op->fields[i].name, *at);
}

/* A time with no speed is the same on any core, unless the record says what memory it uses. */
static sim_time fixed_time_of(const int64_t *values)
{
    bool is_plain = values[COMPUTE_TRAFFIC] == 0 && values[COMPUTE_PAGES] == 0;
    return values[COMPUTE_SPEED] == 0 && is_plain ? values[COMPUTE_TIME] : 0;
}

/* The rest of a record of computing, on the running rank's core. */
static struct work work_of(const struct player *player, const int64_t *values)
{
    double own_speed = rank_host(rank_current)->speed;
    int64_t speed = values[COMPUTE_SPEED];
    double scale = speed == 0 || speed == llround(own_speed) ? 1 : (double)speed / own_speed;
    if (speed != 0 && !platform_is_built_in(mpi.platform))
        scale *= player->job->speed_factor;
    double seconds = time_to_seconds(values[COMPUTE_TIME] - fixed_time_of(values)) * scale +
                     (double)values[COMPUTE_FLOPS] / own_speed;
    return (struct work){time_from_seconds(seconds),
                         time_from_seconds(time_to_seconds(values[COMPUTE_MEMORY_TIME]) * scale),
                         values[COMPUTE_TRAFFIC], values[COMPUTE_WORKING_SET],
                         values[COMPUTE_PAGES]};
}

static bool computing_is_free(const struct player *player)
{
    return player->job->measured && mpi.settings->compute_mode == COMPUTE_OFF;
}

static void play_compute(const struct player *player, const int64_t *values)
{
    if (computing_is_free(player))
        return;
    rank_compute_time(fixed_time_of(values));
    rank_compute_work(work_of(player, values));
}

struct burst_event player_computing(const struct player *player, const int64_t *values)
{
    if (computing_is_free(player))
        return (struct burst_event){0};
    struct burst_event burst = rank_burst_of_work(rank_current, work_of(player, values));
    burst.work.time = burst.duration += fixed_time_of(values);
    return burst;
}

static const char *interned_text(const int64_t *list)
{
    g_autofree char *text = player_text(list);
    return g_intern_string(text);
}

struct posix_call player_posix_call(const struct trace_record *record)
{
    const struct trace_op *op = &trace_ops()[record->op];
    int64_t numbers[TRACE_POSIX_PATH] = {0};
    const char *path = NULL, *new_path = NULL;
    const int64_t *at = record->values;
    for (int i = 0; i < op->field_count; at += trace_field_width(&op->fields[i++], at)) {
        int member = op->fields[i].parameter;
        if (op->fields[i].type == TRACE_TEXT)
            *(member == TRACE_POSIX_PATH ? &path : &new_path) = interned_text(at);
        else
            numbers[member] = *at;
    }
    return (struct posix_call){(enum posix_op)(record->op - TRACE_POSIX),
                               (int)numbers[TRACE_POSIX_FILE],
                               (unsigned)numbers[TRACE_POSIX_FLAGS],
                               numbers[TRACE_POSIX_OFFSET],
                               numbers[TRACE_POSIX_BYTES],
                               path,
                               new_path,
                               numbers[TRACE_POSIX_REQUEST]};
}

static void play_posix(struct player *player, const struct trace_record *record, site_id site)
{
    struct posix_call call = player_posix_call(record);
    if (call.op == POSIX_CUE || call.op == POSIX_FOLLOW)
        children_load(player);
    posix_io_perform(&call, site);
}

/* Returns whether it was a poll that found something. */
static bool play_once(struct player *player, const struct trace_record *record)
{
    player->record = record;
    site_id site = player_site(player, record->site);
    rank_set_call_site(site);
    if (record->op < CALL_ID_COUNT)
        return calls_play(player, record);
    player_refuse_negative(player, record);
    if (record->op == TRACE_COMPUTE)
        play_compute(player, record->values);
    else if (record->op == TRACE_SLEEP)
        rank_sleep(record->values[0]);
    else if (record->op >= TRACE_POSIX)
        play_posix(player, record, site);
    else
        player_fail(player, "cannot be inside a loop");
    return false;
}

static bool must_succeed(const struct trace_record *record)
{
    return trace_ops()[record->op].poll && !record->failed && !trace_record_is_miss(record);
}

/* The length of a loop in which each record is a call that may poll; otherwise 0. */
static int polls_in(const struct trace_record *body, int length)
{
    for (int i = 0; i < length; i++)
        if (!trace_ops()[body[i].op].poll && (length > 1 || body[i].op >= CALL_ID_COUNT))
            return 0;
    return length;
}

static void play_until_success(struct player *player, const struct trace_record *body, int length)
{
    bool has_end = false;
    for (int i = 0; i < length; i++)
        has_end |= must_succeed(&body[i]);
    if (!has_end)
        player_fail(player, "has times=0, and no poll with flag=1 to end it");
    int polls = polls_in(body, length);
    for (bool over = false; !over; poll_end_turn()) {
        poll_may_repeat(polls, POLL_UNTIL_SUCCESS);
        for (int i = 0; i < length && !over; i++)
            over = play_once(player, &body[i]) && must_succeed(&body[i]);
    }
}

/* A poll that found something goes on until it does so again. */
G_GNUC_NO_INLINE static void play(struct player *player, const struct trace_record *record)
{
    if (must_succeed(record))
        play_until_success(player, record, 1);
    else
        play_once(player, record);
}

/* A loop that only waits is over when one of its polls finds something. */
static void play_repeatedly(struct player *player, const struct trace_record *body, int length,
                            int64_t times)
{
    bool waits = true;
    for (int i = 0; i < length; i++)
        waits &= body[i].op == TRACE_SLEEP || body[i].op == TRACE_COMPUTE ||
                 trace_record_is_miss(&body[i]);
    int polls = waits || length == 1 ? polls_in(body, length) : 0;
    bool over = false;
    for (int64_t round = 0; round < times && !over; round += 1 + poll_end_turn()) {
        poll_may_repeat(polls, times - round - 1);
        for (int i = 0; i < length && !over; i++)
            if (waits)
                over = play_once(player, &body[i]);
            else
                play(player, &body[i]);
    }
}

G_GNUC_NO_INLINE static void play_loop(struct player *player, const struct trace_record *record)
{
    player->record = record;
    player_refuse_negative(player, record);
    if (record->values[0] < 1 || record->values[0] > LONGEST_LOOP)
        player_fail(player, "must have from 1 to %d records", LONGEST_LOOP);
    int length = (int)record->values[0];
    g_autofree struct trace_record *body = g_new0(struct trace_record, (size_t)length);
    for (int i = 0; i < length; i++)
        if (!player_read(player, &body[i]))
            player_fail(player, "has %d records, and only %d follow", length, i);
    if (record->values[1] == 0)
        play_until_success(player, body, length);
    else
        play_repeatedly(player, body, length, record->values[1]);
    for (int i = 0; i < length; i++)
        trace_record_clear(&body[i]);
}

/* Returns false at the end of the trace. Otherwise `record` is the first that needs more. */
static bool play_plain_calls(struct player *player, struct trace_record *record)
{
    static struct trace_record shared; /* by all ranks, so that it stays in the cache */
    const struct trace_cursor *cursor = &player->cursor;
    do {
        fetch_line(player->objects.entries);
        if (!player_read(player, &shared))
            return false;
        const uint8_t *next = cursor->ahead.data + cursor->position;
        fetch_bytes(next, 2 * CACHE_LINE);
        rank_expect_input(next);
        player->record = &shared;
        rank_set_call_site(player_site(player, shared.site));
    } while (shared.op < CALL_ID_COUNT && calls_play_plain(player, &shared));
    trace_record_copy(record, &shared);
    return true;
}

static int play_rank(void *arg)
{
    struct player player = {.job = arg};
    player.cursor.rank = rank_current->place.rank - process_current()->job->first_rank;
    player.job->players[player.cursor.rank] = &player;
    struct trace_record record = {0};
    bool more;
    while ((more = play_plain_calls(&player, &record) && record.op != TRACE_CHILD) &&
           record.op != TRACE_EXIT)
        if (record.op == TRACE_LOOP)
            play_loop(&player, &record);
        else
            play(&player, &record);
    int status = more ? (int)record.values[0] : EXIT_SUCCESS;
    player.record = &record;
    if (more && player_read(&player, &record) && record.op != TRACE_CHILD)
        player_fail(&player, "comes after the rank's exit");
    if (record.op == TRACE_CHILD)
        children_load(&player);
    if (!more && process_current()->stage == PROCESS_INITIALIZED)
        play(&player, &(struct trace_record){.op = CALL_Finalize});
    player.job->players[player.cursor.rank] = NULL;
    trace_record_clear(&record);
    bytes_clear(&player.cursor.ahead);
    calls_forget(&player);
    return status;
}

/* What was measured for the built-in platform was counted at its nominal speed. */
static double speed_factor_of(const struct source *source)
{
    const char *text = trace_reader_value(source->reader, "host_speed");
    double speed = text ? g_ascii_strtod(text, NULL) : 0;
    return speed > 0 ? speed / PLATFORM_BUILT_IN_SPEED : 1;
}

struct rank_program player_program(const struct source *source)
{
    struct player_job *job = g_new(struct player_job, 1);
    *job = (struct player_job){
        .source = source,
        .speed_factor = speed_factor_of(source),
        .sites = g_new0(site_id, trace_reader_site_count(source->reader) + 1),
        .players = g_new0(struct player *, (size_t)trace_reader_ranks(source->reader)),
        .measured = g_strcmp0(trace_reader_value(source->reader, "compute"), "measured") == 0};
    return (struct rank_program){play_rank, job};
}
