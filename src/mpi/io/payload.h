/* The real bytes, between ranks' buffers and a host file. This takes no simulated time, and only
 * bytes that were asked for are ever written. */
#pragma once

#include "mpi/datatype/buffer.h"
#include "mpi/io/footprint.h"
#include "overlay/host_file.h"

/* Some of an access, whose buffer holds all of footprint->data. */
struct payload_part {
    const struct buffer *buffer;
    const struct footprint *footprint;
    struct range data;
};

/* Returns 0 or an errno, and uses the parts up. `tiled` says that together they cover one range of
 * the file. Where parts overlap, the later one is written last. */
int payload_move(bool write, struct host_file *host, struct payload_part *parts, int count,
                 bool tiled);
