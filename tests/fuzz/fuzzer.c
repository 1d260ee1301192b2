/* libFuzzer's way in to the parser that FUZZ_PARSER names. tools/fuzz runs it. */
#include "fuzz/parsers.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct parser *parser = parsers;
static int file;
static char *path;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    while (parser->name && g_strcmp0(parser->name, g_getenv("FUZZ_PARSER")) != 0)
        parser++;
    if (!parser->name)
        g_error("FUZZ_PARSER must name a folder of tests/fuzz/inputs");
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    file = memfd_create("input", 0);
    path = g_strdup_printf("/proc/self/fd/%d", file);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != (ssize_t)size)
        g_error("cannot store the input");
    g_autoptr(GError) error = NULL;
    bool accepted = parser->parse(path, &error);
    g_assert_true(accepted == !error);
    return 0;
}
