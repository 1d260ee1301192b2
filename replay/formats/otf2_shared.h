/* What reading and writing OTF2 have in common. */
#pragma once

#include "event/call.h"

#include <otf2/otf2.h>

/* From now on the library prints nothing. otf2_failure gives the first error since, or NULL. */
void otf2_catch_errors(void);
const char *otf2_failure(void);

/* How many blocks a rank's sizeSent and sizeReceived count, by Score-P's convention. */
enum otf2_blocks {
    OTF2_BLOCKS_NONE,
    OTF2_BLOCKS_ONE,
    OTF2_BLOCKS_ALL,
    OTF2_BLOCKS_ROOT,  /* all at the root, and none elsewhere */
    OTF2_BLOCKS_AFTER, /* one for each higher rank, and in MPI_Scan its own */
    OTF2_BLOCKS_BEFORE,
};

struct otf2_collective {
    enum call_id call;
    bool uneven; /* its blocks have several sizes */
    enum otf2_blocks sent, received;
};

/* Indexed by OTF2_CollectiveOp. */
enum { OTF2_MPI_COLLECTIVES = OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK + 1 };
extern const struct otf2_collective otf2_collectives[OTF2_MPI_COLLECTIVES];

/* The name of the attribute that holds an I/O operation's offset. */
#define OTF2_OFFSET_ATTRIBUTE "Offset"
