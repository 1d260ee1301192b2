/* Settings laid over others: from the user's --set, and from the properties of one host or disk. */
#pragma once

#include "base/settings.h"

/* Takes a NULL-terminated list of "KEY=VALUE", which may be NULL. Settings go into `settings`. What
 * edits the platform's XML is returned, for platform_request; the caller frees it. NULL on error.
 */
char **overrides_from_user(char **sets, struct settings *settings, GError **error);

/* Applies the properties whose keys begin with `area`, such as "fs.". `properties` may be NULL. */
bool overrides_from_properties(GHashTable *properties, const char *area, struct settings *settings,
                               GError **error);
