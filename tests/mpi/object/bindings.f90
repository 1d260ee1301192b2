! Attributes through MPICH's Fortran binding, which has entries of its own for them.
program bindings
  use mpi
  implicit none
  integer :: error, key, copy, window
  integer(kind=MPI_ADDRESS_KIND) :: value, state = 5, bytes = 12
  integer :: memory(3)
  logical :: flag
  external add_state

  call MPI_Init(error)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, flag, error)
  print *, flag, value
  call MPI_Comm_create_keyval(add_state, MPI_COMM_NULL_DELETE_FN, key, state, error)
  value = 2_8**40
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, value, error)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  call MPI_Comm_get_attr(copy, key, value, flag, error)
  print *, flag, value
  call MPI_Win_create(memory, bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, error)
  call MPI_Win_get_attr(window, MPI_WIN_SIZE, value, flag, error)
  print *, flag, value
  call MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, value, flag, error)
  print *, flag, value
  call MPI_Win_free(window, error)
  call MPI_Finalize(error)
end program

subroutine add_state(comm, key, state, value, copy, flag, error)
  use mpi
  implicit none
  integer :: comm, key, error
  integer(kind=MPI_ADDRESS_KIND) :: state, value, copy
  logical :: flag
  copy = value + state
  flag = .true.
  error = MPI_SUCCESS
end subroutine
