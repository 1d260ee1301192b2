/* A quantity that depends on the size of a message, in SMPI's notation. */
#pragma once

#include "base/error.h"
#include "base/units.h"

#include <stdint.h>

enum { PIECEWISE_MOST = 64 };

struct piecewise {
    int count;
    struct piece {
        double above; /* bytes */
        double constant, per_byte;
    } pieces[PIECEWISE_MOST];
};

/* Reads one value of that kind, or "SIZE:A;..." and, for times, "SIZE:A:B;...". */
bool piecewise_parse(const char *text, enum unit_kind kind, struct piecewise *function,
                     GError **error);

/* A + B x bytes, of the piece with the largest SIZE strictly below `bytes`, or else the first. */
static inline double piecewise_at(const struct piecewise *function, int64_t bytes)
{
    const struct piece *piece = &function->pieces[function->count - 1];
    while (piece > function->pieces && piece->above >= (double)bytes)
        piece--;
    return piece->constant + piece->per_byte * (double)bytes;
}
