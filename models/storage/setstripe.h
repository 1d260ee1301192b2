/* The arguments of `lfs setstripe`. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { SETSTRIPE_UNIT = 64 << 10, SETSTRIPE_MOST_STRIPES = 2000 };

/* What is asked of one component, or of a layout that has none. */
struct setstripe_part {
    int64_t end;      /* INT64_MAX for eof */
    int64_t size;     /* 0: the default */
    int count;        /* 0: the default; -N: N for each target */
    int first_target; /* -1: any */
    GArray *targets;  /* of int, or NULL */
    bool overstripe, on_mdt;
};

struct setstripe {
    GArray *parts; /* of struct setstripe_part; empty for -d */
    bool is_progressive;
    GPtrArray *paths;   /* the operands */
    GPtrArray *options; /* the other words, as they were given */
};

void setstripe_free(struct setstripe *request);
typedef struct setstripe setstripe;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(setstripe, setstripe_free)

/* The words after "lfs setstripe". */
struct setstripe *setstripe_parse(char *const *words, GError **error);

/* Commands between semicolons or line ends, quoted as for a shell, each with or without
 * "lfs setstripe". The array frees them. */
GPtrArray *setstripe_parse_list(const char *text, GError **error);

/* Writes it as one command of such a list, with its semicolon. */
void setstripe_append(GString *text, const struct setstripe *request);

/* Whether Lustre takes it as a stripe size. */
static inline bool setstripe_is_valid_size(int64_t size)
{
    return size % SETSTRIPE_UNIT == 0 && size <= UINT32_MAX;
}
