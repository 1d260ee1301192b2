/* `farside supports` */
#include "abi/abi.h"
#include "base/child.h"
#include "base/libraries.h"
#include "base/message.h"
#include "base/prefix.h"
#include "cli/command.h"
#include "launch/binary.h"

#include <stdio.h>
#include <string.h>

/* The C name of an imported C or Fortran function, or NULL if it is not MPI's. */
static char *mpi_name(const char *symbol)
{
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new("^p?(mpix?_(?:t_)?)(\\w+?)(?:_f08(?:ts)?(?:_large)?)?_*$",
                              G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, symbol, 0, &match))
        return NULL;
    if (g_ascii_isupper(symbol[0]))
        return g_strdup(symbol + (symbol[0] == 'P'));
    g_autofree char *prefix = g_match_info_fetch(match, 1);
    g_autofree char *rest = g_match_info_fetch(match, 2);
    g_autofree char *capitals = g_ascii_strup(prefix, -1);
    rest[0] = g_ascii_toupper(rest[0]);
    return g_strconcat(capitals, rest, NULL);
}

/* Asks the program's loader, which runs none of its code. */
static GPtrArray *read_libraries(const struct binary *program, GError **error)
{
    char *command[] = {program->interpreter, "--list", program->path, NULL};
    g_autofree char *own = prefix_path(FARSIDE_LIB_DIR);
    g_auto(GStrv) environment = g_get_environ();
    child_prepend_path(&environment, "LD_LIBRARY_PATH", own);
    g_autofree char *listing = child_output(command, environment, error);
    if (!listing) {
        error_prefix(error, "%s cannot be loaded: ", program->path);
        return NULL;
    }
    g_autoptr(GPtrArray) libraries = g_ptr_array_new_with_free_func((GDestroyNotify)binary_free);
    g_autoptr(GRegex) line = g_regex_new("^\\t(?:.* => )?(.*/.*) \\(0x\\w+\\)$",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(line, listing, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *file = g_match_info_fetch(match, 1);
        struct binary *library = binary_read(file, error);
        if (!library)
            return NULL;
        g_ptr_array_add(libraries, library);
    }
    return g_steal_pointer(&libraries);
}

struct calls {
    GHashTable *all;
    GTree *unmodelled; /* from a name to the files that import it */
};

static void add_calls(struct calls *calls, const struct binary *file)
{
    const char *file_name = basename(file->path);
    /* MPICH's own libraries import every MPI function, whatever the program calls. */
    bool is_mpichs = library_is(file_name, LIBRARY_MPICH | LIBRARY_BINDING);
    for (guint i = 0; i < file->imports->len && !is_mpichs; i++) {
        char *name = mpi_name(file->imports->pdata[i]);
        if (!name)
            continue;
        g_hash_table_add(calls->all, name);
        if (abi_is_modelled(name))
            continue;
        const char *others = g_tree_lookup(calls->unmodelled, name);
        g_tree_insert(
            calls->unmodelled, g_strdup(name),
            g_strjoin(", ", others ? others : file_name, others ? file_name : NULL, NULL));
    }
}

static gboolean print_call(void *name, void *files, void *unused)
{
    (void)unused;
    printf("  %-32s %s\n", (char *)name, (char *)files);
    return FALSE;
}

static int report(const char *name, const struct calls *calls)
{
    guint total = g_hash_table_size(calls->all);
    int missing = g_tree_nnodes(calls->unmodelled);
    if (total == 0) {
        message_print("%s and its libraries make no MPI calls\n"
                      "  libraries that it opens with dlopen are not seen",
                      name);
        return EXIT_FAILURE;
    }
    if (missing == 0) {
        printf("%s: all %u MPI functions that it uses are modelled\n", name, total);
        return EXIT_SUCCESS;
    }
    printf("%s: %d of the %u MPI functions that it uses %s not modelled\n", name, missing, total,
           missing == 1 ? "is" : "are");
    g_tree_foreach(calls->unmodelled, print_call, NULL);
    puts("A run fails only if it calls one of them.");
    return EXIT_FAILURE;
}

int command_supports(int argc, char **argv)
{
    g_autoptr(GOptionContext) parser =
        command_parser("supports", "PROGRAM", "farside supports ./halo", false);
    if (!command_parse(parser, &argc, &argv))
        return EXIT_USAGE;
    if (argc != 2)
        return command_usage_error("give exactly one program");
    g_autoptr(GError) error = NULL;
    g_autoptr(binary) program = binary_find_program(argv[1], &error);
    if (program && !program->is_elf)
        error_set(&error,
                  "%s is not a compiled program; if it is a script, name the program that "
                  "it starts",
                  argv[1]);
    g_autoptr(GPtrArray) libraries = program && !error ? read_libraries(program, &error) : NULL;
    if (!libraries)
        return command_fail(error);

    g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GTree) unmodelled = g_tree_new((GCompareFunc)g_strcmp0);
    struct calls calls = {all, unmodelled};
    add_calls(&calls, program);
    for (guint i = 0; i < libraries->len; i++)
        add_calls(&calls, libraries->pdata[i]);
    return report(argv[1], &calls);
}
