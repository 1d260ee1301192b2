/* `farside run` */
#include "cli/command.h"
#include "launch/launch.h"

int command_run(int argc, char **argv)
{
    struct sim_options options = {0};
    g_autoptr(GOptionContext) parser =
        command_parser("run", "PROGRAM [ARGUMENT...]",
                       "farside run -n 64 --set network.model=flow ./halo 1000", true);
    sim_options_add(parser, &options);
    if (!command_parse(parser, &argc, &argv))
        return EXIT_USAGE;
    if (argc < 2)
        return command_usage_error("no program was given");
    argv[argc] = NULL;
    return launch_program(&options, NULL, argv + 1);
}
