/* The OTF2 events of one-sided and file calls. All are for the running rank, at the present time.
 */
#pragma once

#include "event/posix.h"
#include "replay/export/otf2/archive.h"
#include "replay/export/tracker.h"

/* The first three arguments of every event. */
#define OTF2_NOW(rank) archive_events(rank), NULL, (OTF2_TimeStamp)engine_now()

void events_rma_begin(int rank, const struct call *call);
void events_rma_end(int rank, const struct call *call);
void events_rma_complete(int rank, const struct tracked *operation);

void events_io_begin(int rank, const struct call *call);
void events_io_end(int rank, const struct call *call);
void events_io_complete(int rank, const struct tracked *operation);
void events_posix(const struct posix_event *event, void *context);
