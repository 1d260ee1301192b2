/* A switch between processes costs as much as fifty calls, and ARMCI flushes all its windows before
 * each barrier. So a flush that has nothing to complete returns at once, and is made, with the time
 * that it takes, when the rank next needs the simulator. Such a call uses none of the rank's
 * memory, so it runs in whichever process the simulator is in.
 *
 * The program sees other ranks' stores a little earlier than it would, as it does when it computes.
 * That is why this is done only if computing is measured. */
#pragma once

#include "calls/call.h"

/* In the simulator, as a call begins. Returns true if it has been put off. If not, those that were
 * are made now, which may block. */
bool postponed_take(const struct call *call);
