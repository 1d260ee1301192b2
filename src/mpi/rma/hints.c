/* The info keys of a window. */
#include "mpi/rma/window.h"

#include "base/message.h"

#include <string.h>

#define MEMORY_KINDS_KEY "mpi_assert_memory_alloc_kinds"
#define MEMORY_KIND_KEY "farside_memory_kind"

static const struct hint {
    const char *key;
    const char *usual;  /* NULL: it is reported only if it was set */
    const char *values; /* a regular expression */
    bool fixed;         /* once the window exists */
} hints[] = {
    {"no_locks", "false", "true|false", false},
    {"accumulate_ordering", "rar,raw,war,waw", "none|([rw]a[rw](, *|$))+", false},
    {"accumulate_ops", "same_op_no_op", "same_op|same_op_no_op", false},
    {"same_size", "false", "true|false", false},
    {"same_disp_unit", "false", "true|false", false},
    {"alloc_shared_noncontig", "false", "true|false", false},
    {"mpi_minimum_memory_alignment", NULL, "[0-9]+", true},
    {MEMORY_KIND_KEY, NULL, "host|device", true},
    {MEMORY_KINDS_KEY, NULL, ".*", true},
};

static bool is_valid(const struct hint *hint, const char *value)
{
    static PER_PROCESS GRegex *compiled[G_N_ELEMENTS(hints)];
    GRegex **regex = &compiled[hint - hints];
    if (!*regex) {
        g_autofree char *whole = g_strdup_printf("^(%s)$", hint->values);
        *regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    }
    return g_regex_match(*regex, value, 0, NULL);
}

static void take_hint(struct rma_window *window, const char *key, const char *value, bool creating)
{
    const struct hint *hint = hints;
    while (hint < hints + G_N_ELEMENTS(hints) && strcmp(hint->key, key) != 0)
        hint++;
    if (hint == hints + G_N_ELEMENTS(hints)) {
        message_warn_once("the window hint %s is not modelled, and has no effect", key);
    } else if (!is_valid(hint, value)) {
        message_warn_once("the window hint %s cannot be \"%s\", and has no effect", key, value);
    } else if (creating || !hint->fixed) {
        if (!window->hints)
            window->hints = info_new();
        info_set(window->hints, key, value);
    } else if (g_strcmp0(info_get(window->hints, key), value) != 0) {
        message_warn_once("the window hint %s has no effect once the window exists", key);
    }
}

bool window_hint_is_true(const struct info *info, const char *key)
{
    return g_strcmp0(info_get(info, key), "true") == 0;
}

void window_set_hints(struct rma_window *window, const struct info *info, bool creating)
{
    if (!info)
        return;
    for (int i = 0; i < info_count(info); i++)
        take_hint(window, info_key(info, i), info_get(info, info_key(info, i)), creating);
    const char *kinds = info_get(window->hints, MEMORY_KINDS_KEY);
    window->device = g_strcmp0(info_get(window->hints, MEMORY_KIND_KEY), "device") == 0 ||
                     (kinds && strstr(kinds, ":device"));
    window->no_locks = window_hint_is_true(window->hints, "no_locks");
    window->unordered = g_strcmp0(info_get(window->hints, "accumulate_ordering"), "none") == 0;
}

struct info *window_get_hints(const struct rma_window *window)
{
    struct info *used = info_new();
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++) {
        const char *value = info_get(window->hints, hints[i].key);
        if (value || hints[i].usual)
            info_set(used, hints[i].key, value ? value : hints[i].usual);
    }
    return used;
}
