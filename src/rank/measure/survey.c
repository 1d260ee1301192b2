/* The processor marks each page that it touches. Linux clears the marks of chosen pages, and tells
 * how many pages are marked. */
#include "rank/measure/survey.h"

#include "base/checksum.h"
#include "base/fetch.h"
#include "base/home.h"
#include "base/message.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PLACES = 256, PAGE = 4096 };

static PER_PROCESS struct {
    int64_t places[PLACES];
    uint64_t sums[PLACES]; /* of the cache line at each */
    int64_t bytes;         /* that the places stand for */
    int64_t cleared, unmarked;
} survey;

/* Equal steps would meet the same column of an array each time. */
static void choose_places(const struct holdings *holdings)
{
    const struct range *range = (const struct range *)holdings->ranges->data;
    int64_t passed = 0, part = holdings->bytes / PLACES;
    for (int i = 0; i < PLACES; i++) {
        int64_t offset = i * part + (int64_t)(checksum_add_word(0, (uint64_t)i) % (uint64_t)part);
        for (; offset - passed >= range_length(*range); range++)
            passed += range_length(*range);
        survey.places[i] = (range->begin + offset - passed) / CACHE_LINE * CACHE_LINE;
    }
    survey.bytes = holdings->bytes;
}

static void sum_lines(uint64_t *sums)
{
    int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    for (int i = 0; i < PLACES; i++) {
        char line[CACHE_LINE];
        bool is_there = pread(memory, line, sizeof line, survey.places[i]) == sizeof line;
        sums[i] = is_there ? checksum_add(0, line, sizeof line) : 0;
    }
    close(memory);
}

static bool clear_marks(void)
{
    bool any = false;
    survey.cleared = 0;
    for (int i = 0; i < PLACES; i++) {
        int64_t page = survey.places[i] / PAGE;
        if (i > 0 && page == survey.places[i - 1] / PAGE)
            continue;
        any |= madvise((void *)(page * PAGE), PAGE, MADV_COLD) == 0;
        survey.cleared++;
    }
    return any;
}

static bool holds_a_place(const char *heading)
{
    char *rest;
    int64_t begin = (int64_t)g_ascii_strtoull(heading, &rest, 16);
    int64_t end = (int64_t)g_ascii_strtoull(rest + 1, NULL, 16);
    for (int i = 0; i < PLACES; i++)
        if (survey.places[i] >= begin && survey.places[i] < end)
            return true;
    return false;
}

/* The KiB that a line of smaps gives under that label, or else 0. */
static int64_t figure_of(const char *line, const char *label)
{
    return g_str_has_prefix(line, label) ? g_ascii_strtoll(line + strlen(label), NULL, 10) : 0;
}

/* Pages that are new or gone change nothing in this count. The marks of pages that processes share
 * come and go with the others' work, so among those only the mappings that are being sampled count.
 * Returns -1 if the host does not tell. */
static int64_t unmarked_pages(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(home_transit ? "/proc/self/smaps" : "/proc/self/smaps_rollup", &text,
                             NULL, NULL))
        return -1;
    int64_t kib = 0;
    bool counts = true;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (home_transit && *line && !g_ascii_isupper(*line))
            counts = holds_a_place(line);
        else if (counts)
            kib += figure_of(line, "Rss:") - figure_of(line, "Referenced:");
    return kib * 1024 / PAGE;
}

bool survey_begin(const struct holdings *holdings)
{
    if (holdings->bytes == 0)
        return false;
    choose_places(holdings);
    sum_lines(survey.sums);
    bool cleared = clear_marks();
    survey.unmarked = unmarked_pages();
    if (survey.unmarked >= 0 && (cleared || madvise(NULL, 0, MADV_COLD) == 0))
        return cleared; /* it is not if none of those places is mapped any more */
    message_warn_once("this host does not tell which pages are touched, as Linux does from 5.4 on, "
                      "so computing does not compete for caches or memory");
    return false;
}

struct survey_result survey_end(int64_t fresh_pages)
{
    int64_t marked = survey.unmarked - unmarked_pages();
    int64_t touched = survey.bytes / survey.cleared * CLAMP(marked, 0, survey.cleared);
    uint64_t sums[PLACES];
    sum_lines(sums);
    int changed = 0;
    for (int i = 0; i < PLACES; i++)
        changed += sums[i] != survey.sums[i];
    return (struct survey_result){MIN(touched + fresh_pages * PAGE, survey.bytes),
                                  survey.bytes / PLACES * changed};
}
