/* Mutexes, semaphores and their kin in memory that ranks share. The kernel would block the rank
 * that waits for one, and with it the rank that holds it. See stall.h. */
#pragma once

#include <stdbool.h>

/* Whether any rank has made one. */
extern bool shared_locks_exist;
