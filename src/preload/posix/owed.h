/* File calls whose time a rank cannot spend when it makes them: in a page fault, or inside the
 * standard streams, which all ranks share. It spends it when it next settles. Call these in the
 * simulator. */
#pragma once

#include "preload/posix/descriptor.h"

/* A read or write of the opening's rank. It joins the last one if it continues that. */
void owed_transfer(const struct opening *opening, enum posix_op op, struct range range,
                   const void *caller);

/* Gives up a reference to the opening, which may close it. */
void owed_release(struct opening *opening);
