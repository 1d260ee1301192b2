/* Another of SMPI's names for mpi.h. */
#include <mpi.h>
