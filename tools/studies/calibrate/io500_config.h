/* IO500's files of sections and keys, and the commands that its config.ini stands for. */
#pragma once

#include "base/error.h"

/* Values by "SECTION.KEY", in lower case. `lines` may be NULL. The caller unrefs it. */
GHashTable *io500_config_read(char **lines);

/* NULL if it is absent or empty. */
const char *io500_config_value(GHashTable *config, const char *section, const char *key);

/* The command of a phase such as "ior-hard-read", which the caller frees. */
char *io500_config_command(GHashTable *config, const char *phase);
