/* Darshan's DXT traces, as darshan-dxt-parser prints them. They list each read and write, by file
 * and rank, so they are sorted in memory into the order in which each rank made them. */
#include "base/simtime.h"
#include "replay/import/formats.h"

#include <stdio.h>
#include <string.h>

struct dxt_file {
    char *name;
    int number;
    bool has_posix;      /* then its MPI-IO segments are those same accesses, seen from above */
    int64_t read_end;    /* of all reads */
    sim_time first_read; /* TIME_NEVER if there is none */
    sim_time first_write;
    int creator; /* the rank of the first write */
    int rank;    /* that has it open, plus 1, while records are made */
    size_t last; /* that rank's last segment in it */
};

struct segment {
    struct dxt_file *file;
    int rank;
    bool write, posix;
    int64_t offset, bytes, line;
    sim_time start, end;
};

struct dxt {
    GHashTable *files; /* by name */
    struct dxt_file *file;
    GArray *segments;
    int64_t ranks;
    int64_t announced; /* reads and writes, by the counts above each list of segments */
    struct import *import;
    GString *first_host;
};

static void free_file(void *file)
{
    g_free(((struct dxt_file *)file)->name);
    g_free(file);
}

/* Of the rest of the log, what a replay should know and does not use. */
static void note_comment(struct dxt *dxt, const char *line)
{
    char module[32];
    long writes, reads;
    int end = 0;
    const char *host = g_str_has_prefix(line, "# DXT, rank:") ? strstr(line, "hostname:") : NULL;
    if (sscanf(line, "# *%*[A-Z]*: The %31s module contains incomplete data%n", module, &end) ==
            1 &&
        end)
        import_omit(dxt->import,
                    "Darshan says that its %s module is incomplete, so the replay may lack some of "
                    "the job's I/O\n  give Darshan more memory, or have it exclude files, and "
                    "trace the job again",
                    module);
    // NOLINTNEXTLINE(cert-err34-c): the widths keep them in range
    else if (sscanf(line, "# DXT, write_count: %9ld, read_count: %9ld", &writes, &reads) == 2)
        dxt->announced += writes + reads;
    else if (g_str_has_prefix(line, "# STDIO module:"))
        import_assume(dxt->import,
                      "DXT does not list I/O through stdio, whose time counts as computing");
    else if (g_str_has_prefix(line, "# DXT, Lustre stripe"))
        import_assume(dxt->import, "the log's Lustre stripes are not used: files get those of the "
                                   "modelled file system");
    else if (host && dxt->first_host->len == 0)
        g_string_assign(dxt->first_host, host);
    else if (host && !g_str_equal(host, dxt->first_host->str))
        import_assume(dxt->import, "the log's hosts are not used: place the ranks with "
                                   "--ranks-per-node or --hostfile");
}

static bool parse_comment(struct dxt *dxt, const char *comment, GError **error)
{
    static const char ranks_label[] = "# nprocs:", name_label[] = "file_name:";
    g_autoptr(GString) plain = g_string_new(comment);
    g_string_replace(plain, "\u00A0", " ", 0); /* as pasted from a web page */
    char *line = plain->str;
    note_comment(dxt, line);
    if (g_str_has_prefix(line, ranks_label) &&
        (!lines_parse_integer(g_strstrip(line + strlen(ranks_label)), &dxt->ranks) ||
         dxt->ranks < 1 || dxt->ranks > TRACE_MOST_RANKS))
        return error_set(error, "nprocs must be from 1 to %d", TRACE_MOST_RANKS);
    char *name = g_str_has_prefix(line, "# DXT, file_id:") ? strstr(line, name_label) : NULL;
    if (!name)
        return true;
    name = g_strstrip(name + strlen(name_label));
    if (!(dxt->file = g_hash_table_lookup(dxt->files, name))) {
        dxt->file = g_new(struct dxt_file, 1);
        *dxt->file = (struct dxt_file){.name = g_strdup(name),
                                       .number = (int)g_hash_table_size(dxt->files) + 1,
                                       .first_read = TIME_NEVER,
                                       .first_write = TIME_NEVER};
        g_hash_table_insert(dxt->files, dxt->file->name, dxt->file);
    }
    return true;
}

static bool parse_seconds(const char *word, sim_time *time)
{
    char *end;
    double seconds = g_ascii_strtod(word, &end);
    *time = seconds > 0 ? time_from_seconds(seconds) : 0;
    return !*end && seconds >= 0;
}

static bool parse_segment(struct dxt *dxt, line_reader *lines, GError **error)
{
    unsigned count = lines_split(lines);
    char **words = (char **)lines->words->pdata;
    struct segment segment = {.file = dxt->file, .line = lines->number};
    int64_t rank;
    if (count < 8 || !g_strv_contains((const char *[]){"X_POSIX", "X_MPIIO", NULL}, words[0]) ||
        !g_strv_contains((const char *[]){"read", "write", NULL}, words[2]) ||
        !lines_parse_integer(words[1], &rank) || !lines_parse_integer(words[4], &segment.offset) ||
        !lines_parse_integer(words[5], &segment.bytes) ||
        !parse_seconds(words[6], &segment.start) || !parse_seconds(words[7], &segment.end))
        return error_set(error, "expected a module, a rank, read or write, a segment's number, an "
                                "offset, a length, a start and an end");
    if (!dxt->file)
        return error_set(error, "no line \"# DXT, file_id: ..., file_name: ...\" comes before it");
    if (rank < 0 || rank >= (dxt->ranks ? dxt->ranks : TRACE_MOST_RANKS))
        return error_set(error, "the job has no rank %s", words[1]);
    if (segment.offset < -1 || segment.bytes < 0 ||
        MAX(segment.offset, segment.bytes) > INT64_MAX / 4)
        return error_set(error, "the offset or the length is out of range");
    segment.rank = (int)rank;
    segment.write = g_str_equal(words[2], "write");
    segment.posix = g_str_equal(words[0], "X_POSIX");
    if (segment.offset < 0 && segment.posix)
        return error_set(error, "the offset is negative");
    dxt->file->has_posix |= segment.posix;
    g_array_append_val(dxt->segments, segment);
    return true;
}

