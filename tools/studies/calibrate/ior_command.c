/* The options are those of releases 3.2 to 4.0 and of the development after them. */
#include "studies/calibrate/ior_command.h"

#include "studies/calibrate/command_line.h"

#define AT(name) COMMAND_LINE_FIELD(NUMBER, struct ior_command, name)
#define TEXT_AT(name) COMMAND_LINE_FIELD(TEXT, struct ior_command, name)

static const struct command_line_option options[] = {
    {"a", "api", TEXT_AT(api)},
    {"l", "dataPacketType", TEXT_AT(pattern)},
    {"w", "writeFile", AT(writes)},
    {"r", "readFile", AT(reads)},
    {"W", "checkWrite", AT(checks_writes)},
    {"R", "checkRead", AT(checks_reads)},
    {"B", "useO_DIRECT|posix.odirect", AT(direct)},
    {"e", "fsync", AT(sync)},
    {"Y", "fsyncPerWrite", AT(sync_each)},
    {"g", "intraTestBarriers", AT(barriers)},
    {"d", "interTestDelay", AT(pause)},
    {"V", "(mpiio.)?useFileView", AT(view)},
    {"c", "collective", AT(collective)},
    {"F", "filePerProc", AT(own_files)},
    {"E", "useExistingTestFile", AT(existing)},
    {"k", "keepFile", AT(keeps)},
    {"m", "multiFile", AT(many_files)},
    {"C", "reorderTasks(Constant)?", AT(reorders)},
    {"Q", "taskPerNodeOffset", AT(offset)},
    {"Z", "reorderTasksRandom", AT(reorders_at_random)},
    {"b", "blockSize", AT(block)},
    {"t", "transferSize", AT(transfer)},
    {"s", "segmentCount", AT(segments)},
    {"", "(posix.)?(lustre.?stripeCount|beegfs.?numTargets)", AT(stripes)},
    {"", "(posix.)?(lustre.?stripeSize|beegfs.?chunkSize)", AT(stripe_size)},
    {"D", "deadlineForStonewalling", AT(deadline)},
    {"", "stoneWallingWearOut", AT(wears_out)},
    {"", "stoneWallingWearOutIterations", AT(most_transfers)},
    {"", "stoneWallingStatusFile", TEXT_AT(status_file)},
    /* IOR prints these among its options, or they leave the timed calls as they are. */
    {"AGHijJKnNoqTuvxX",
     "refNum|reorderTasksRandomSeed|setTimeStampSignature|(mpiio.)?showHints|repetitions|"
     "outlierThreshold|keepFileWithError|storeFileOffset|numTasks(OnNode0)?|(num)?nodes|testFile|"
     "quitOnError|maxTimeDuration|uniqueDir|verbose|singleXferAttempt|debug|platform|"
     "warningAsErrors|summary\\w+|saveRankPerformanceDetailsCSV|random-offset-seed|setAlignment|"
     "noFill",
     .refusal = NULL},
    {"z", "randomOffset|randomPrefill", .refusal = "takes random offsets"},
    {"", "minTimeDuration", .refusal = "goes over its blocks again until the time is up"},
    {"f", "",
     .refusal = "hides options in a script; on the \"Command line\", put them in its place"},
    {"U", "(mpiio.)?hintsFileName", .refusal = "hides hints in a file"},
    {"M", "memoryPer(Node|Task)", .refusal = "takes memory from the caches"},
    {"", "dryRun", .refusal = "does no I/O"}};

struct ior_command ior_command_read(const char *line)
{
    static const struct command_line_syntax syntax = {"IOR", "aAbdDfGijJlMNoOQstTUX", options,
                                                      G_N_ELEMENTS(options)};
    struct ior_command command = {.offset = 1};
    command.refusal = command_line_read(&syntax, line, &command);
    if (!command.refusal && command.pattern && *command.pattern == 'r')
        command.refusal = "IOR's -l random (dataPacketType) times the making of the data too";
    command.reads |= command.checks_reads;
    if (!command.writes && !command.reads && !command.checks_writes)
        command.writes = command.reads = 1;
    return command;
}
