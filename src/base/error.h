/* The one error type: a GError whose message says what happened, where, and what to do. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Sets `error` and returns false, so that a failure is one line: return error_set(...). */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Puts where it happened in front of an error that is already set. Returns false. */
bool error_prefix(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
