#include "sim/setup.h"

#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "base/shell.h"
#include "models/network/network.h"
#include "models/node/node.h"
#include "models/storage/storage.h"
#include "mpi/io/io.h"
#include "mpi/rma/rma.h"
#include "mpi/transport/transport.h"
#include "platform/overrides.h"
#include "platform/placement.h"
#include "sim/files.h"
#include "sim/profile.h"
#include "sim/script_layouts.h"

#include <string.h>

/* Gives the fewest ranks that the machine must hold; a hostfile may add more. */
static bool count_ranks(const struct sim_request *request, int *total, GError **error)
{
    int64_t sum = 0;
    if (request->options->ranks_per_node < 0)
        return error_set(error, "--ranks-per-node must be 1 or more");
    for (const struct sim_job *job = request->jobs; job < request->jobs + request->job_count;
         job++) {
        if (job->ranks < 0)
            return error_set(error, "the number of ranks must be 1 or more, not %d", job->ranks);
        sum += MAX(job->ranks, 1);
    }
    if (sum > SIM_MOST_RANKS)
        return error_set(error, "%" G_GINT64_FORMAT " ranks are more than the limit of %d", sum,
                         SIM_MOST_RANKS);
    /* A script's commands are on the machine of its programs. */
    *total = request->only_keeps_time ? MAX(request->options->ranks, 1) : (int)sum;
    return true;
}

static struct platform *load_platform(const struct sim_request *request, struct settings *settings,
                                      GError **error)
{
    const struct sim_options *options = request->options;
    g_auto(GStrv) edits = overrides_from_user(options->sets, settings, error);
    if (!edits) {
        error_prefix(error, "--set: ");
        return NULL;
    }
    struct platform_request wanted = {.name = options->platform,
                                      .xml = request->platform_xml,
                                      .is_recorded = request->platform_xml != NULL,
                                      .ranks_per_node = options->ranks_per_node};
    if (!count_ranks(request, &wanted.ranks, error))
        return NULL;
    wanted.edits = (const char *const *)edits;
    return platform_load(&wanted, settings, error);
}

static GArray *place_as_recorded(const struct platform *platform, const struct sim_job *job,
                                 GError **error)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct place));
    for (int rank = 0; rank < job->ranks; rank++) {
        struct place place = {job->hosts[rank], job->cores[rank], rank};
        if (place.host < 0 || place.host >= platform_host_count(platform) || place.core < 0) {
            error_set(error, "%s puts rank %d on host %d, which %s does not have", job->name, rank,
                      place.host, platform_name(platform));
            return NULL;
        }
        g_array_append_val(places, place);
    }
    return g_steal_pointer(&places);
}

static GArray *place_job(const struct platform *platform, const struct sim_options *options,
                         const struct sim_job *job, int next_host, GError **error)
{
    if (job->hosts)
        return place_as_recorded(platform, job, error);
    struct placement_request wanted = {
        job->ranks, options->ranks_per_node, job->hostfile ? job->hostfile : options->hostfile,
        job->first_host < 0 ? next_host : job->first_host, options->smpi_placement};
    if (!wanted.ranks && !wanted.hostfile && !wanted.smpi_rule)
        wanted.ranks = 1;
    return placement_make(platform, &wanted, error);
}

/* Jobs that say where they run stay there, and then so do the others. */
static bool scatters(const struct sim_request *request, const struct settings *settings)
{
    bool is_placed = request->options->hostfile || request->options->smpi_placement;
    for (int i = 0; i < request->job_count; i++)
        is_placed |=
            request->jobs[i].hosts || request->jobs[i].hostfile || request->jobs[i].first_host >= 0;
    if (settings->network_scatter > 0 && is_placed &&
        settings->origin[SETTING_ID_network_scatter] == SETTING_FROM_USER)
        message_warn_once("network.scatter has no effect, since the ranks' nodes are given");
    return settings->network_scatter > 0 && !is_placed;
}

static struct place *place_jobs(const struct sim_request *request, struct run_description *run,
                                GError **error)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct place));
    g_autofree struct run_job *jobs = g_new(struct run_job, (size_t)request->job_count);
    int next_host = 0;
    for (int i = 0; i < request->job_count; i++) {
        const struct sim_job *job = &request->jobs[i];
        g_autoptr(GArray) places =
            place_job(run->platform, request->options, job, next_host, error);
        if (!places)
            return NULL;
        for (unsigned rank = 0; rank < places->len; rank++)
            next_host = MAX(next_host, g_array_index(places, struct place, rank).host + 1);
        jobs[i] = (struct run_job){job->name, (int)all->len, (int)places->len, job->start,
                                   job->recorded_outcome};
        g_array_append_vals(all, places->data, places->len);
    }
    run->is_scattered = scatters(request, run->settings);
    if (run->is_scattered)
        placement_scatter(run->platform, run->settings, all);
    run->ranks = (int)all->len;
    for (int rank = 0; rank < run->ranks; rank++)
        g_array_index(all, struct place, rank).rank = rank;
    run->jobs = g_steal_pointer(&jobs);
    run->job_count = request->job_count;
    return g_array_steal(all, NULL);
}

/* A trace's places are cores already. Those of other jobs are turns until now. */
static void deal_cores(const struct sim_request *request, const struct run_description *run,
                       struct place *places)
{
    for (int i = 0; i < run->job_count; i++) {
        struct place *first = places + run->jobs[i].first_rank;
        for (int rank = 0; !request->jobs[i].hosts && rank < run->jobs[i].ranks; rank++)
            first[rank].core = node_core_for(first[rank].host, first[rank].core);
    }
}

