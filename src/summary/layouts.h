/* Files' layouts in the summary. */
#pragma once

#include "event/storage.h"

#include <json-glib/json-glib.h>

/* How many files have each layout. */
struct layout_tally *layout_tally_new(void);
void layout_tally_add(struct layout_tally *tally, const struct file_layout_event *event);
JsonArray *layout_tally_as_json(const struct layout_tally *tally);

/* Adds the member "components", unless they are NULL. */
void layout_put_components(JsonObject *json, const struct layout_component *components);
