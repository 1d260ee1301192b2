#include "launch/script.h"

#include "base/message.h"
#include "base/output.h"
#include "base/units.h"
#include "launch/totals.h"
#include "sim/receipt.h"
#include "summary/json_text.h"

#include <math.h>

struct program {
    JsonObject *summary;
    double start, end;
    bool is_critical;
};

struct script {
    GPtrArray *programs;  /* those that ended, in that order */
    JsonObject *commands; /* NULL if the script had no clock */
    double end;
    double own_seconds; /* of the longest chain, outside its programs */
    unsigned begun;
};

static double seconds_of(JsonObject *summary)
{
    return json_object_get_double_member(summary, "predicted_seconds");
}

static bool all_have_starts(const GArray *entries)
{
    g_autoptr(GHashTable) unplaced = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < entries->len; i++) {
        struct receipt_entry entry = g_array_index(entries, struct receipt_entry, i);
        if (!entry.summary && entry.start < 0)
            g_hash_table_add(unplaced, GINT_TO_POINTER(entry.process));
        else if (entry.summary && g_hash_table_contains(unplaced, GINT_TO_POINTER(entry.process)))
            return false;
    }
    return true;
}

static int by_end(const void *one, const void *other)
{
    const struct program *first = *(void *const *)one, *second = *(void *const *)other;
    return (first->end > second->end) - (first->end < second->end);
}

/* From the end backwards, the chain takes the program that ended last. */
static void find_longest_chain(struct script *script)
{
    const double rounding = 1 + 1e-14;
    double reached = script->end;
    for (unsigned i = script->programs->len; i-- > 0;) {
        struct program *program = script->programs->pdata[i];
        if (program->end > reached * rounding)
            continue;
        program->is_critical = true;
        script->own_seconds += program->end * rounding < reached ? reached - program->end : 0;
        reached = program->start;
    }
    script->own_seconds += reached;
}

/* With no clock, a program starts after all that had ended, in real time, when it began. */
static struct script lay_out(const GArray *entries, JsonObject *commands)
{
    struct script script = {g_ptr_array_new_with_free_func(g_free),
                            .commands = all_have_starts(entries) ? commands : NULL};
    g_autoptr(GHashTable) starts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (unsigned i = 0; i < entries->len; i++) {
        struct receipt_entry entry = g_array_index(entries, struct receipt_entry, i);
        if (!entry.summary) {
            double start = script.commands ? time_to_seconds(entry.start) : script.end;
            g_hash_table_insert(starts, GINT_TO_POINTER(entry.process),
                                g_memdup2(&start, sizeof start));
            script.begun++;
            continue;
        }
        const double *start = g_hash_table_lookup(starts, GINT_TO_POINTER(entry.process));
        struct program program = {entry.summary, .start = start ? *start : script.end};
        program.end = program.start + seconds_of(entry.summary);
        g_ptr_array_add(script.programs, g_memdup2(&program, sizeof program));
        script.end = fmax(script.end, program.end);
    }
    if (script.commands)
        script.end = fmax(script.end, seconds_of(script.commands));
    g_ptr_array_sort(script.programs, by_end);
    find_longest_chain(&script);
    return script;
}

static void delay_job(G_GNUC_UNUSED JsonArray *jobs, G_GNUC_UNUSED unsigned index, JsonNode *node,
                      void *start)
{
    JsonObject *job = json_node_get_object(node);
    for (const char *const *key = (const char *[]){"start_seconds", "end_seconds", NULL}; *key;
         key++)
        json_object_set_double_member(job, *key,
                                      json_object_get_double_member(job, *key) + *(double *)start);
}

/* What ran beside the longest chain of programs is no part of the time. */
static void add_program(JsonObject *whole, struct program *program, bool has_handed_over)
{
    g_autofree char *text = json_text_of(program->summary);
    g_autoptr(JsonObject) part = json_text_parse(text);
    json_array_foreach_element(json_object_get_array_member(part, "jobs"), delay_job,
                               &program->start);
    static const char *const of_time[] = {"predicted_seconds", "time_split_seconds",
                                          "critical_path"};
    for (size_t i = 0; !program->is_critical && i < G_N_ELEMENTS(of_time); i++)
        json_object_remove_member(part, of_time[i]);
    if (has_handed_over)
        totals_clear_backlog(part);
    totals_add(whole, part);
}

static void take_member(JsonObject *whole, JsonObject *from, const char *key)
{
    json_object_remove_member(whole, key);
    if (json_object_has_member(from, key))
        json_object_set_member(whole, key, json_object_dup_member(from, key));
}

/* To the timekeeper the programs are computing too, so of that cause the rest counts. Returns the
 * time of the others. */
static double fit_causes(JsonObject *causes, double seconds)
{
    json_object_set_double_member(causes, "compute", 0);
    g_autoptr(GList) names = json_object_get_members(causes);
    double on_files = 0;
    for (const GList *name = names; name; name = name->next)
        on_files += json_object_get_double_member(causes, name->data);
    for (const GList *name = names; on_files > seconds && name; name = name->next)
        json_object_set_double_member(causes, name->data,
                                      json_object_get_double_member(causes, name->data) * seconds /
                                          on_files);
    on_files = fmin(on_files, seconds);
    json_object_set_double_member(causes, "compute", seconds - on_files);
    return on_files;
}

