#include "platform/hostfile.h"

#include "base/text.h"
#include "platform/document.h"
#include "platform/node_list.h"

#include <string.h>

#define FORMS "a line is HOST, HOST:COUNT or HOST slots=COUNT, and HOST may be a list"

enum { HOSTFILE_MOST_BYTES = 64 << 20, MOST_KEYWORDS = 8 };

/* A name in the file. */
struct node {
    int host; /* on the built-in cluster, -1 until all names are known if it has no such host */
    int slots, most_ranks;
};

/* What a line, or an item in it, says of its hosts. */
struct counts {
    int slots, most_ranks; /* 0: not given */
};

struct reader {
    const struct platform *platform;
    int ranks_per_node;
    GArray *nodes;       /* in the order of their first mention */
    GHashTable *numbers; /* from a name to its index in `nodes`, plus 1 */
    GArray *list;        /* struct slots, whose `host` is an index in `nodes` at first */
    int64_t slot_total;
    struct counts counts; /* of the item in hand */
    bool has_words;       /* the line in hand has spaces between its names */
};

static bool is_host(const struct reader *reader, const char *name)
{
    return platform_find_host(reader->platform, name) >= 0;
}

static bool refuse_host(const struct platform *platform, const char *name, GError **error)
{
    int count = platform_host_count(platform);
    g_autofree const char **names = g_new0(const char *, (gsize)count + 1);
    for (int host = 0; host < count; host++)
        names[host] = platform_host(platform, host)->name;
    g_autofree char *nearest = suggestion_for(name, names);
    if (*nearest)
        return error_set(error, "%s has no host \"%s\"%s", platform_name(platform), name, nearest);
    return error_set(error, "%s has no host \"%s\"; its first is \"%s\"", platform_name(platform),
                     name, names[0]);
}

/* The built-in cluster takes any name, so a title or another launcher's syntax must not be one. */
static bool is_plausible(const char *name, bool among_words)
{
    bool has_letter = false, has_digit = false;
    for (const char *at = name; *at; at++) {
        if (g_ascii_ispunct(*at) && !strchr("-_.", *at))
            return false;
        has_digit |= g_ascii_isdigit(*at);
        has_letter |= !g_ascii_isdigit(*at);
    }
    return among_words ? has_letter && has_digit : *name != '\0';
}

static bool add_node(struct reader *reader, const char *name, GError **error)
{
    const struct platform *platform = reader->platform;
    struct node node = {.host = platform_find_host(platform, name)};
    if (node.host < 0 && !is_plausible(name, reader->has_words && !platform_xml(platform)))
        return error_set(error, "\"%.100s\" is not a host's name; " FORMS, name);
    if (node.host < 0 && platform_xml(platform))
        return refuse_host(platform, name, error);
    if (node.host >= 0 && !platform_can_compute(platform_host(platform, node.host)))
        return error_set(error, "the host \"%s\" has a speed of zero, so it cannot run a rank",
                         name);
    if ((int)reader->nodes->len == platform_host_count(platform))
        return error_set(error,
                         "the file names more than the %u nodes of the default platform; give "
                         "-n and --ranks-per-node, by which it grows, or a --platform",
                         reader->nodes->len);
    g_array_append_val(reader->nodes, node);
    g_hash_table_insert(reader->numbers, g_strdup(name), GUINT_TO_POINTER(reader->nodes->len));
    return true;
}

/* Open MPI gives a host with only max_slots that many slots. */
static int slots_for(const struct reader *reader)
{
    struct counts counts = reader->counts;
    if (counts.slots)
        return counts.slots;
    if (counts.most_ranks &&
        (!reader->ranks_per_node || counts.most_ranks < reader->ranks_per_node))
        return counts.most_ranks;
    return MAX(reader->ranks_per_node, 1);
}

static bool add_host(const char *name, void *arg, GError **error)
{
    struct reader *reader = arg;
    if (!g_hash_table_contains(reader->numbers, name) && !add_node(reader, name, error))
        return false;
    struct slots slots = {GPOINTER_TO_INT(g_hash_table_lookup(reader->numbers, name)) - 1,
                          slots_for(reader)};
    if ((reader->slot_total += slots.count) > MOST_SLOTS)
        return error_set(error, "the file has more than %d slots", MOST_SLOTS);
    g_array_append_val(reader->list, slots);
    struct node *node = &g_array_index(reader->nodes, struct node, slots.host);
    node->slots += slots.count;
    if (reader->counts.most_ranks)
        node->most_ranks = reader->counts.most_ranks;
    return !node->most_ranks || node->slots <= node->most_ranks ||
           error_set(error, "\"%s\" has %d slots, but max_slots=%d", name, node->slots,
                     node->most_ranks);
}

static bool read_count(char *text, int *count, GError **error)
{
    gint64 number;
    if (*count)
        return error_set(error, "a host's slots are given twice");
    if (!g_ascii_string_to_signed(g_strstrip(text), 10, 1, MOST_SLOTS, &number, NULL))
        return error_set(error, "\"%s\" is not a number of slots from 1 to %d; " FORMS, text,
                         MOST_SLOTS);
    *count = (int)number;
    return true;
}

