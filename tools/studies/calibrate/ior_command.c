/* The options are those of releases 3.2 to 4.0 and of the development after them. */
#include "studies/calibrate/ior_command.h"

#include <string.h>

#define LETTERS_WITH_VALUES "aAbdDfGijJlMNoOQstTUX"
#define AT(field) .offset = offsetof(struct ior_command, field), .is_modelled = true

static const struct option {
    const char *letters;
    const char *names; /* a pattern for the long option, or the key after -O */
    size_t offset;
    bool is_modelled;
    const char *refusal; /* "it ..." */
    bool only_reads;     /* are refused */
} options[] = {
    {"w", "writeFile", AT(writes)},
    {"r", "readFile", AT(reads)},
    {"W", "checkWrite", AT(checks_writes)},
    {"B", "useO_DIRECT|posix.odirect", AT(direct)},
    {"e", "fsync", AT(sync)},
    {"Y", "fsyncPerWrite", AT(sync_each)},
    {"g", "intraTestBarriers", AT(barriers)},
    {"d", "interTestDelay", AT(pause)},
    {"V", "(mpiio.)?useFileView", AT(view)},
    {"E", "useExistingTestFile", AT(existing)},
    {"k", "keepFile", AT(keeps)},
    {"m", "multiFile", AT(many_files)},
    {"b", "blockSize", AT(block)},
    {"t", "transferSize", AT(transfer)},
    {"", "(posix.)?(lustre.?stripeCount|beegfs.?numTargets)", AT(stripes)},
    {"", "(posix.)?(lustre.?stripeSize|beegfs.?chunkSize)", AT(stripe_size)},
    /* IOR prints these among its options, or they leave the timed calls as they are. */
    {"aAcCFGHijJKlnNoqQsTuvxX",
     "api|refNum|collective|reorderTasks(Constant|RandomSeed)?|filePerProc|setTimeStampSignature|"
     "(mpiio.)?showHints|repetitions|outlierThreshold|keepFileWithError|"
     "dataPacketType|storeFileOffset|numTasks(OnNode0)?|(num)?nodes|testFile|quitOnError|"
     "taskPerNodeOffset|segmentCount|maxTimeDuration|uniqueDir|verbose|singleXferAttempt|debug|"
     "platform|warningAsErrors|summary\\w+|saveRankPerformanceDetailsCSV|random-offset-seed|"
     "setAlignment|noFill",
     .refusal = NULL},
    {"R", "checkRead", AT(reads), .refusal = "times the comparison of the data too",
     .only_reads = true},
    {"Z", "reorderTasksRandom", .refusal = "reads from tasks chosen at random; use -C",
     .only_reads = true},
    {"z", "randomOffset|randomPrefill", .refusal = "takes random offsets"},
    {"D", "deadlineForStonewalling|stoneWalling\\w+|minTimeDuration",
     .refusal = "lets a deadline decide how much is moved"},
    {"f", "",
     .refusal = "hides options in a script; on the \"Command line\", put them in its place"},
    {"U", "(mpiio.)?hintsFileName", .refusal = "hides hints in a file"},
    {"M", "memoryPer(Node|Task)", .refusal = "takes memory from the caches"},
    {"", "dryRun", .refusal = "does no I/O"}};

static const struct option unknown = {.refusal = "is not modelled"};

static const struct option *find(char letter, const char *name)
{
    for (const struct option *each = options; each < options + G_N_ELEMENTS(options); each++) {
        g_autofree char *whole = g_strdup_printf("^(--)?(%s)$", each->names);
        if (letter ? strchr(each->letters, letter) != NULL
                   : *name && g_regex_match_simple(whole, name, G_REGEX_CASELESS, 0))
            return each;
    }
    return &unknown;
}

/* IOR's sizes have binary units of one letter. */
static int64_t number_of(const char *text)
{
    static const char units[] = "kmgt";
    char *end;
    int64_t number = g_ascii_strtoll(text, &end, 10);
    const char *unit = *end ? strchr(units, g_ascii_tolower(*end)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    return CLAMP(number, -1, INT64_MAX >> shift) * ((int64_t)1 << shift);
}

static void refuse(char **refusal, const char *typed, const char *reason)
{
    if (!*refusal)
        *refusal = g_strdup_printf("IOR's %s %s", typed, reason);
}

/* Either `letter` or `name` is given. `value` is NULL for a bare flag. */
static void apply(struct ior_command *command, char letter, const char *name, const char *value)
{
    const struct option *option = find(letter, name);
    g_autofree char *typed = letter ? g_strdup_printf("-%c", letter) : g_strdup(name);
    bool is_off = g_strcmp0(value, "0") == 0;
    if (option->is_modelled && !(is_off && option->refusal))
        *(int64_t *)((char *)command + option->offset) = value ? number_of(value) : 1;
    if (option->refusal && (!is_off || option == &unknown))
        refuse(option->only_reads ? &command->read_refusal : &command->refusal, typed,
               option->refusal);
    bool names_pattern = letter == 'l' || (name && g_regex_match_simple("dataPacketType$", name,
                                                                        G_REGEX_CASELESS, 0));
    if (names_pattern && value && *value == 'r')
        refuse(&command->refusal, typed, "times the making of random data too");
}

static void apply_assignment(struct ior_command *command, const char *text, const char *otherwise)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    if (parts[0])
        apply(command, 0, parts[0], parts[1] ? parts[1] : otherwise);
}

static void apply_letter(struct ior_command *command, char letter, const char *value)
{
    if (letter != 'O') {
        apply(command, letter, NULL, value);
        return;
    }
    g_auto(GStrv) directives = g_strsplit(value ? value : "", ",", -1);
    for (char **directive = directives; *directive; directive++)
        apply_assignment(command, *directive, NULL);
}

/* A group such as -vFe, -t1m or -e=0. Returns whether it took `next` as its value. */
static bool apply_letters(struct ior_command *command, const char *letters, const char *next)
{
    for (const char *at = letters; *at; at++) {
        bool needs_value = strchr(LETTERS_WITH_VALUES, *at);
        if (needs_value || at[1] == '=') {
            apply_letter(command, *at, at[1] ? at + 1 + (at[1] == '=') : next);
            return !at[1];
        }
        apply_letter(command, *at, NULL);
    }
    return false;
}

void ior_command_read(const char *line, struct ior_command *command)
{
    ior_command_clear(command);
    /* Some builds quote each word, and none tells a space within a word from one between two. */
    g_autofree char *bare = g_strdelimit(g_strdup(line), "'\"", ' ');
    g_auto(GStrv) words = g_regex_split_simple("\\s+", g_strstrip(bare), 0, 0);
    for (char **word = words; *word; word++) {
        const char *next = word[1];
        if (g_str_has_prefix(*word, "--"))
            apply_assignment(command, *word,
                             next && !g_regex_match_simple("^-\\D", next, 0, 0) ? next : NULL);
        else if (**word == '-' && g_ascii_isalpha((*word)[1]))
            word += apply_letters(command, *word + 1, next) && next;
    }
    if (!command->writes && !command->reads && !command->checks_writes)
        command->writes = command->reads = 1;
}

void ior_command_clear(struct ior_command *command)
{
    g_free(command->refusal);
    g_free(command->read_refusal);
    *command = (struct ior_command){0};
}
