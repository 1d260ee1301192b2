#include "launch.h"

#include "../../src/preload/launch.h"
#include "base/message.h"
#include "base/prefix.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <unistd.h>

static void prepend(const char *variable, const char *first)
{
    const char *rest = g_getenv(variable);
    g_autofree char *value = g_strjoin(":", first, rest && *rest ? rest : NULL, NULL);
    g_setenv(variable, value, TRUE);
}

int launch_program(const struct sim_options *options, char **command)
{
    g_autoptr(GString) text = g_string_new("");
    for (char **word = sim_options_to_words(options); *word; word++)
        g_string_append_printf(text, "%s ", g_shell_quote(*word));
    g_setenv(LAUNCH_OPTIONS, text->str, TRUE);
    prepend("LD_LIBRARY_PATH", prefix_path(FARSIDE_LIB_DIR));
    prepend("LD_PRELOAD", "libmpich.so.12");
    execvp(command[0], command);
    message_print("cannot run %s: %s", command[0], g_strerror(errno));
    return EXIT_FAILURE;
}
