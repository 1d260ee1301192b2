/* MPI's names for the values in a text trace. */
#pragma once

#include "trace/codec/schema.h"

/* The name of a field's value, or NULL if it has none. */
const char *names_of_value(const struct trace_field *field, int64_t value);

/* False if that field has no value of that name. */
bool names_find(const struct trace_field *field, const char *name, int64_t *value);
