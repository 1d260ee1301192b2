/* How a process in a view talks to its supervisor:
 *     prctl(OVERLAY_PRCTL, request, argument, reply)
 * The kernel knows no such option, so outside a view the call just fails. */
#pragma once

#include <linux/filter.h>
#include <stdint.h>

enum { OVERLAY_PRCTL = 0x46617273, OVERLAY_REPLY_SIZE = 8192, OVERLAY_LONGEST_FILTER = 512 };

#define OVERLAY_SUPERVISOR FARSIDE_LIB_DIR "/farside-overlay"

/* Those with a reply return 0 if it is a remark, which may be empty, and fail if it is an error. */
enum overlay_request {
    OVERLAY_ASK_KIND,
    OVERLAY_START, /* struct overlay_options */
    OVERLAY_KEEP,  /* a path */
    OVERLAY_SPLIT, /* the address of overlay_node */
    OVERLAY_WATCH, /* the descriptor of deeds.h's terms */
    OVERLAY_LOSS,  /* struct overlay_loss */
    OVERLAY_JOIN,  /* with a reply */
    OVERLAY_LEAVE, /* with a reply */
    /* From a process of a watched script, in a view or not: */
    OVERLAY_ADVANCE, /* struct overlay_advance */
    OVERLAY_LET_GO,
    OVERLAY_EXCUSE,  /* a bool */
    OVERLAY_RESTART, /* a descriptor, which gets the records of journal.h */
};

struct overlay_loss {
    int fd;
    int64_t offset; /* the answer takes its place */
};

struct overlay_advance {
    int64_t until;
    int64_t began; /* the answer */
};

struct overlay_filter {
    unsigned short length;
    struct sock_filter code[OVERLAY_LONGEST_FILTER];
};

/* What the supervisor prints once it has tried to attach. */
struct overlay_greeting {
    int error;
    struct overlay_filter filter;
};
