/* The options are those of releases 1.9 to 4.0 and of the development after them. */
#include "studies/calibrate/mdtest_command.h"

#include "studies/calibrate/command_line.h"

#include <string.h>

#define AT(name) COMMAND_LINE_FIELD(NUMBER, struct mdtest_command, name)
#define TEXT_AT(name) COMMAND_LINE_FIELD(TEXT, struct mdtest_command, name)

static const struct command_line_option options[] = {
    {"a", "", TEXT_AT(api)},
    {"", "dataPacketType", TEXT_AT(pattern)},
    {"d", "", TEXT_AT(folders)},
    {"x", "", TEXT_AT(status_file)},
    {"C", "", AT(runs[MDTEST_CREATE])},
    {"T", "", AT(runs[MDTEST_STAT])},
    {"E", "", AT(runs[MDTEST_READ])},
    {"r", "", AT(runs[MDTEST_REMOVE])},
    {"n", "", AT(files)},
    {"I", "", AT(files_in_folder)},
    {"u", "", AT(own_folders)},
    {"N", "", AT(stride)},
    {"R", "random-seed", AT(at_random)},
    {"w", "", AT(written)},
    {"e", "", AT(read)},
    {"Y", "", AT(sync)},
    {"y", "", AT(sync_each)},
    {"W", "", AT(deadline)},
    /* The output shows what these do, or they leave the timed calls on files as they are. */
    {"bDfFGilLpPstUvVXZ",
     "verify-read|print-all-procs|showRankStatistics|warningAsErrors|saveRankPerformanceDetails",
     .refusal = NULL},
    {"z", "", .refusal = "spreads the files over a tree of folders"},
    {"B", "", .refusal = "lets the phases overlap"},
    {"c", "", .refusal = "has one task create all the files"},
    {"S", "", .refusal = "has all tasks share each file"},
    {"k", "", .refusal = "creates with mknod"},
    {"g", "", .refusal = "changes how folders are striped"}};

static const char *refusal_of(const struct mdtest_command *command)
{
    if (command->api && g_ascii_strcasecmp(command->api, "POSIX") != 0)
        return "mdtest's -a is not POSIX";
    if (command->folders && strchr(command->folders, '@'))
        return "mdtest's -d spreads the files over several places";
    if (command->files > 0 && command->files_in_folder > 0 &&
        command->files != command->files_in_folder)
        return "mdtest's -I with -n spreads the files over several folders";
    if (command->pattern && *command->pattern == 'r' && command->written > 0)
        return "mdtest's --dataPacketType=random times the making of the data too";
    if (command->written < 0 || command->written > G_MAXINT || command->read < 0)
        return "mdtest's -w or -e is out of range";
    return NULL;
}

struct mdtest_command mdtest_command_read(const char *line)
{
    static const struct command_line_syntax syntax = {"mdtest", "abBdefGiIlnNpsVwWxz", options,
                                                      G_N_ELEMENTS(options)};
    struct mdtest_command command = {0};
    command.refusal = command_line_read(&syntax, line, &command);
    if (!command.refusal)
        command.refusal = refusal_of(&command);
    int64_t any = 0;
    for (int phase = 0; phase < MDTEST_PHASES; phase++)
        any |= command.runs[phase];
    for (int phase = 0; !any && phase < MDTEST_PHASES; phase++)
        command.runs[phase] = 1;
    return command;
}
