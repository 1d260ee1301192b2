#include "event/cause.h"

const char *cause_name(enum cause cause)
{
#define X(name, text) text,
    static const char *const names[] = {CAUSES(X)};
#undef X
    return names[cause];
}
