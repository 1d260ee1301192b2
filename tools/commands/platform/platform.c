/* farside platform list|show|check|upgrade */
#include "cli/command.h"
#include "views.h"

#include "base/output.h"
#include "models/network/network.h"
#include "models/node/node.h"
#include "models/storage/storage.h"
#include "platform/document.h"
#include "platform/overrides.h"
#include "sim/overwrite.h"
#include "sim/profile.h"

struct options {
    const char *name; /* NULL for the built-in cluster */
    char **sets;
    char *svg, *output;
    gboolean links;
};

static struct platform *load(const struct options *options, struct settings *settings,
                             GError **error)
{
    settings_init(settings);
    g_auto(GStrv) edits = overrides_from_user(options->sets, settings, error);
    if (!edits)
        return NULL;
    struct platform_request request = {.name = options->name, .edits = (const char *const *)edits};
    return platform_load(&request, settings, error);
}

/* The first line of the file's first comment, which the caller frees. */
static char *headline(const char *name)
{
    g_autofree char *path = platform_find_file(name, NULL);
    g_autoptr(xmlDoc) document = path ? document_read(path, NULL, NULL) : NULL;
    for (const xmlNode *node = document ? document->children : NULL; node; node = node->next)
        if (node->type == XML_COMMENT_NODE) {
            const char *text = (const char *)node->content;
            return g_strstrip(g_strndup(text, strcspn(text, "\n")));
        }
    return g_strdup("");
}

static bool list(const struct options *options, GError **error)
{
    (void)options;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%-18s %s\n", PLATFORM_BUILT_IN,
                    "A fat tree of 64-core nodes that grows to fit the run. Nominal figures.");
    g_auto(GStrv) names = platform_shipped_names();
    for (char **name = names; *name; name++) {
        g_autofree char *line = headline(*name);
        g_string_append_printf(text, "%-18s %s\n", *name, line);
    }
    return command_print(text->str, error);
}

static bool show(const struct options *options, GError **error)
{
    struct settings settings;
    const struct platform *platform = load(options, &settings, error);
    g_autofree char *file_systems = platform ? storage_describe(platform, &settings, error) : NULL;
    if (!file_systems)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    view_clusters(platform, text);
    g_string_append_printf(text, "file systems\n%s", file_systems);
    if (options->links)
        view_links(platform, text);
    warn_of_missing_routes(platform);
    g_autofree char *svg = options->svg ? view_svg(platform, file_systems) : NULL;
    return (!svg || output_write(options->svg, svg, error)) && command_print(text->str, error);
}

/* Sets up all that a run would. */
static bool check(const struct options *options, GError **error)
{
    static struct settings settings;
    struct platform *platform = load(options, &settings, error);
    if (!platform)
        return false;
    g_autofree char *verdict =
        g_strdup_printf("%s: valid, %d node%s\n", platform_name(platform),
                        platform_host_count(platform), view_plural(platform_host_count(platform)));
    if (!profile_check(&settings, error) || !storage_init(platform, &settings, error) ||
        !node_init(platform, &settings, error) || !network_init(platform, &settings, error))
        return error_prefix(error, "%s: ", platform_name(platform));
    warn_of_missing_routes(platform);
    return command_print(verdict, error);
}

static bool upgrade(const struct options *options, GError **error)
{
    struct settings settings;
    const struct platform *platform = load(options, &settings, error);
    if (!platform)
        return false;
    const char *xml = platform_xml(platform);
    if (!xml)
        return error_set(error, "the built-in cluster has no file; start from a shipped platform");
    return options->output ? output_write(options->output, xml, error) : command_print(xml, error);
}

static const struct action {
    const char *name;
    bool (*run)(const struct options *options, GError **error);
    int least_operands, most_operands;
} actions[] = {
    {"list", list, 0, 0}, {"show", show, 0, 1}, {"check", check, 1, 1}, {"upgrade", upgrade, 1, 1}};

static int act(const struct action *action, struct options *options, int count, char **operands)
{
    if (count < action->least_operands || count > action->most_operands)
        return command_usage_error("platform %s takes %s", action->name,
                                   action->most_operands ? "one platform" : "no operand");
    if ((options->svg || options->links) && action->run != show)
        return command_usage_error("--svg and --links are for platform show");
    if (options->output && action->run != upgrade)
        return command_usage_error("--output is for platform upgrade");
    if (options->sets && action->run == list)
        return command_usage_error("--set is not for platform list");
    for (char **set = options->sets; action->run == upgrade && set && *set; set++)
        if (strcspn(*set, ":") > strcspn(*set, "="))
            return command_usage_error("platform upgrade writes only edits, as in --set ID:%s",
                                       *set);
    options->name = count > 0 ? operands[0] : NULL;
    g_autoptr(GError) error = NULL;
    struct sim_options read = {.platform = (char *)options->name, .sets = options->sets};
    char *outputs[] = {options->svg ? options->svg : options->output, NULL};
    return overwrite_check(&read, NULL, outputs, &error) && action->run(options, &error)
               ? EXIT_SUCCESS
               : command_fail(error);
}

int command_platform(int argc, char **argv)
{
    static struct options options;
    const GOptionEntry entries[] = {
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.sets,
         "A setting, or an edit ID:ATTRIBUTE=VALUE", "KEY=VALUE"},
        {"svg", 0, 0, G_OPTION_ARG_FILENAME, &options.svg, "show: also draw the platform", "FILE"},
        {"links", 0, 0, G_OPTION_ARG_NONE, &options.links, "show: list every link", NULL},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
         "upgrade: write here, and not to standard output", "FILE"},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser =
        command_parser("platform", "list | show [NAME|FILE] | check NAME|FILE | upgrade NAME|FILE",
                       "farside platform show fat-tree-lustre --svg machine.svg", false);
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!command_parse(parser, &argc, &argv))
        return EXIT_USAGE;
    for (size_t i = 0; argc > 1 && i < G_N_ELEMENTS(actions); i++)
        if (g_str_equal(argv[1], actions[i].name))
            return act(&actions[i], &options, argc - 2, argv + 2);
    return command_usage_error("platform needs one of: list, show, check, upgrade");
}
