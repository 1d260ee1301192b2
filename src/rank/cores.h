/* The host's cores for a run's processes. Waking a process on an idle core takes several times as
 * long as on the waker's own, so the baton keeps to one. */
#pragma once

void cores_init(int ranks);

/* How many the run may use. */
int cores_count(void);

/* A process of the run is about to be woken to go on from this one, which then sleeps. */
void cores_bring_here(int process);

/* It may run on any. What it starts inherits that. */
void cores_release(int process);
