/* One case: its words, and running it. */
#include "probe.h"

int trial_is(const struct trial *trial, const char *test)
{
    return strcmp(trial->test, test) == 0;
}

int trial_amount(const struct trial *trial, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = trial->variant; at; at = strchr(at, '+')) {
        at += *at == '+';
        if (strcspn(at, "+0123456789") == length && strncmp(at, word, length) == 0)
            return at[length] && at[length] != '+' ? (int)strtol(at + length, NULL, 10) : 1;
    }
    return 0;
}

int trial_has(const struct trial *trial, const char *word)
{
    return trial_amount(trial, word) > 0;
}

size_t trial_span(const struct trial *trial)
{
    return (size_t)trial->bytes * (size_t)(trial->count + 1) + sizeof(long);
}

static void check_variant(const struct trial *trial)
{
    static const char *const known[] = {
        "plain",    "allocate", "create", "dynamic", "busy",       "char",     "int",   "float",
        "shared",   "own",      "posix",  "direct",  "collective", "truncate", "sync",  "sync_each",
        "barriers", "existing", "cold",   "again",   "read_back",  "verify",   "shift", "pause",
        "double",   "apart",    "rotate", "steady",  "deadline",   "along",    "take",  "no_stat"};
    int unknown = 1;
    for (const char *at = trial->variant; *at; at++)
        unknown += *at == '+';
    for (int i = 0; i < LENGTH(known); i++)
        unknown -= trial_has(trial, known[i]);
    int needs_mpi =
        trial_has(trial, "collective") || trial_has(trial, "truncate") || trial->stripes > 0;
    int reads_what_it_wrote =
        !trial_has(trial, "cold") &&
        (trial_is(trial, "read") || trial_has(trial, "read_back") || trial_has(trial, "verify"));
    if (unknown || (trial_has(trial, "posix") ? needs_mpi : trial_has(trial, "direct")) ||
        (trial_has(trial, "direct") && !O_DIRECT) ||
        (trial_has(trial, "deadline") && (trial_has(trial, "collective") || reads_what_it_wrote)) ||
        (trial_has(trial, "cold") && !(job.quick && trial_is(trial, "read"))))
        job_fail("cannot run the variant", trial->variant);
}

static double time_trial(const struct trial *trial, const struct family *family,
                         const struct test *test)
{
    check_variant(trial);
    if (trial->bytes < 0 || trial->count < 1 || trial->writers < 0 || trial->writers > job.size ||
        !family->is_in_range(trial, test))
        job_fail("was given a number out of range in a case of", trial->test);
    double seconds = family->time(trial, test);
    data_free();
    return seconds;
}

static void print_row(const struct trial *trial, double seconds)
{
    if (job.rank == 0)
        printf("%d,%d,%s,%s,%d,%d,%d,%d,%d,%d,%.6e\n", job.size, job.ranks_per_node, trial->test,
               trial->variant, trial->peer, trial->writers, trial->stripes, trial->bytes,
               trial->count, trial->segments, seconds);
    fflush(stdout);
}

void trial_run(const struct trial *trial)
{
    static const struct family *const families[] = {&message_family,   &team_family,
                                                    &one_sided_family, &file_family,
                                                    &metadata_family,  &core_family};
    for (int i = 0; i < LENGTH(families); i++)
        for (const struct test *test = families[i]->tests; test->name; test++)
            if (trial_is(trial, test->name)) {
                print_row(trial, time_trial(trial, families[i], test));
                return;
            }
    job_fail("has no test", trial->test);
}