static int by_rank_and_time(const void *a, const void *b)
{
    const struct segment *x = a, *y = b;
    return x->rank != y->rank ? x->rank - y->rank : (x->start > y->start) - (x->start < y->start);
}

/* Drops what is listed twice, and works out which files existed. */
static bool survey(struct dxt *dxt, struct import *import, const char *path, GError **error)
{
    struct segment *all = (struct segment *)dxt->segments->data;
    unsigned kept = 0;
    if (dxt->announced > dxt->segments->len)
        import_omit(import,
                    "the file is incomplete: it announces %" G_GINT64_FORMAT
                    " reads and writes, and lists %u",
                    dxt->announced, dxt->segments->len);
    for (unsigned i = 0; i < dxt->segments->len; i++) {
        struct dxt_file *file = all[i].file;
        if (!all[i].posix && file->has_posix) {
            import_assume(import,
                          "MPI-IO is replayed as the POSIX calls that it made, so hints and "
                          "io.strategy change nothing");
            continue;
        }
        if (all[i].offset < 0)
            return error_set(error,
                             "%s:%" G_GINT64_FORMAT ": the segment has no offset, and its file has "
                             "no X_POSIX segments to replay instead",
                             path, all[i].line);
        if (!all[i].posix)
            import_assume(import, "MPI-IO segments are taken to be contiguous and independent");
        if (all[i].write && all[i].start < file->first_write) {
            file->first_write = all[i].start;
            file->creator = all[i].rank;
        } else if (!all[i].write) {
            file->first_read = MIN(file->first_read, all[i].start);
            file->read_end = MAX(file->read_end, all[i].offset + all[i].bytes);
        }
        all[kept++] = all[i];
    }
    g_array_set_size(dxt->segments, kept);
    g_array_sort(dxt->segments, by_rank_and_time);
    return kept > 0 || error_set(error, "%s lists no reads or writes; was DXT enabled?", path);
}

static void add_rank(struct import *import, const struct segment *segments, size_t count)
{
    import->rank = segments->rank;
    for (size_t i = 0; i < count; i++)
        segments[i].file->last = i;
    sim_time clock = 0;
    for (size_t i = 0; i < count; i++) {
        const struct segment *segment = &segments[i];
        struct dxt_file *file = segment->file;
        import->start = import->duration = import->site = 0;
        if (segment->start > clock)
            IMPORT(import, TRACE_COMPUTE, NUMBER(time, segment->start - clock));
        else if (segment->start < clock)
            import_assume(
                import,
                "accesses of one rank that overlap in time are replayed one after the other");
        clock = MAX(clock, segment->end);
        import_set_site(import, file->name);
        /* Nothing orders the ranks, so a read finds its data even if it now comes too soon. */
        bool creates = file->first_write <= file->first_read && file->creator == segment->rank &&
                       file->read_end == 0;
        if (file->rank != segment->rank + 1)
            IMPORT(import, TRACE_POSIX + POSIX_OPEN, NUMBER(file, file->number),
                   TEXT(path, file->name), NUMBER(flags, creates ? POSIX_CREATED : 0),
                   NUMBER(bytes, file->read_end));
        file->rank = segment->rank + 1;
        import->start = segment->start / TIME_NANOSECOND;
        import->duration = MAX(segment->end - segment->start, 0) / TIME_NANOSECOND;
        IMPORT(import, TRACE_POSIX + (segment->write ? POSIX_WRITE : POSIX_READ),
               NUMBER(file, file->number), NUMBER(offset, segment->offset),
               NUMBER(bytes, segment->bytes));
        import->start = import->duration = 0;
        if (file->last == i)
            IMPORT(import, TRACE_POSIX + POSIX_CLOSE, NUMBER(file, file->number));
    }
}

bool import_dxt(struct import *import, const char *path, GError **error)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file);
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
    g_autoptr(GString) host = g_string_new(NULL);
    struct dxt dxt = {.first_host = host, .files = files, .segments = segments, .import = import};
    g_autoptr(line_reader) lines = lines_open(path, error);
    for (char *line; lines && (line = lines_read(lines, error));)
        if (*line == '#' ? !parse_comment(&dxt, line, error)
                         : *line && !parse_segment(&dxt, lines, error))
            return lines_blame(lines, error);
    if (*error || !survey(&dxt, import, path, error))
        return false;
    import_assume(import, "DXT has no messages: the time between a rank's accesses is replayed as "
                          "computing, each file is open from its first access to its last, and a "
                          "rank ends with its last access");
    trace_writer_set(import->writer, "compute", "measured");
    import->ranks = (int)dxt.ranks;
    const struct segment *all = (const struct segment *)segments->data;
    for (size_t first = 0, end = 0; first < segments->len; first = end) {
        while (end < segments->len && all[end].rank == all[first].rank)
            end++;
        add_rank(import, all + first, end - first);
    }
    return true;
}
