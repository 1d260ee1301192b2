/* A command line as IOR and mdtest print it, read into the fields of a struct. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* An option with no field and no refusal is harmless. One that is not listed is refused. */
struct command_line_option {
    const char *letters;
    const char *names; /* a pattern for the long option, or the key after -O */
    enum { COMMAND_LINE_NO_FIELD, COMMAND_LINE_NUMBER, COMMAND_LINE_TEXT } field;
    size_t offset;       /* of an int64_t, or of an interned text */
    const char *refusal; /* "it ...", unless its value is 0 */
};

#define COMMAND_LINE_FIELD(kind, type, name) \
    .field = COMMAND_LINE_##kind, .offset = offsetof(type, name)

struct command_line_syntax {
    const char *program, *letters_with_values;
    const struct command_line_option *options;
    size_t count;
};

/* Returns the first option that cannot be modelled with the reason, interned, or NULL. */
const char *command_line_read(const struct command_line_syntax *syntax, const char *line,
                              void *fields);
