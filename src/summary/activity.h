/* What a rank's time is put down to, in the summary and on the timeline alike. */
#pragma once

#include "event/call.h"

enum activity { COMPUTING, IN_RMA, IN_IO, IN_OTHER_MPI, WAITING, ACTIVITY_COUNT };

/* For the part of a call in which it did not wait for other ranks. */
static inline enum activity activity_of_call(const struct call_end_event *event)
{
    return event->class == CALL_CLASS_RMA  ? IN_RMA
           : event->class == CALL_CLASS_IO ? IN_IO
                                           : IN_OTHER_MPI;
}
