/* The processor marks each page that it touches. Linux clears the marks of chosen pages, and tells
 * how many of all pages are marked. */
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
    int64_t cleared, marked;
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

/* The marks of pages that processes share come and go with the others' work. So among those, only
 * the mappings that are being sampled count. */
static int64_t marked_pages(void)
{
    static const char label[] = "Referenced:";
    g_autofree char *text = NULL;
    g_file_get_contents(home_transit ? "/proc/self/smaps" : "/proc/self/smaps_rollup", &text, NULL,
                        NULL);
    int64_t kib = -1;
    bool counts = true;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (home_transit && *line && !g_ascii_isupper(*line))
            counts = holds_a_place(line);
        else if (strncmp(line, label, strlen(label)) == 0)
            kib = MAX(kib, 0) + (counts ? g_ascii_strtoll(line + strlen(label), NULL, 10) : 0);
    return kib < 0 ? -1 : kib * 1024 / PAGE;
}

bool survey_begin(const struct holdings *holdings)
{
    if (holdings->bytes == 0)
        return false;
    choose_places(holdings);
    sum_lines(survey.sums);
    bool cleared = clear_marks();
    survey.marked = marked_pages();
    if (survey.marked >= 0 && (cleared || madvise(NULL, 0, MADV_COLD) == 0))
        return cleared; /* it is not if none of those places is mapped any more */
    message_warn_once("this host does not tell which pages are touched, as Linux does from 5.4 on, "
                      "so computing does not compete for caches or memory");
    return false;
}

struct survey_result survey_end(int64_t fresh_pages)
{
    int64_t marked = marked_pages() - survey.marked - fresh_pages;
    int64_t touched = survey.bytes / survey.cleared * CLAMP(marked, 0, survey.cleared);
    uint64_t sums[PLACES];
    sum_lines(sums);
    int changed = 0;
    for (int i = 0; i < PLACES; i++)
        changed += sums[i] != survey.sums[i];
    return (struct survey_result){MIN(touched + fresh_pages * PAGE, survey.bytes),
                                  survey.bytes / PLACES * changed};
}
