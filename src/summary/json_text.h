/* JSON as text. */
#pragma once

#include <json-glib/json-glib.h>

/* Indented and valid, whatever bytes its strings hold. The caller frees it. */
char *json_text_of(JsonObject *object);

/* NULL unless the file can be read and holds an object. The caller unrefs it. */
JsonObject *json_text_load(const char *path);
