#include "studies/calibrate/job_layout.h"

#include "base/message.h"

#include <string.h>

#define PER_NODE "[ _-]per[ _-]node"

bool job_layout_is_remark(const char *line)
{
    return *line == '#' &&
           g_regex_match_simple("^#\\s*ranks(" PER_NODE ")?\\s*[:=]", line, G_REGEX_CASELESS, 0);
}

bool job_layout_read_remark(struct job_layout *job, const char *line, GError **error)
{
    const char *text = line + strcspn(line, ":=") + 1;
    gint64 count;
    if (!g_ascii_string_to_signed(text + strspn(text, " \t"), 10, 1, G_MAXINT, &count, NULL))
        return error_set(error, "\"%s\" must end in a whole number above 0", line);
    bool per_node = g_regex_match_simple(PER_NODE, line, G_REGEX_CASELESS, 0);
    *(per_node ? &job->ranks_per_node : &job->ranks) = (int)count;
    return true;
}

static int given_ranks(const struct job_layout *job)
{
    job->options->used_ranks |= !job->ranks;
    return job->ranks ? job->ranks : job->options->ranks;
}

static int given_ranks_per_node(const struct job_layout *job)
{
    job->options->used_ranks_per_node |= !job->ranks_per_node;
    return job->ranks_per_node ? job->ranks_per_node : job->options->ranks_per_node;
}

bool job_layout_count_ranks(const struct job_layout *job, int least, int *ranks, GError **error)
{
    *ranks = given_ranks(job);
    if (*ranks > 0 && *ranks < least)
        return error_set(error, "a collective of 1 rank cannot be used");
    return *ranks > 0 ||
           error_set(error, "how many ranks ran this? The output does not say. Give --ranks N, or "
                            "put a line such as \"# Ranks: 128\" above it");
}

bool job_layout_place(const struct job_layout *job, int ranks, int *ranks_per_node, GError **error)
{
    if (job->within_node && job->ranks_per_node && job->ranks_per_node < ranks)
        return error_set(error,
                         "the file is given with --within-node, but puts %d of %d ranks on "
                         "a node",
                         job->ranks_per_node, ranks);
    *ranks_per_node =
        job->within_node ? MAX(ranks, job->ranks_per_node) : given_ranks_per_node(job);
    return *ranks_per_node > 0 ||
           error_set(error,
                     "how many of these %d ranks shared a node? The output does not say. Give "
                     "--ranks-per-node K, or put a line such as \"# Ranks per node: %d\" above it",
                     ranks, MAX(ranks / 2, 1));
}

bool job_layout_place_pair(const struct job_layout *job, int *ranks_per_node, GError **error)
{
    if (job->within_node)
        return job_layout_place(job, 2, ranks_per_node, error);
    *ranks_per_node = MAX(given_ranks_per_node(job), 1);
    if (*ranks_per_node == 1)
        return true;
    /* Numbers that were meant for a larger job do not say where this pair was. */
    int ranks = given_ranks(job);
    return ranks == 2 || (!ranks && *ranks_per_node == 2) ||
           error_set(error,
                     "did the two ranks of this test share a node? If so, give its file with "
                     "--within-node; if not, put the line \"# Ranks per node: 1\" above it");
}

void job_layout_warn_of_unused(const struct job_layout_options *options)
{
    if (options->ranks && !options->used_ranks)
        message_print("warning: --ranks is not used: no row needs it");
    if (options->ranks_per_node && !options->used_ranks_per_node)
        message_print("warning: --ranks-per-node is not used: no row needs it");
}
