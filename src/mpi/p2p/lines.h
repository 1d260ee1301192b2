/* Lines: first-in, first-out lists that are found by an envelope. A line exists only while it has
 * members, so pairs of ranks that are not talking cost nothing. */
#pragma once

#include <stdbool.h>

/* A member of a ring, whose head is a link as well. */
struct link {
    struct link *next, *previous;
};

static inline void ring_init(struct link *head)
{
    *head = (struct link){head, head};
}

static inline void ring_append(struct link *head, struct link *link)
{
    *link = (struct link){head, head->previous};
    head->previous->next = link;
    head->previous = link;
}

static inline void ring_remove(struct link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
}

struct envelope {
    int receiver; /* a rank index */
    int context;  /* the communicator's id */
    int source;   /* a rank in the sender's group */
    int tag;
};

/* All zeros is an empty table. */
struct lines {
    struct line **slots;
    unsigned size, count;
};

void lines_append(struct lines *lines, struct envelope key, struct link *link);
void lines_remove(struct lines *lines, struct link *link);

/* NULL if there is no such line. */
struct link *lines_first(const struct lines *lines, struct envelope key);
