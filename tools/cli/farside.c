/* `farside`: picks the command. */
#include "base/message.h"
#include "base/text.h"
#include "cli/command.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
#define COMMAND(name, summary) {#name, summary, command_##name},
#include "cli/commands.def"
};

static int print_help(void)
{
    puts("Usage:\n  farside COMMAND [OPTION...]\n\n"
         "Runs MPI programs and traces on a modelled machine, and predicts their time.\n\n"
         "Commands:");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("  %-10s %s\n", commands[i].name, commands[i].summary);
    puts("\nEach has its own --help.\n\nExample:\n  farside run -n 64 ./my_program");
    return EXIT_SUCCESS;
}

/* A command whose output was lost has not succeeded. */
static int flush_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    message_print("cannot write the standard output: %s", g_strerror(errno));
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers keep their decimal point. */
    setlocale(LC_CTYPE, "");
    g_set_prgname("farside");
    if (argc < 2)
        return command_usage_error("no command was given");
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]))
        return print_help();
    if (g_str_equal(argv[1], "--version"))
        return puts("farside " FARSIDE_VERSION) < 0;

    const char *names[G_N_ELEMENTS(commands) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        names[i] = commands[i].name;
        if (g_str_equal(argv[1], names[i]))
            return flush_output(commands[i].run(argc - 1, argv + 1));
    }
    const char *nearest = text_nearest(argv[1], names);
    if (nearest)
        return command_usage_error("there is no command \"%s\"; did you mean \"%s\"?", argv[1],
                                   nearest);
    return command_usage_error("there is no command \"%s\"", argv[1]);
}
