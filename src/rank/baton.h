/* The simulator runs in one process at a time, which is said to hold the baton. Its stacks are in
 * common memory, so to move it is to leave a fiber in one process and resume it in another. A
 * process without the baton sleeps on the stack that it began with. */
#pragma once

#include "engine/fiber.h"
#include "rank/rank.h"

/* The process that this is: see base/home.h. */
extern int baton_here;

void baton_init(int ranks);

/* For the stack that a process began with. The first runs `body` on a common stack, with the baton.
 * The second sleeps until the baton comes, which is then true, or for at most so many nanoseconds
 * if that is above 0, or until a nudge. The third runs what has come, until it leaves. */
void baton_start(struct callback body);
bool baton_await(int64_t nanoseconds);
void baton_carry(void);

/* Whether the body has returned. It does so at home. */
bool baton_is_spent(void);

/* The process that has it, or to which it is on its way. */
int baton_holder(void);

/* See home_move. */
int baton_move(int process);
bool baton_can_move(void);

/* Ends a baton_await at home. Safe in a signal's handler. */
void baton_nudge_home(void);

/* At home, for a running rank that is busy in its program: the engine goes on here, as if the
 * rank had yielded. That rank must call baton_rejoin before it enters the simulator. */
void baton_take_from(struct rank *rank);

/* The first sleeps until the engine has called the second and resumed the rank's fiber, which it
 * may as soon as `then` runs. */
void baton_rejoin(struct rank *rank, struct callback then);
void baton_restore(struct rank *rank);
