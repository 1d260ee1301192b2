/* `farside convert`. */
#include "cli/command.h"
#include "replay/export/export.h"
#include "replay/formats/files.h"
#include "sim/overwrite.h"

#define FORMAT_NAMES "paje, otf2, perfetto, ti, text or trace"

static const struct format {
    const char *name;
    const struct exporter *exporter; /* for one that needs a simulation */
    bool (*write)(const struct source *source, const char *path, GError **error);
} formats[] = {
    {"paje", &export_paje, NULL},         {"otf2", &export_otf2, NULL},
    {"perfetto", &export_perfetto, NULL}, {"ti", &export_ti, NULL},
    {"text", NULL, export_text},          {"trace", NULL, source_save},
};

static int convert(const struct format *format, const char *from, const char *to,
                   struct sim_options *options)
{
    if (format->exporter) {
        options->quiet = true;
        export_during_replay(format->exporter, to);
        return replay_file(from, options);
    }
    g_auto(GStrv) words = sim_options_to_words(options);
    if (*words)
        return command_usage_error("--to %s simulates nothing, so %s has no meaning", format->name,
                                   *words);
    g_autoptr(GError) error = NULL;
    struct source source;
    bool done = source_open(&source, from, &error) && format->write(&source, to, &error);
    source_close(&source);
    return done ? EXIT_SUCCESS : command_fail(error);
}

int command_convert(int argc, char **argv)
{
    struct sim_options options = {0};
    g_autofree char *name = NULL, *output = NULL;
    const GOptionEntry entries[] = {
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &name, FORMAT_NAMES, "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Where to write it", "OUT"},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser =
        command_parser("convert", "TRACE --to FORMAT -o OUT",
                       "farside convert run.trace --to perfetto -o run.json", false);
    g_option_context_add_main_entries(parser, entries, NULL);
    sim_options_add(parser, &options);
    if (!command_parse(parser, &argc, &argv))
        return EXIT_USAGE;
    if (argc != 2 || !name || !output)
        return command_usage_error("give one trace, --to FORMAT and -o OUT");
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) outputs = export_files(name, output);
    if (!overwrite_check(&options, NULL, outputs, &error))
        return command_fail(error);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_str_equal(name, formats[i].name))
            return convert(&formats[i], argv[1], output, &options);
    return command_usage_error("there is no format \"%s\"; choose " FORMAT_NAMES, name);
}