/* [USER@]NAMES, and then perhaps :COUNT or Slurm's *COUNT. */
static bool read_item(struct reader *reader, char *item, struct counts counts, GError **error)
{
    char *mark = strrchr(item, strchr(item, '*') ? '*' : ':');
    if (mark && !is_host(reader, item)) {
        *mark = '\0';
        if (!read_count(mark + 1, &counts.slots, error))
            return false;
    }
    reader->counts = counts;
    if (is_host(reader, g_strchomp(item)))
        return add_host(item, reader, error);
    const char *user_end = strchr(item, '@');
    return node_list_expand(user_end ? user_end + 1 : item, PLATFORM_MOST_HOSTS, add_host, reader,
                            error);
}

static bool read_keyword(const char *key, char *value, struct counts *counts, GError **error)
{
    static const char *const slots[] = {"slots", "cpu", "count", NULL};
    static const char *const most[] = {"max_slots", "slots_max", "max_cpu", "cpu_max",
                                       "max_count", "count_max", NULL};
    /* How a launcher reaches the host, which has no bearing on the ranks' places. */
    static const char *const login[] = {"username", "user_name", "user", "port", "ifhn", NULL};
    g_autofree char *word = g_strdelimit(g_ascii_strdown(key, -1), "-", '_');
    if (g_strv_contains(slots, word))
        return read_count(value, &counts->slots, error);
    if (g_strv_contains(most, word))
        return read_count(value, &counts->most_ranks, error);
    return g_strv_contains(login, word) ||
           error_set(error, "\"%.100s=\" cannot be used; slots= and max_slots= can", key);
}

/* Whether the line is one host of the platform, whose name may have any character. */
static bool is_one_host(const struct reader *reader, const char *line)
{
    const char *colon = strrchr(line, ':');
    g_autofree char *name = colon ? g_strchomp(g_strndup(line, (size_t)(colon - line))) : NULL;
    return is_host(reader, line) || (name && is_host(reader, name) && !strchr(colon, ',') &&
                                     !strpbrk(colon + 1 + strspn(colon + 1, " \t"), " \t"));
}

/* Ends `line` before the word that ends at `end` or at spaces before that. Returns a copy of it. */
static char *cut_last_word(char *line, char *end)
{
    *end = '\0';
    char *word = line + strlen(g_strchomp(line));
    while (word > line && !g_ascii_isspace(word[-1]))
        word--;
    char *copy = g_strdup(word);
    *word = '\0';
    g_strchomp(line);
    return copy;
}

/* Cuts each KEY=VALUE off the end of the line. */
static bool read_keywords(const struct reader *reader, char *line, struct counts *counts,
                          GError **error)
{
    for (int i = 0; i < MOST_KEYWORDS && strchr(line, '=') && !is_one_host(reader, line); i++) {
        char *sign = strrchr(line, '=');
        g_autofree char *key = cut_last_word(line, sign);
        if (!read_keyword(key, sign + 1, counts, error))
            return false;
        if (!*line)
            return error_set(error, "the line names no host; " FORMS);
    }
    return true;
}

/* Drops the spaces beside a comma or a count's mark. Returns whether any are left. */
static bool close_up(char *line)
{
    char *to = line;
    for (const char *from = line; *from;) {
        size_t spaces = strspn(from, " \t");
        if (!spaces)
            *to++ = *from++;
        else if (!strchr(",:*", to[-1]) && !strchr(",:*", from[spaces]))
            *to++ = ' ';
        from += spaces;
    }
    *to = '\0';
    return strchr(line, ' ');
}

static bool read_line(struct reader *reader, char *line, GError **error)
{
    line[strcspn(line, "#")] = '\0';
    struct counts counts = {0};
    if (!read_keywords(reader, g_strstrip(line), &counts, error))
        return false;
    if (is_one_host(reader, line))
        return read_item(reader, line, counts, error);
    reader->has_words = close_up(line);
    for (char *item; (item = node_list_next_item(&line));)
        if (!read_item(reader, item, counts, error))
            return false;
    return true;
}

/* On the built-in cluster, each name that it does not have stands for its next unnamed node. */
static void settle_hosts(const struct reader *reader, int *most_ranks)
{
    int next = 0;
    struct node *nodes = (struct node *)reader->nodes->data;
    for (struct node *node = nodes; node < nodes + reader->nodes->len; node++) {
        for (; node->host < 0; next++)
            if (!g_hash_table_contains(reader->numbers,
                                       platform_host(reader->platform, next)->name))
                node->host = next;
        most_ranks[node->host] = node->most_ranks;
    }
    for (unsigned i = 0; i < reader->list->len; i++) {
        struct slots *slots = &g_array_index(reader->list, struct slots, i);
        slots->host = nodes[slots->host].host;
    }
}

bool hostfile_read(const struct platform *platform, const char *path, int ranks_per_node,
                   GArray *list, int *most_ranks, GError **error)
{
    g_auto(GStrv) lines = text_read_lines(path, HOSTFILE_MOST_BYTES, error);
    if (!lines)
        return false;
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(struct node));
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct reader reader = {.platform = platform,
                            .ranks_per_node = ranks_per_node,
                            .nodes = nodes,
                            .numbers = numbers,
                            .list = list};
    for (int i = 0; lines[i]; i++)
        if (!read_line(&reader, lines[i], error))
            return error_prefix(error, "%s:%d: ", path, i + 1);
    if (list->len == 0)
        return error_set(error, "%s names no host; " FORMS, path);
    settle_hosts(&reader, most_ranks);
    return true;
}
