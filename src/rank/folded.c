#include "rank/folded.h"

#include "base/home.h"

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each repeat of the pages is a mapping, and Linux allows only so many. */
enum { SMALLEST_REPEAT = 4 << 20, MOST_REPEATS = 64 };

bool folded_map(char *begin, char *end)
{
    static PER_PROCESS int pages = -1;
    if (pages < 0) {
        pages = memfd_create("farside-folded", MFD_CLOEXEC);
        if (pages < 0 || ftruncate(pages, (off_t)FOLDED_LARGEST / MOST_REPEATS) != 0)
            return false;
    }
    size_t page = (size_t)getpagesize();
    begin += -(uintptr_t)begin % page;
    end -= (uintptr_t)end % page;
    size_t size = begin < end ? (size_t)(end - begin) : 0, repeat = SMALLEST_REPEAT;
    while (repeat * MOST_REPEATS < size)
        repeat *= 2;
    for (size_t done = 0; done < size; done += repeat)
        if (mmap(begin + done, MIN(repeat, size - done), PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_FIXED, pages, 0) == MAP_FAILED)
            return false;
    return true;
}