static void show_placement(const struct run_description *run)
{
    for (int rank = 0; rank < run->ranks; rank++)
        message_print("[rank %d] -> %s", rank,
                      platform_host(run->platform, run->places[rank].host)->name);
}

static bool start_mpi(const struct sim_request *request, const struct run_description *run,
                      const struct coll_rules *rules, GError **error)
{
    if (!ranks_init(run->ranks, run->platform, run->settings, error))
        return false;
    mpi_init(&(struct mpi){.settings = run->settings,
                           .platform = run->platform,
                           .rules = rules,
                           .hints = run->hints,
                           .check = run->check,
                           .payload = request->payload});
    for (int job = 0; job < run->job_count; job++)
        mpi_add_job(run->jobs[job].first_rank, run->jobs[job].ranks);
    transport_init(run->places);
    return rma_init(error) && io_init(error);
}

/* Absolute, since a rank may change the working folder. */
static bool claim_output(const char *path, const char **claimed, GError **error)
{
    *claimed = path ? path_anchor(path, NULL) : NULL;
    return !path || output_check(path, error);
}

static char *describe_command(const struct sim_request *request)
{
    const struct sim_options *given =
        request->given_options ? request->given_options : request->options;
    struct sim_options deciding = {.ranks = given->ranks,
                                   .ranks_per_node = given->ranks_per_node,
                                   .hostfile = given->hostfile,
                                   .platform = given->platform,
                                   .sets = given->sets,
                                   .hints = given->hints,
                                   .smpi_placement = given->smpi_placement};
    g_auto(GStrv) words = sim_options_to_words(&deciding);
    GString *command = g_string_new(request->payload ? "farside run" : "farside replay");
    for (char **word = words; *word; word++)
        shell_append(command, *word);
    return g_string_free(command, FALSE);
}

/* Loading is costly, and uses a pipe up. So only a file that could say so is loaded. */
static bool platform_may_discard(const char *name)
{
    g_autofree char *text = NULL;
    return name && g_file_test(name, G_FILE_TEST_IS_REGULAR) &&
           g_file_get_contents(name, &text, NULL, NULL) &&
           (strstr(text, "discard") || strstr(text, "<include"));
}

bool sim_will_discard(const struct sim_options *options)
{
    struct settings settings;
    settings_init(&settings);
    struct sim_request request = {options, .jobs = &(struct sim_job){0}, .job_count = 1};
    if (platform_may_discard(options->platform))
        load_platform(&request, &settings, NULL);
    else
        g_strfreev(overrides_from_user(options->sets, &settings, NULL));
    return settings.io_data == IO_DATA_DISCARD;
}

/* A trace has the user's layouts and the script's as one more setting. */
static bool start_storage(const struct sim_request *request, struct platform *platform,
                          struct settings *settings, struct run_description *run, GError **error)
{
    if (!script_layouts_apply(request->script_layouts, settings, error) ||
        !storage_init(platform, settings, error))
        return false;
    if (request->payload && settings->origin[SETTING_ID_fs_layouts] == SETTING_FROM_USER) {
        g_autofree char *layouts = storage_portable_layouts(settings->fs_layouts);
        g_autofree char *set = g_strconcat("fs.layouts=", layouts, NULL);
        run->sets = (const char *const *)WORDS_JOIN(request->options->sets, WORDS(set));
    }
    return true;
}

bool sim_set_up_storage(const struct sim_request *request, struct run_description *run,
                        GError **error)
{
    static struct settings settings;
    settings_init(&settings);
    struct platform *platform = load_platform(request, &settings, error);
    *run = (struct run_description){.settings = &settings, .platform = platform};
    run->places = platform ? place_jobs(request, run, error) : NULL;
    return run->places && start_storage(request, platform, &settings, run, error);
}

bool sim_set_up(const struct sim_request *request, struct run_description *run, GError **error)
{
    static const char *const none[] = {NULL};
    static struct settings settings;
    const struct sim_options *options = request->options;
    settings_init(&settings);
    *run = (struct run_description){
        .settings = &settings,
        .hints = options->hints ? (const char *const *)options->hints : none,
        .sets = options->sets ? (const char *const *)options->sets : none,
        .platform_option = options->platform,
        .ranks_per_node = options->ranks_per_node,
        .command_start = describe_command(request),
        .command_end = request->command_end,
        .check = options->check};
    if (!claim_output(options->trace, &run->trace_path, error) ||
        !claim_output(options->report, &run->report_path, error) ||
        !claim_output(options->summary, &run->summary_path, error) ||
        !claim_output(options->accesses, &run->accesses_path, error))
        return false;

    struct platform *platform = load_platform(request, &settings, error);
    run->platform = platform;
    const struct coll_rules *rules = platform ? profile_load(&settings, error) : NULL;
    struct place *places = rules ? place_jobs(request, run, error) : NULL;
    run->places = places;
    if (!places)
        return false;
    if (options->show_placement)
        show_placement(run);
    if (!start_storage(request, platform, &settings, run, error) ||
        (request->payload && !sim_files_begin(run, error)) ||
        !node_init(platform, &settings, error))
        return false;
    deal_cores(request, run, places);
    return network_init(platform, &settings, error) && start_mpi(request, run, rules, error);
}
