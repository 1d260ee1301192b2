#include "request.h"

#include "base/message.h"
#include "base/text.h"
#include "platform/smpi_config.h"

#include <stdio.h>
#include <string.h>

/* The flags as they were given. One without a value holds its own name. */
struct flags {
    char *ranks, *platform, *hostfile, *replay, *map, *analyze, *no_privatize;
    char *paje, *ti, *trace_file, *keep, *folder, *wrapper, *debugger, *bandwidth, *latency;
    char *quiet, *help, *version, *unmodelled;
};

#define AT(field) offsetof(struct flags, field)

static const struct flag {
    const char *name, *value;
    size_t field;
    const char *help; /* NULL for another spelling */
} table[] = {
    {"-np", "N", AT(ranks), "The number of ranks; by default one for each slot. Also -n"},
    {"-n", "N", AT(ranks), NULL},
    {"-platform", "FILE", AT(platform), "An XML file or a shipped platform"},
    {"-hostfile", "FILE", AT(hostfile), "Lines of HOST or HOST:COUNT. Also -machinefile"},
    {"-machinefile", "FILE", AT(hostfile), NULL},
    {"-map", NULL, AT(map), "Print each rank's host"},
    {"-replay", "FILE", AT(replay), "Simulate a trace in place of a program"},
    {"-trace", NULL, AT(paje), "Write a Paje trace, smpi_simgrid.trace"},
    {"-trace-ti", NULL, AT(ti), "Write a time-independent trace, smpi_simgrid.txt"},
    {"-trace-file", "FILE", AT(trace_file), "Another name for that trace"},
    {"-analyze", NULL, AT(analyze), "Print the time, and look for races and leaks"},
    {"-no-privatize", NULL, AT(no_privatize), "Let ranks share their global variables"},
    {"-bandwidth", "RATE", AT(bandwidth), "Of the links of the built-in platform"},
    {"-latency", "TIME", AT(latency), "Of the links of the built-in platform"},
    {"-wrapper", "COMMAND", AT(wrapper), "Run under a tool. Also -gdb, -lldb and -vgdb"},
    {"-gdb", NULL, AT(debugger), NULL},
    {"-lldb", NULL, AT(debugger), NULL},
    {"-vgdb", NULL, AT(debugger), NULL},
    {"-tmpdir", "FOLDER", AT(folder), "Where temporary files go"},
    {"-keep-temps", NULL, AT(keep), "Keep them"},
    {"-quiet", NULL, AT(quiet), "Accepted, as is -foreground: no command is ever echoed"},
    {"-foreground", NULL, AT(quiet), NULL},
    {"-trace-comment", "TEXT", AT(unmodelled), NULL},
    {"-trace-comment-file", "FILE", AT(unmodelled), NULL},
    {"-trace-grouped", NULL, AT(unmodelled), NULL},
    {"-trace-resource", NULL, AT(unmodelled), NULL},
    {"-help", NULL, AT(help), "Print this. Also -h and --help"},
    {"-h", NULL, AT(help), NULL},
    {"-version", NULL, AT(version), "Print the version. Also -v and --version"},
    {"-v", NULL, AT(version), NULL},
    {"-git-version", NULL, AT(version), NULL},
};

/* Those of `farside run` that SMPI has no spelling for. */
static const char *const own_with_value[] = {
    "--set", "--hint", "--report", "--summary", "--accesses", "--ranks-per-node", NULL};

struct parser {
    struct flags flags;
    smpi_config *config;
    GStrvBuilder *own_words;
    bool hushed;
};

static void print_help(void)
{
    puts("Usage:\n  smpirun [OPTION...] PROGRAM [ARGUMENT...]\n\n"
         "Simulates an MPI program. This is `farside run` with the command line of SimGrid's "
         "SMPI.\n\nOptions:");
    for (const struct flag *flag = table; flag < table + G_N_ELEMENTS(table); flag++) {
        g_autofree char *usage = g_strjoin(" ", flag->name, flag->value, NULL);
        if (flag->help)
            printf("  %-19s %s\n", usage, flag->help);
    }
    puts("  --cfg=KEY:VALUE     One of SMPI's keys, before or after the program\n"
         "  --log=SETTING       root.thresh:warning, or above, drops the closing summary\n\n"
         "These options of `farside run` work too: --set, --hint, --check, --summary, --report,\n"
         "--accesses and --ranks-per-node.\n\n"
         "Example:\n  smpirun -np 64 -platform cluster.xml -hostfile hosts.txt ./halo 1000");
}

