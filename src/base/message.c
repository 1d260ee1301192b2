#include "base/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void (*fatal_finish)(const char *message);

#define FORMAT_INTO(text, format) \
    va_list arguments; \
    va_start(arguments, format); \
    g_autofree char *text = g_strdup_vprintf(format, arguments); \
    va_end(arguments)

void message_write(const char *text)
{
    dprintf(STDERR_FILENO, "%s", text);
}

void message_print(const char *format, ...)
{
    FORMAT_INTO(text, format);
    g_autofree char *line = g_strconcat("farside: ", text, "\n", NULL);
    message_write(line);
}

void message_warn_once(const char *format, ...)
{
    static GHashTable *printed;
    if (!printed)
        printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FORMAT_INTO(text, format);
    if (g_hash_table_add(printed, g_strdup(text)))
        message_print("warning: %s", text);
}

void message_fatal(const char *format, ...)
{
    FORMAT_INTO(text, format);
    message_print("%s", text);
    if (fatal_finish)
        fatal_finish(text);
    exit(EXIT_FAILURE);
}

void message_on_fatal(void (*finish)(const char *message))
{
    fatal_finish = finish;
}
