#include "models/storage/setstripe.h"

#include <string.h>

enum { MOST_COMPONENTS = 64, MOST_FOR_EACH_TARGET = 32, LAST_TARGET = 65535, LEAST_BYTES = 4096 };
enum { MOST_ON_MDT = 1 << 30 };

struct reading {
    struct setstripe *request;
    struct setstripe_part part;
    GString *given; /* the letters of the options of `part` */
    bool deletes;
};

/* As lfs reads it: suffixes are powers of 1,024, and so small a number must have meant KiB. */
static bool read_size(const char *text, int64_t *size, GError **error)
{
    static const char prefixes[] = "kmgtp";
    char *unit;
    double bytes = g_ascii_strtod(text, &unit);
    const char *prefix = *unit ? strchr(prefixes, g_ascii_tolower(*unit)) : NULL;
    if (prefix) {
        bytes *= (double)(INT64_C(1) << 10 * (prefix - prefixes + 1));
        unit += 1 + (g_ascii_tolower(unit[1]) == 'i');
        unit += g_ascii_tolower(*unit) == 'b';
    }
    if (!g_ascii_isdigit(*text) || *unit || bytes > 0x1p62)
        return error_set(error, "it is no size, such as 64K, 4M or 1G");
    *size = (int64_t)(bytes < LEAST_BYTES ? bytes * 1024 : bytes);
    return *size % SETSTRIPE_UNIT == 0 || error_set(error, "it is not a multiple of 64K");
}

static bool read_number(const char *text, int least, int most, int *number, GError **error)
{
    char *end;
    gint64 value = g_ascii_strtoll(text, &end, g_str_has_prefix(text, "0x") ? 16 : 10);
    if (end == text || *end || value < least || value > most)
        return error_set(error, "\"%s\" is not a whole number from %d to %d", text, least, most);
    *number = (int)value;
    return true;
}

static bool read_count(struct reading *reading, const char *text, GError **error)
{
    reading->part.overstripe = false;
    return read_number(text, -1, SETSTRIPE_MOST_STRIPES, &reading->part.count, error);
}

static bool read_overstripe_count(struct reading *reading, const char *text, GError **error)
{
    reading->part.overstripe = true;
    return read_number(text, -MOST_FOR_EACH_TARGET, SETSTRIPE_MOST_STRIPES, &reading->part.count,
                       error);
}

static bool read_stripe_size(struct reading *reading, const char *text, GError **error)
{
    return read_size(text, &reading->part.size, error) &&
           (setstripe_is_valid_size(reading->part.size) ||
            error_set(error, "a stripe is smaller than 4G"));
}

static bool read_index(struct reading *reading, const char *text, GError **error)
{
    return read_number(text, -1, LAST_TARGET, &reading->part.first_target, error);
}

static bool read_targets(struct reading *reading, const char *text, GError **error)
{
    if (!reading->part.targets)
        reading->part.targets = g_array_new(FALSE, FALSE, sizeof(int));
    GArray *targets = reading->part.targets;
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) ends = g_strsplit(*item, "-", 2);
        int first = 0, last = 0;
        if (!read_number(ends[0] ? ends[0] : "", 0, LAST_TARGET, &first, error) ||
            !read_number(ends[ends[1] != NULL], first, LAST_TARGET, &last, error))
            return false;
        if (last - first >= SETSTRIPE_MOST_STRIPES - (int)targets->len)
            return error_set(error, "a file has at most %d stripes", SETSTRIPE_MOST_STRIPES);
        for (int target = first; target <= last; target++)
            g_array_append_val(targets, target);
    }
    return targets->len > 0 || error_set(error, "it names no target");
}

static bool read_pattern(struct reading *reading, const char *text, GError **error)
{
    reading->part.on_mdt = g_str_equal(text, "mdt");
    return reading->part.on_mdt || g_str_equal(text, "raid0") ||
           error_set(error, "a layout is raid0 or mdt");
}

static bool has_repeats(const GArray *targets)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < targets->len; i++)
        g_hash_table_add(seen, GINT_TO_POINTER(g_array_index(targets, int, i)));
    return g_hash_table_size(seen) < targets->len;
}

/* Puts the target of -i first. */
static bool settle_targets(struct setstripe_part *part, GError **error)
{
    GArray *targets = part->targets;
    part->overstripe = part->overstripe || has_repeats(targets);
    if (part->count > 0 && part->count != (int)targets->len)
        return error_set(error, "the stripe count is %d, but -o lists %u targets", part->count,
                         targets->len);
    unsigned first = 0;
    while (part->first_target >= 0 && g_array_index(targets, int, first) != part->first_target)
        if (++first == targets->len)
            return error_set(error, "-i %d is not among the targets of -o", part->first_target);
    g_autoptr(GArray) before = g_array_copy(targets);
    g_array_append_vals(g_array_remove_range(targets, 0, first), before->data, first);
    return true;
}