static bool take_config(struct parser *parser, const char *text, GError **error)
{
    g_auto(GStrv) items = g_strsplit_set(text, " \t\n,", -1);
    for (char **item = items; *item; item++) {
        if (!**item)
            continue;
        char *colon = strchr(*item, ':');
        if (!colon)
            return error_set(error, "--cfg=%s: expected KEY:VALUE", *item);
        *colon = '\0';
        if (!smpi_config_add(parser->config, *item, colon + 1, error))
            return error_prefix(error, "--cfg: ");
    }
    return true;
}

/* Farside has no log categories: all that a threshold can hide is the closing summary. */
static void take_log(struct parser *parser, const char *text)
{
    g_auto(GStrv) items = g_strsplit_set(text, " \t\n", -1);
    for (char **item = items; *item; item++) {
        bool hides =
            g_regex_match_simple("\\.t\\w*:(warning|error|critical)$", *item, G_REGEX_CASELESS, 0);
        if (g_str_has_prefix(*item, "root.t"))
            parser->hushed = hides;
        else if (**item && !hides && !g_str_equal(*item, "no_loc"))
            message_warn_once("--log=%s has no effect: Farside has no log categories", *item);
    }
}

static bool is_simgrid_word(const char *word)
{
    return g_str_has_prefix(word, "--cfg=") || g_str_has_prefix(word, "--log=");
}

static bool take_simgrid_word(struct parser *parser, const char *word, GError **error)
{
    const char *text = strchr(word, '=') + 1;
    if (g_str_has_prefix(word, "--cfg="))
        return take_config(parser, text, error);
    take_log(parser, text);
    return true;
}

static const struct flag *find_flag(const char *word, GError **error)
{
    const char *names[G_N_ELEMENTS(table) + 1] = {NULL};
    const char *name = word + g_str_has_prefix(word, "--");
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        names[i] = table[i].name;
        if (g_str_equal(name, names[i]))
            return &table[i];
    }
    const char *nearest = text_nearest(name, names);
    if (nearest)
        error_set(error, "there is no option %s; did you mean %s?", word, nearest);
    else
        error_set(error, "there is no option %s", word);
    return NULL;
}

/* Each returns how many words it took, or 0. */
static int take_own_option(struct parser *parser, char **words)
{
    g_autofree char *name = g_strndup(words[0], strcspn(words[0], "="));
    bool has_value = g_strv_contains(own_with_value, name);
    if (!has_value && !g_str_equal(name, "--check"))
        return 0;
    int count = has_value && !strchr(words[0], '=') && words[1] ? 2 : 1;
    for (int i = 0; i < count; i++)
        g_strv_builder_add(parser->own_words, words[i]);
    return count;
}

static int take_flag(struct parser *parser, char **words, GError **error)
{
    if (is_simgrid_word(words[0]))
        return take_simgrid_word(parser, words[0], error);
    int taken = take_own_option(parser, words);
    const struct flag *flag = taken ? NULL : find_flag(words[0], error);
    if (!flag)
        return taken;
    if (flag->value && !words[1])
        return error_set(error, "%s needs a value: %s %s", flag->name, flag->name, flag->value);
    if (flag->field == AT(unmodelled))
        message_warn_once("%s has no effect", flag->name);
    G_STRUCT_MEMBER(char *, &parser->flags, flag->field) =
        flag->value ? words[1] : (char *)flag->name;
    return flag->value ? 2 : 1;
}

static bool take_words(struct parser *parser, char **words, char ***command, GError **error)
{
    while (*words && **words == '-' && !g_str_equal(*words, "--")) {
        int taken = take_flag(parser, words, error);
        if (taken == 0)
            return false;
        words += taken;
    }
    words += *words && g_str_equal(*words, "--");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *words; words++)
        if (!is_simgrid_word(*words))
            g_strv_builder_add(builder, *words);
        else if (!take_simgrid_word(parser, *words, error))
            return false;
    *command = g_strv_builder_end(builder);
    return true;
}

static bool is_on(const struct parser *parser, const char *key)
{
    const char *value = smpi_config_value(parser->config, key);
    return value && g_regex_match_simple("^(yes|on|true|1)$", value, G_REGEX_CASELESS, 0);
}

