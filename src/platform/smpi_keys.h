/* The configuration keys that SimGrid's releases have had, and what each does here. */
#pragma once

#include "base/error.h"

enum smpi_effect {
    SAME_VALUE,
    KIBIBYTES,
    COMPUTE_MODE,
    PRIVATIZATION,
    NETWORK_MODEL,
    FOR_SMPIRUN,
    NO_EFFECT,
};

struct smpi_key {
    const char *name;
    enum smpi_effect effect;
    const char *setting;
};

/* Takes any spelling. The result's name is SimGrid 3.32's, or NULL for an unknown key. */
struct smpi_key smpi_key_find(const char *name);

/* Says that there is no such key, and which is nearest. Returns false. */
bool smpi_key_refuse(const char *name, GError **error);
