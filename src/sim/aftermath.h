/* What goes on when the last rank has ended: children finish, and the caches are written out. */
#pragma once

#include "summary/observer.h"

/* Stops the engine once all data is durable, and sets the time of that or the error. */
void aftermath_begin(struct run_durability *durability);
