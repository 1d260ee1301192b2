/* The order that a collective puts ranks in, as sync events. It follows from whose data a rank gets
 * and from when its call or wait returns, and never from who happened to arrive first. */
#pragma once

#include "mpi/coll/meeting.h"

struct coll_request;

/* Whom a rank will come after, once it has seen its collective complete. */
struct coll_order;

/* The member has joined. */
void coll_order_speak(const struct seat *seat);

/* The member is done with another module's step, and comes after all who spoke. */
void coll_order_listen(const struct seat *seat);

/* For a member that is done with a collective of the program. NULL if nobody is interested. */
struct coll_order *coll_order_of(const struct coll_request *collective);

/* Both free the order, which may be NULL. Only the first gives it effect. */
void coll_order_apply(struct coll_order *order);
void coll_order_free(struct coll_order *order);

/* The meeting is about to be freed. */
void coll_order_forget(const struct meeting *meeting);