static void add_commands(JsonObject *whole, const struct script *script)
{
    g_autoptr(JsonObject) part = json_object_new();
    JsonObject *split = json_object_new(), *line = json_object_new();
    JsonArray *lines = json_array_new();
    take_member(part, script->commands, "file_systems");
    take_member(part, script->commands, "unwritten_bytes");
    take_member(part, script->commands, "undrained_bytes");
    take_member(part, script->commands, "critical_path");
    JsonObject *path = json_object_get_object_member(part, "critical_path");
    double on_files =
        fit_causes(json_object_get_object_member(path, "seconds_by_cause"), script->own_seconds);
    json_object_set_string_member(line, "line", "the script's own commands");
    json_object_set_double_member(line, "seconds", script->own_seconds);
    take_member(line, path, "seconds_by_cause");
    json_array_add_object_element(lines, line);
    json_object_set_array_member(path, "lines", lines);
    json_object_set_double_member(split, "io", on_files);
    json_object_set_double_member(split, "compute", script->own_seconds - on_files);
    json_object_set_object_member(part, "time_split_seconds", split);
    json_object_set_double_member(part, "script_seconds", script->own_seconds);
    totals_add(whole, part);
}

static bool take_failure(JsonObject *whole, JsonObject *summary)
{
    if (g_str_equal(json_object_get_string_member(summary, "outcome"), "ok"))
        return false;
    take_member(whole, summary, "outcome");
    take_member(whole, summary, "error");
    take_member(whole, summary, "whereabouts");
    return true;
}

static void set_outcome(JsonObject *whole, const struct script *script)
{
    for (unsigned i = 0; i < script->programs->len; i++)
        if (take_failure(whole, ((struct program *)script->programs->pdata[i])->summary))
            return;
    if (script->programs->len == script->begun)
        return;
    json_object_set_string_member(whole, "outcome", "failed");
    json_object_set_string_member(whole, "error",
                                  "one of the MPI programs was refused, killed or left running");
}

/* The timekeeper has taken over what the programs left. Without one, what each leaves unwritten
 * goes to the targets after what the earlier ones left. */
static void set_durable_time(JsonObject *whole, const struct script *script)
{
    double drained = 0;
    for (unsigned i = 0; i < script->programs->len; i++) {
        const struct program *program = script->programs->pdata[i];
        if (!json_object_has_member(program->summary, "durable_seconds")) {
            json_object_remove_member(whole, "durable_seconds");
            return;
        }
        double lag = json_object_get_double_member(program->summary, "durable_seconds") -
                     seconds_of(program->summary);
        if (lag > 0)
            drained = fmax(drained, program->end) + lag;
    }
    if (script->commands && !json_object_has_member(script->commands, "durable_seconds")) {
        take_member(whole, script->commands, "durable_seconds");
        take_member(whole, script->commands, "durable_error");
        return;
    }
    if (script->commands)
        drained = json_object_get_double_member(script->commands, "durable_seconds");
    json_object_set_double_member(whole, "durable_seconds", fmax(script->end, drained));
}

static JsonObject *summarise(const struct script *script)
{
    JsonObject *whole = json_object_new();
    JsonArray *each = json_array_new();
    const struct program *longest = script->programs->pdata[script->programs->len - 1];
    for (unsigned i = 0; i < script->programs->len; i++) {
        struct program *program = script->programs->pdata[i];
        add_program(whole, program, script->commands != NULL);
        json_array_add_object_element(each, json_object_ref(program->summary));
        if (program->is_critical && program->end - program->start > longest->end - longest->start)
            longest = program;
    }
    if (script->commands)
        add_commands(whole, script);
    json_object_set_double_member(whole, "predicted_seconds", script->end);
    totals_finish(whole);
    set_outcome(whole, script);
    set_durable_time(whole, script);
    take_member(whole, longest->summary, "next_step");
    if (!g_str_equal(json_object_get_string_member(whole, "outcome"), "ok")) {
        json_object_remove_member(whole, "next_step");
        json_object_set_array_member(whole, "findings", json_array_new());
    }
    json_object_set_array_member(whole, "programs", each);
    return whole;
}

static void print_total(const struct script *script, JsonObject *whole,
                        const struct sim_options *options, const char *name)
{
    const char *outcome = json_object_get_string_member(whole, "outcome");
    message_print("%s %s for the %u MPI programs of %s",
                  g_str_equal(outcome, "ok") ? "predicted" : "not all ended well, after",
                  units_format(script->end, UNIT_TIME).text, script->begun, name);
    if (script->commands)
        message_print("%s of that is its own commands",
                      units_format(script->own_seconds, UNIT_TIME).text);
    const char *outputs[] = {options->trace, options->report, options->accesses};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        g_autofree char *folder = outputs[i] ? receipt_folder_for(outputs[i]) : NULL;
        if (folder && g_file_test(folder, G_FILE_TEST_IS_DIR))
            message_print("%s is the last program's, and the others' are in %s", outputs[i],
                          folder);
    }
}

/* The clock ends at an error, as when a command fills a disk. */
static void warn_of_no_clock(JsonObject *commands, const char *name)
{
    message_warn_once("%s could not be watched, so its own commands take no time, and its programs "
                      "overlap as they did in real time%s%s",
                      name, commands ? ": " : "",
                      commands
                          ? json_object_get_string_member_with_default(
                                commands, "error", "one ran under a debugger or with privileges")
                          : "");
}

bool script_report(const GArray *entries, JsonObject *commands, const struct sim_options *options,
                   const char *name, GError **error)
{
    bool kept_time =
        commands && g_str_equal(json_object_get_string_member(commands, "outcome"), "ok");
    struct script script = lay_out(entries, kept_time ? commands : NULL);
    g_autoptr(GPtrArray) programs = script.programs;
    if (script.begun < 2 || programs->len == 0)
        return true;
    if (!script.commands)
        warn_of_no_clock(commands, name);
    g_autoptr(JsonObject) whole = summarise(&script);
    if (!options->quiet)
        print_total(&script, whole, options, name);
    return !options->summary || !output_is_own_file(options->summary) ||
           json_text_save(whole, options->summary, error);
}
