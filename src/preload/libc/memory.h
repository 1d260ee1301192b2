/* The heap, which all ranks share. */
#pragma once

#include <stddef.h>

void memory_init(void);

/* The size of the last allocation that failed, or 0. */
size_t memory_last_refusal(void);
