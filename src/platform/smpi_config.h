/* SMPI's configuration keys, from --cfg and from <config>, as Farside's settings. */
#pragma once

#include "base/settings.h"

typedef struct smpi_config smpi_config;

smpi_config *smpi_config_new(void);
void smpi_config_free(smpi_config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(smpi_config, smpi_config_free)

/* Takes one key, in any spelling that SimGrid has had; the last value wins. A known key with no
 * equivalent warns once. Fails for a bad value, and for an unknown key with the nearest known. */
bool smpi_config_add(smpi_config *config, const char *key, const char *value, GError **error);

/* The value given for a key in its 3.32 spelling, or NULL. The keys smpi/display-timing, tracing,
 * tracing/smpi, tracing/filename and tracing/smpi/format are no settings: smpirun reads them. */
const char *smpi_config_value(const smpi_config *config, const char *key);

/* The settings that all the keys amount to, as "KEY=VALUE" in the order in which to apply them.
 * The caller frees the NULL-terminated list. */
char **smpi_config_settings(const smpi_config *config);

bool smpi_config_apply(const smpi_config *config, struct settings *settings,
                       enum setting_origin origin, GError **error);

/* The key as SimGrid 3.32 spells it, or unchanged if it is unknown. The caller frees it. */
char *smpi_config_spelling(const char *key);
