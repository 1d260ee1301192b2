/* process_early STEP...: a program that does things before it gets MPI with the plug-in. A step is
 * "append", "print", "input" or a command. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char input[64];

static int take_step(const char *step)
{
    if (strcmp(step, "input") == 0)
        return !fgets(input, sizeof input, stdin) && ferror(stdin);
    if (strcmp(step, "print") == 0)
        return puts("early") < 0 || fflush(stdout) != 0 || fputs("early too\n", stderr) < 0;
    if (strcmp(step, "append") != 0)
        return system(step);
    FILE *log = fopen("log", "a");
    return !log || fputs("line\n", log) < 0 || fclose(log) != 0;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (take_step(argv[i]) != 0)
            return EXIT_FAILURE;
    void *plugin = dlopen("libprocess_plugin.so", RTLD_NOW);
    if (!plugin)
        return EXIT_FAILURE;
    ((void (*)(void))dlsym(plugin, "plugin_work"))();
    long rest = 0;
    while (*input && getchar() != EOF)
        rest++;
    if (*input)
        printf("read %ld after %s", rest, input);
    return 0;
}
