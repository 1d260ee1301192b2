#include "summary/report/page.h"

#include "base/output.h"

#include <string.h>

#define DATA_START "<script type='application/json' id='runs' data-format='1'>["
#define DATA_END "]</script>"

#define EMBED(name, file) \
    extern const char name[] __attribute__((visibility("hidden"))); \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" file "\"\n.byte 0\n.popsection")

EMBED(page_style, "report.css");
EMBED(page_drawing, "drawing.js");
EMBED(page_script, "report.js");

bool page_write(const char *path, const char *runs, GError **error)
{
    /* JSON has "<" only inside strings, where this escape keeps it from ending the script. */
    g_auto(GStrv) pieces = g_strsplit(runs, "<", -1);
    g_autofree char *data = g_strjoinv("\\u003c", pieces);
    g_autofree char *page = g_strconcat(
        "<!DOCTYPE html>\n<html lang='en'><meta charset='utf-8'><title>Farside report</title>\n"
        "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
        "<link rel='icon' href='data:,'>\n<style>\n",
        page_style,
        "</style>\n<body><noscript>This report is drawn by JavaScript.</noscript>\n" DATA_START,
        data, DATA_END "\n<script>\n", page_drawing, page_script, "</script></body></html>\n",
        NULL);
    return output_write(path, page, error);
}

char *page_read_runs(const char *path, GError **error)
{
    g_autofree char *page = NULL;
    if (!g_file_get_contents(path, &page, NULL, error))
        return NULL;
    const char *start = strstr(page, DATA_START), *end = start ? strstr(start, DATA_END) : NULL;
    if (!end) {
        error_set(error, "%s is not a report that --report or `farside report` wrote", path);
        return NULL;
    }
    start += strlen(DATA_START);
    return g_strndup(start, (size_t)(end - start));
}
