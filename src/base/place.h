/* Where on the modelled machine something runs. */
#pragma once

#include <stdint.h>

struct place {
    int32_t host; /* index among the platform's hosts and added endpoints */
    int32_t core; /* within the host; -1 for a server or a device */
    int32_t rank; /* the rank that sits there, counted over all jobs; -1 for none */
};
