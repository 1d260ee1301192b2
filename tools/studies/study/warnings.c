#include "studies/study/warnings.h"

#include "base/message.h"

#include <stdio.h>
#include <string.h>

enum { MOST_WARNINGS = 10 };

struct tally {
    GPtrArray *texts; /* in the order of their first appearance; one more than is shown */
    unsigned runs[MOST_WARNINGS + 1];
};

static void count_warning(struct tally *tally, const char *text)
{
    unsigned index = tally->texts->len;
    if (!g_ptr_array_find_with_equal_func(tally->texts, text, g_str_equal, &index)) {
        if (index > MOST_WARNINGS)
            return;
        g_ptr_array_add(tally->texts, g_strdup(text));
    }
    tally->runs[index]++;
}

static void count_logged(struct tally *tally, const struct point *point)
{
    static const char prefix[] = "farside: warning: ";
    g_autofree char *path = g_build_filename(point->folder, "stderr", NULL), *line = NULL;
    FILE *log = fopen(path, "re");
    if (!log)
        return;
    for (size_t room = 0; getline(&line, &room, log) > 0;)
        if (g_str_has_prefix(line, prefix))
            count_warning(tally, g_strchomp(line + strlen(prefix)));
    fclose(log);
}

static void count_ignored_hints(struct tally *tally, JsonObject *summary)
{
    if (!summary || !json_object_has_member(summary, "io"))
        return;
    JsonArray *hints =
        json_object_get_array_member(json_object_get_object_member(summary, "io"), "ignored_hints");
    for (unsigned i = 0; i < json_array_get_length(hints); i++) {
        JsonObject *hint = json_array_get_object_element(hints, i);
        g_autofree char *text =
            g_strdup_printf("ignored hint %s=%s: %s", json_object_get_string_member(hint, "key"),
                            json_object_get_string_member(hint, "value"),
                            json_object_get_string_member(hint, "reason"));
        count_warning(tally, text);
    }
}

void study_pass_on_warnings(struct point *const *points, unsigned count)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    struct tally tally = {.texts = texts};
    for (unsigned i = 0; i < count; i++) {
        count_logged(&tally, points[i]);
        count_ignored_hints(&tally, points[i]->summary);
    }
    for (unsigned i = 0; i < MIN(texts->len, MOST_WARNINGS); i++) {
        g_autofree char *share = g_strdup_printf(" in %u of %u runs", tally.runs[i], count);
        message_print("warning%s: %s", tally.runs[i] < count ? share : "", (char *)texts->pdata[i]);
    }
    if (texts->len > MOST_WARNINGS)
        message_print("there are more warnings; --keep keeps each run's log");
}
