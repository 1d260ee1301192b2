/* JSON as text. */
#pragma once

#include <json-glib/json-glib.h>

/* Indented and valid, whatever bytes its strings hold. The caller frees it. */
char *json_text_of(JsonObject *object);
