/* The memory that each step of an operation works on. See struct prefetch. */
#pragma once

#include "engine/engine.h"

/* For an operation that reaches its target, takes effect there, and returns to its origin. */
extern const struct prefetch operation_at_target, operation_in_effect, operation_at_origin;

/* For the window of a rank that goes on after a wait. */
extern const struct prefetch window_resumed;