static bool check_mdt(const struct reading *reading, GError **error)
{
    const struct setstripe_part *part = &reading->part;
    if (reading->request->parts->len > 0 || part->end == INT64_MAX)
        return error_set(error, "-L mdt is for a first component with an end, as in \"-E 1M -L mdt "
                                "-E eof\"");
    if (part->end > MOST_ON_MDT)
        return error_set(error, "a component with -L mdt ends at 1G at most");
    return (part->count == 0 && !part->targets && part->first_target <= 0 &&
            (part->size == 0 || part->size == part->end)) ||
           error_set(error, "a component with -L mdt takes no count, size or targets");
}

/* The next part inherits the count and the size. */
static bool close_part(struct reading *reading, GError **error)
{
    struct setstripe_part *part = &reading->part;
    if ((part->on_mdt && !check_mdt(reading, error)) ||
        (part->targets && !settle_targets(part, error)))
        return false;
    if (part->size > 0 && part->end < INT64_MAX && part->end % part->size != 0)
        return error_set(error,
                         "the component that ends at %" G_GINT64_FORMAT
                         "K does not end with one of its stripes of %" G_GINT64_FORMAT "K",
                         part->end >> 10, part->size >> 10);
    g_array_append_val(reading->request->parts, *part);
    *part = (struct setstripe_part){part->end, part->on_mdt ? 0 : part->size, MAX(part->count, -1),
                                    .first_target = -1};
    g_string_truncate(reading->given, 0);
    return true;
}

static bool read_end(struct reading *reading, const char *text, GError **error)
{
    struct setstripe *request = reading->request;
    if (!request->is_progressive && reading->given->len > 0)
        return error_set(error, "the options of a component come after its -E");
    int64_t begin = request->is_progressive ? reading->part.end : 0, end = INT64_MAX;
    if (request->is_progressive && !close_part(reading, error))
        return false;
    if (request->parts->len == MOST_COMPONENTS)
        return error_set(error, "a layout has at most %d components", MOST_COMPONENTS);
    if (!g_str_equal(text, "-1") && g_ascii_strcasecmp(text, "eof") != 0 &&
        !read_size(text, &end, error))
        return false;
    request->is_progressive = true;
    reading->part.end = end;
    return end > begin || error_set(error, "a component must end after the one before it");
}

static const struct option_row {
    char letter;
    const char *names[3]; /* older releases have the shorter ones */
    bool (*read)(struct reading *reading, const char *text, GError **error);
} rows[] = {
    {'c', {"stripe-count", "count"}, read_count},
    {'C', {"overstripe-count"}, read_overstripe_count},
    {'S', {"stripe-size", "size"}, read_stripe_size},
    {'s', {NULL}, read_stripe_size},
    {'i', {"stripe-index", "index"}, read_index},
    {'o', {"ost", "ost-list"}, read_targets},
    {'L', {"layout"}, read_pattern},
    {'E', {"component-end", "comp-end"}, read_end},
    {'d', {"delete", "destroy"}, NULL},
};

/* Sets `value` if the word holds that too. */
static const struct option_row *find_option(const char *word, const char **value)
{
    bool is_long = word[1] == '-';
    const char *after = is_long ? word + strcspn(word, "=") : word + 2;
    g_autofree char *name = g_strdelimit(g_strndup(word + 2, (gsize)(after - word - 2)), "_", '-');
    *value = *after ? after + is_long : NULL;
    for (const struct option_row *row = rows; row < rows + G_N_ELEMENTS(rows); row++)
        if (is_long ? g_strv_contains(row->names, name) : word[1] == row->letter)
            return row;
    return NULL;
}

/* Returns how many words it took, or 0. */
static int read_option(struct reading *reading, char *const *words, GError **error)
{
    const char *value;
    const struct option_row *row = find_option(words[0], &value);
    if (!row || (!row->read && value))
        return error_set(error,
                         "%s is not modelled; the options are -c, -C, -S, -i, -o, -E, -L and -d",
                         words[0]);
    if (!row->read)
        return reading->deletes = true;
    if (!value && !words[1])
        return error_set(error, "%s lacks its value", words[0]);
    if (reading->request->paths->len > 0 && row->letter != 'o' &&
        strchr(reading->given->str, row->letter))
        return error_set(error, "%s comes again after a folder; put a semicolon between layouts",
                         words[0]);
    if (!row->read(reading, value ? value : words[1], error))
        return error_prefix(error, "%s%s%s: ", words[0], value ? "" : " ", value ? "" : words[1]);
    if (row->letter != 'E')
        g_string_append_c(reading->given, row->letter);
    return value ? 1 : 2;
}

