/* The variables that mpi.h declares, and that MPICH's Fortran binding shares with its library.
 * Only their addresses, or the addresses that they hold, mean anything. */
#include "abi/abi.h"

static int unweighted, weights_empty, all_handles;

ABI_EXPORT int *const MPI_UNWEIGHTED = &unweighted;
ABI_EXPORT int *const MPI_WEIGHTS_EMPTY = &weights_empty;
ABI_EXPORT struct MPIR_T_pvar_handle_s *const MPI_T_PVAR_ALL_HANDLES = (void *)&all_handles;

/* The Fortran binding sets these when it starts. */
ABI_EXPORT PER_PROCESS MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;
ABI_EXPORT PER_PROCESS int *MPIR_C_MPI_UNWEIGHTED, *MPIR_C_MPI_WEIGHTS_EMPTY;

ABI_EXPORT int MPIR_F08_MPI_BOTTOM, MPIR_F08_MPI_IN_PLACE;
ABI_EXPORT MPI_F08_status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ[1];
ABI_EXPORT MPI_F08_status *MPI_F08_STATUS_IGNORE = &MPIR_F08_MPI_STATUS_IGNORE_OBJ;
ABI_EXPORT MPI_F08_status *MPI_F08_STATUSES_IGNORE = MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