static void choose_trace(const struct parser *parser, struct request *request)
{
    const struct flags *flags = &parser->flags;
    const char *format = smpi_config_value(parser->config, "tracing/smpi/format");
    const char *file = smpi_config_value(parser->config, "tracing/filename");
    bool by_flag = flags->paje || flags->ti;
    if (!by_flag && !(is_on(parser, "tracing") && is_on(parser, "tracing/smpi"))) {
        if (file || flags->trace_file)
            message_warn_once(
                "the trace has a name, but none is written without -trace or -trace-ti");
        return;
    }
    bool ti = format ? g_ascii_strcasecmp(format, "TI") == 0 : flags->ti != NULL;
    const char *usual = flags->ti ? "smpi_simgrid.txt" : "smpi_simgrid.trace";
    request->trace_format = ti ? "ti" : "paje";
    request->trace_file = file                ? g_strdup(file)
                          : flags->trace_file ? flags->trace_file
                          : by_flag           ? usual
                                              : "simgrid.trace";
}

static bool choose_wrapper(const struct flags *flags, struct request *request, GError **error)
{
    const char *text = !flags->debugger                       ? flags->wrapper
                       : g_str_equal(flags->debugger, "-gdb") ? "gdb --args"
                       : g_str_equal(flags->debugger, "-lldb")
                           ? "lldb --"
                           : "valgrind --vgdb=yes --vgdb-error=0";
    return !text || g_shell_parse_argv(text, NULL, &request->wrapper, error) ||
           error_prefix(error, "-wrapper: ");
}

static void add_setting(GStrvBuilder *settings, const char *key, const char *value)
{
    g_autofree char *assignment = g_strjoin("=", key, value, NULL);
    if (value)
        g_strv_builder_add(settings, assignment);
}

static void choose_settings(const struct parser *parser, struct sim_options *options)
{
    const struct flags *flags = &parser->flags;
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    g_auto(GStrv) from_keys = smpi_config_settings(parser->config);
    add_setting(settings, "rank.privatize", flags->no_privatize ? "off" : NULL);
    if (!flags->platform) {
        add_setting(settings, "cluster:bw", flags->bandwidth);
        add_setting(settings, "cluster:lat", flags->latency);
    } else if (flags->bandwidth || flags->latency) {
        message_warn_once("-bandwidth and -latency have no effect with -platform");
    }
    g_strv_builder_addv(settings, (const char **)from_keys);
    if (options->sets)
        g_strv_builder_addv(settings, (const char **)options->sets);
    options->sets = g_strv_builder_end(settings);
}

static bool choose_options(const struct parser *parser, struct sim_options *options, GError **error)
{
    const struct flags *flags = &parser->flags;
    g_auto(GStrv) own_words = g_strv_builder_end(parser->own_words);
    if (!sim_options_from_words(options, own_words, error))
        return false;
    gint64 ranks = 0;
    if (flags->ranks && !g_ascii_string_to_signed(flags->ranks, 10, 1, G_MAXINT, &ranks, NULL))
        return error_set(error, "-np %s: the number of ranks must be a whole number, 1 or more",
                         flags->ranks);
    options->ranks = (int)ranks;
    options->platform = flags->platform;
    options->hostfile = flags->hostfile;
    options->smpi_placement = flags->platform && options->ranks_per_node == 0;
    options->show_placement = flags->map != NULL;
    options->check |= flags->analyze != NULL;
    options->quiet = parser->hushed;
    choose_settings(parser, options);
    return true;
}

bool request_parse(struct request *request, char **words, GError **error)
{
    g_autoptr(smpi_config) config = smpi_config_new();
    g_autoptr(GStrvBuilder) own_words = g_strv_builder_new();
    struct parser parser = {.config = config, .own_words = own_words};
    const struct flags *flags = &parser.flags;
    if (!take_words(&parser, words, &request->command, error))
        return false;
    if (flags->help)
        print_help();
    else if (flags->version)
        puts("smpirun (farside) " FARSIDE_VERSION);
    if (flags->help || flags->version)
        exit(EXIT_SUCCESS);
    if (!request->command[0] && !flags->replay)
        return error_set(error, "no program was given");

    request->replay = flags->replay;
    request->scratch_folder = flags->folder;
    request->keep_scratch = flags->keep != NULL;
    request->display_timing = flags->analyze || is_on(&parser, "smpi/display-timing");
    choose_trace(&parser, request);
    return choose_wrapper(flags, request, error) &&
           choose_options(&parser, &request->options, error);
}