static bool read_path(struct reading *reading, const char *word, GError **error)
{
    gunichar first = g_utf8_get_char_validated(word, -1);
    GUnicodeType type = g_unichar_validate(first) ? g_unichar_type(first) : G_UNICODE_UNASSIGNED;
    if ((type == G_UNICODE_DASH_PUNCTUATION && first != '-') ||
        type == G_UNICODE_INITIAL_PUNCTUATION || first == 0x2212)
        return error_set(
            error, "\"%s\" begins with a dash or quote that is not - or \"; type it again", word);
    if (!*word)
        return error_set(error, "a folder's name is empty");
    g_ptr_array_add(reading->request->paths, g_strdup(word));
    return true;
}

static bool read_words(struct reading *reading, char *const *words, GError **error)
{
    for (bool has_options = true; *words;) {
        int taken = 1;
        if (has_options && g_str_equal(*words, "--")) {
            has_options = false;
        } else if (has_options && (*words)[0] == '-' && (*words)[1]) {
            taken = read_option(reading, words, error);
            for (int i = 0; i < taken; i++)
                g_ptr_array_add(reading->request->options, g_strdup(words[i]));
        } else {
            taken = read_path(reading, *words, error);
        }
        if (taken == 0)
            return false;
        words += taken;
    }
    if (!reading->deletes)
        return close_part(reading, error);
    return reading->request->options->len == 1 || error_set(error, "-d takes no other option");
}

static void clear_part(void *part)
{
    g_clear_pointer(&((struct setstripe_part *)part)->targets, g_array_unref);
}

void setstripe_free(struct setstripe *request)
{
    g_array_unref(request->parts);
    g_ptr_array_unref(request->paths);
    g_ptr_array_unref(request->options);
    g_free(request);
}

struct setstripe *setstripe_parse(char *const *words, GError **error)
{
    g_autoptr(setstripe) request = g_new(struct setstripe, 1);
    *request = (struct setstripe){g_array_new(FALSE, FALSE, sizeof(struct setstripe_part)), false,
                                  g_ptr_array_new_with_free_func(g_free),
                                  g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(request->parts, clear_part);
    g_autoptr(GString) given = g_string_new(NULL);
    struct reading reading = {request, {.end = INT64_MAX, .first_target = -1}, given, false};
    bool is_good = read_words(&reading, words, error);
    clear_part(&reading.part);
    return is_good ? g_steal_pointer(&request) : NULL;
}

/* Up to the first semicolon or line end that is neither quoted nor in a comment. */
static size_t command_length(const char *text)
{
    const char *at = text;
    for (char quote = 0; *at && (quote || !strchr(";\n", *at)); at++) {
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (*at == '#' && !quote && (at == text || g_ascii_isspace(at[-1])))
            at += strcspn(at, "\n") - 1;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? '\0' : *at;
    }
    return (size_t)(at - text);
}

static bool add_command(GPtrArray *requests, char *command, GError **error)
{
    if (!*g_strstrip(command) || *command == '#')
        return true;
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, error))
        return false;
    int skipped = g_str_equal(words[0], "lfs");
    if (skipped && g_strcmp0(words[skipped++], "setstripe") != 0)
        return error_set(error, "the only command is lfs setstripe");
    struct setstripe *request = setstripe_parse(words + skipped, error);
    if (!request)
        return false;
    g_ptr_array_add(requests, request);
    return request->options->len > 0 || error_set(error, "it has no option, such as -c 4");
}

static void free_request(void *request)
{
    setstripe_free(request);
}

GPtrArray *setstripe_parse_list(const char *text, GError **error)
{
    /* What comes with text that is pasted, or saved on Windows. */
    static const char *const plainer[][2] = {
        {"\r\n", "\n"}, {"\r", "\n"}, {"\u00a0", " "}, {"\ufeff", ""}};
    g_autoptr(GString) plain = g_string_new(text);
    for (size_t i = 0; i < G_N_ELEMENTS(plainer); i++)
        g_string_replace(plain, plainer[i][0], plainer[i][1], 0);
    g_autoptr(GPtrArray) requests = g_ptr_array_new_with_free_func(free_request);
    for (const char *at = plain->str; *at; at += *at != '\0') {
        g_autofree char *command = g_strndup(at, command_length(at));
        at += strlen(command);
        if (!add_command(requests, command, error)) {
            error_prefix(error, "\"%.80s\": ", command);
            return NULL;
        }
    }
    return g_steal_pointer(&requests);
}

void setstripe_append(GString *text, const struct setstripe *request)
{
    for (unsigned i = 0; i < request->options->len; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? " " : "", (char *)request->options->pdata[i]);
    for (unsigned i = 0; i < request->paths->len; i++) {
        g_autofree char *quoted = g_shell_quote(request->paths->pdata[i]);
        g_string_append_printf(text, "%s %s", i > 0 ? "" : " --", quoted);
    }
    g_string_append_c(text, ';');
}
