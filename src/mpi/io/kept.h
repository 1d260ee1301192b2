/* Which of an access's bytes move: all, none in a replay, or those that io.data=discard keeps. */
#pragma once

#include "mpi/io/host.h"
#include "mpi/io/payload.h"

/* As payload_move does. */
int kept_move(bool write, struct host_link *link, struct payload_part *parts, int count,
              bool tiled);

/* Whether kept_move may use the buffer of an access of that many bytes. */
bool kept_needs_buffer(bool write, int64_t bytes);
