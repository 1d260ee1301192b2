/* The variables of the environment in which mpiexec tells each rank who it is. */
#pragma once

/* Sets them for the running rank. */
void variables_set(void);
