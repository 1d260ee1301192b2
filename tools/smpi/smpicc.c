/* smpicc, smpicxx and smpif90: the compiler, with MPICH's headers and Farside's library. */
#include "base/message.h"
#include "base/prefix.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct language {
    const char *command, *name, *compiler, *variable, *flag, *binding, *extension;
} languages[] = {
    {"smpicc", "C", "gcc", "MPICH_CC", "-D_GNU_SOURCE=", NULL, "c"},
    {"smpicxx", "C++", "g++", "MPICH_CXX", NULL, "-lmpichcxx", "cpp"},
    {"smpif90", "Fortran", "gfortran", "MPICH_FC", "-fallow-argument-mismatch", "-lmpichfort",
     "f90"},
};

struct request {
    GPtrArray *words; /* for the compiler */
    bool check, show, has_input, stops_before_link;
};

#define IS_ONE_OF(word, ...) g_strv_contains((const char *[]){__VA_ARGS__, NULL}, word)

static void print_help(const struct language *language)
{
    printf(
        "Usage:\n  %s [OPTION...] FILE...\n\n"
        "Compiles a %s program for smpirun or `farside run`. Other options go to %s, or to the\n"
        "compiler that %s names.\n\n"
        "Options:\n"
        "  --check            Let `farside run --check` see loads and stores that race with RMA\n"
        "  -show              Print the command and do not run it; also -link-info\n"
        "  -compile-info      The same, without what linking needs\n"
        "  -compiler-version  Print the compiler's version\n"
        "  --version          Print Farside's version and the compiler's\n\n"
        "Example:\n  %s -O2 -g -o halo halo.%s\n",
        language->command, language->name, language->compiler, language->variable,
        language->command, language->extension);
}

static void take_word(struct request *request, char *word)
{
    if (g_str_equal(word, "--check")) {
        request->check = true;
    } else if (IS_ONE_OF(word, "-show", "-link-info", "-link_info", "-compile-info",
                         "-compile_info")) {
        request->show = request->has_input = true;
        request->stops_before_link |= g_str_has_prefix(word, "-compile");
    } else if (IS_ONE_OF(word, "--version", "-version", "-git-version", "--git-version")) {
        /* Build systems tell compilers apart by the text that follows. */
        dprintf(STDOUT_FILENO, COMMAND_NAME " (farside) " FARSIDE_VERSION "\n");
        g_ptr_array_add(request->words, "--version");
    } else if (IS_ONE_OF(word, "-compiler-version", "--compiler-version")) {
        g_ptr_array_add(request->words, "--version");
    } else if (IS_ONE_OF(word, "-trace-call-location", "--trace-call-location")) {
        g_ptr_array_add(request->words, "-g"); /* lines come from the debug information */
    } else {
        request->has_input |= word[0] != '-' || word[1] == '\0' || word[1] == 'l';
        request->stops_before_link |=
            IS_ONE_OF(word, "-c", "-S", "-E", "-M", "-MM", "-fsyntax-only");
        g_ptr_array_add(request->words, word);
    }
}

static void add_path(GPtrArray *command, const char *flag, const char *relative)
{
    g_autofree char *path = prefix_path(relative);
    g_ptr_array_add(command, g_strconcat(flag, path, NULL));
}

static void add_compiling(GPtrArray *command, const struct request *request)
{
    add_path(command, "-I", FARSIDE_INCLUDE_DIR);
    g_ptr_array_add(command, "-I" MPICH_HEADERS);
    /* The file gives -fsanitize=thread to the compiler proper only, so that the sanitizer's
     * library is not linked: Farside answers its calls. */
    if (request->check) {
        add_path(command, "-specs=", FARSIDE_DATA_DIR "/check.specs");
        g_ptr_array_add(command, "-g");
    }
}

static void add_linking(GPtrArray *command, const struct language *language, bool check)
{
    if (check)
        g_ptr_array_add(command, "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset");
    add_path(command, "-L", FARSIDE_LIB_DIR);
    g_ptr_array_add(command, "-Xlinker");
    add_path(command, "-rpath=", FARSIDE_LIB_DIR);
    if (language->binding) {
        g_ptr_array_add(command, "-L" MPICH_LIBRARIES);
        g_ptr_array_add(command, (char *)language->binding);
    }
    g_ptr_array_add(command, "-lfarside");
    g_ptr_array_add(command, "-lm");
}

/* Only the path of a flag is quoted, which is how CMake expects it. */
static void show_word(const char *word)
{
    size_t flag = word[0] == '-' && word[1] && strchr("IL", word[1]) ? 2 : 0;
    if (!strpbrk(word, " \t\n\"'\\$`&|;<>()*?[#~") && *word) {
        fputs(word, stdout);
        return;
    }
    printf("%.*s\"", (int)flag, word);
    for (const char *letter = word + flag; *letter; letter++)
        printf("%s%c", strchr("\"\\$`", *letter) ? "\\" : "", *letter);
    putchar('"');
}

static GPtrArray *make_command(const struct language *language, const struct request *request)
{
    GPtrArray *command = g_ptr_array_new();
    const char *chosen = g_getenv(language->variable);
    char **compiler = (char *[]){(char *)language->compiler, NULL};
    if (chosen)
        g_shell_parse_argv(chosen, NULL, &compiler, NULL);
    while (*compiler)
        g_ptr_array_add(command, *compiler++);
    if (language->flag)
        g_ptr_array_add(command, (char *)language->flag);
    g_ptr_array_extend(command, request->words, NULL, NULL);
    add_compiling(command, request);
    if (request->has_input && !request->stops_before_link)
        add_linking(command, language, request->check);
    return command;
}

int main(int argc, char **argv)
{
    const struct language *language = languages;
    while (!g_str_equal(language->command, COMMAND_NAME))
        language++;
    if (argc == 2 && IS_ONE_OF(argv[1], "--help", "-help", "-h")) {
        print_help(language);
        return EXIT_SUCCESS;
    }
    struct request request = {.words = g_ptr_array_new()};
    for (int i = 1; i < argc; i++)
        take_word(&request, argv[i]);

    GPtrArray *command = make_command(language, &request);
    if (request.show) {
        for (guint i = 0; i < command->len; i++) {
            show_word(command->pdata[i]);
            putchar(i + 1 < command->len ? ' ' : '\n');
        }
        return EXIT_SUCCESS;
    }
    g_ptr_array_add(command, NULL);
    execvp(command->pdata[0], (char **)command->pdata);
    message_print("cannot run %s: %s", (char *)command->pdata[0], g_strerror(errno));
    return EXIT_FAILURE;
}
