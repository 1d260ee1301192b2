#include "check/finding.h"

#include "base/message.h"

#include <string.h>

static GHashTable *sites[FINDING_KIND_COUNT];

static void *key_of(struct finding finding)
{
    return GSIZE_TO_POINTER((uint64_t)finding.first << 32 | finding.second);
}

bool finding_was_asked(struct finding finding)
{
    return sites[finding.kind] && g_hash_table_contains(sites[finding.kind], key_of(finding));
}

/* Two sites may lie on one line, but finding a site's line is slow: so sites are compared first. */
bool finding_is_new(struct finding finding)
{
    static GHashTable *lines;
    if (!lines)
        lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!sites[finding.kind])
        sites[finding.kind] = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_add(sites[finding.kind], key_of(finding)))
        return false;
    const char *a = site_describe(finding.first), *b = site_describe(finding.second);
    bool ascending = strcmp(a, b) < 0;
    return g_hash_table_add(
        lines, g_strdup_printf("%d\n%s\n%s", finding.kind, ascending ? a : b, ascending ? b : a));
}

void finding_report(struct finding finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    message_print("%s", message);
    finding_event_emit(
        &(struct finding_event){finding.kind, {finding.first, finding.second}, message});
}
