/* The program of a replayed rank: it reads the rank's records and does what each says. */
#pragma once

#include "event/rank.h"
#include "rank/rank.h"
#include "replay/import/source.h"
#include "trace/codec/map.h"

/* The source must last for the run. */
struct rank_program player_program(const struct source *source);

struct player_job {
    const struct source *source;
    site_id *sites;          /* by their number in the trace; filled as they are met */
    struct player **players; /* by rank; NULL before its start and after its end */
    double speed_factor;     /* on its speeds, away from the built-in platform */
    bool measured;           /* its computing was measured */
};

struct player {
    struct player_job *job;
    struct trace_cursor cursor;
    int64_t records_read;
    const struct trace_record *record; /* the one being played */
    struct map objects;                /* see objects.h */
    bool has_children;
};

/* Ends the run, naming the trace, the rank and the record. */
_Noreturn void player_fail(const struct player *player, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* False after the rank's last record. A corrupt trace ends the run. */
bool player_read(struct player *player, struct trace_record *record);

/* Fails if a field of a record that is no MPI call is out of range. */
void player_refuse_negative(const struct player *player, const struct trace_record *record);

site_id player_site(const struct player *player, uint32_t number);

/* What a record of computing takes on the running rank's host. */
struct burst_event player_computing(const struct player *player, const int64_t *values);

/* Its paths are interned. */
struct posix_call player_posix_call(const struct trace_record *record);

/* A field of text, as a string that the caller frees. */
char *player_text(const int64_t *list);
