#include "studies/calibrate/io500_config.h"

#include "base/text.h"

#include <string.h>

GHashTable *io500_config_read(char **lines)
{
    GHashTable *config = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const char *section = "[run]";
    for (; lines && *lines; lines++) {
        g_autofree char *key = NULL, *value = NULL;
        if (**lines == '[')
            section = *lines;
        else if (**lines != '#' && **lines != ';' &&
                 text_split_assignment(*lines, &key, &value, NULL)) {
            g_autofree char *name = g_strdup_printf(
                "%.*s.%s", (int)MIN(strcspn(section + 1, "]"), 64), section + 1, key);
            g_hash_table_insert(config, g_ascii_strdown(name, -1), g_steal_pointer(&value));
        }
    }
    return config;
}

const char *io500_config_value(GHashTable *config, const char *section, const char *key)
{
    g_autofree char *name = g_strconcat(section, ".", key, NULL);
    const char *value = g_hash_table_lookup(config, name);
    return value && *value ? value : NULL;
}

struct builder {
    GHashTable *config;
    const char *phase, *group;
    GString *command;
};

/* A phase takes what it does not set from its group, and that from [global]. */
static const char *value_of(const struct builder *builder, const char *key, const char *usual)
{
    const char *const sections[] = {builder->phase, builder->group, "global", "debug"};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (io500_config_value(builder->config, sections[i], key))
            return io500_config_value(builder->config, sections[i], key);
    return usual;
}

static void add_value(struct builder *builder, const char *option, const char *key,
                      const char *usual)
{
    if (value_of(builder, key, usual))
        g_string_append_printf(builder->command, " %s%s", option, value_of(builder, key, usual));
}

static void add_flag(struct builder *builder, const char *option, const char *key,
                     const char *usual)
{
    if (strchr("tT1", *value_of(builder, key, usual)))
        g_string_append_printf(builder->command, " %s", option);
}

static void add_ior(struct builder *builder, bool is_easy, const char *action)
{
    g_string_append(builder->command, "ior -C -Q 1 -g -k -e -O stoneWallingStatusFile=status");
    if (is_easy) {
        add_value(builder, "-t ", "transfersize", "2m");
        add_value(builder, "-b ", "blocksize", "9920000m");
        add_flag(builder, "-F", "fileperproc", "true");
    } else {
        add_value(builder, "-t 47008 -b 47008 -s ", "segmentcount", "10000000");
        add_flag(builder, "-c", "collective", "false");
    }
    add_value(builder, "-U ", "hintsfilename", NULL);
    if (g_str_equal(action, "write"))
        add_value(builder, "-w -O stoneWallingWearOut=1 -D ", "stonewall-time", "300");
    else
        g_string_append(builder->command, " -r -R");
}

static void add_mdtest(struct builder *builder, bool is_easy, const char *action)
{
    g_string_append_printf(builder->command, "mdtest -F -N 1 -x status %s %s",
                           is_easy ? "-u" : "-w 3901 -e 3901",
                           g_str_equal(action, "write")  ? "-C -Y"
                           : g_str_equal(action, "stat") ? "-T"
                           : g_str_equal(action, "read") ? "-E"
                                                         : "-r");
    add_value(builder, "-n ", "n", "1000000");
    add_value(builder, "-I ", "files-per-dir", NULL);
}

char *io500_config_command(GHashTable *config, const char *phase)
{
    const char *action = strrchr(phase, '-') + 1;
    g_autofree char *group = g_strndup(phase, (size_t)(action - 1 - phase));
    struct builder builder = {config, phase, group, g_string_new(NULL)};
    (*phase == 'i' ? add_ior : add_mdtest)(&builder, g_str_has_suffix(group, "easy"), action);
    add_value(&builder, "--dataPacketType=", "datapackettype", NULL);
    add_flag(&builder, "--posix.odirect", "posix.odirect", "false");
    add_flag(&builder, "--allocateBufferOnGPU=1", "io-buffers-on-gpu", "false");
    add_value(&builder, "-a ", "api", NULL);
    return g_string_free(builder.command, FALSE);
}
