! Fortran's three interfaces to MPI, with its saved variables, files and random numbers. With an
! argument, rank 1 waits for ever through the interface that it names.
module state
  implicit none
  integer :: rank = -1
  double precision :: large(200000) = 0
end module

subroutine through_header(total, hang)
  implicit none
  include 'mpif.h'
  integer :: total, ierror
  logical :: hang
  if (hang) call MPI_Recv(total, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror) ! header
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
end subroutine

subroutine through_module(hang)
  use mpi
  use state
  implicit none
  integer :: ierror
  logical :: hang
  if (hang) call MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror) ! module
  large = rank + 1
  call MPI_Bcast(large, size(large) - 1, MPI_DOUBLE_PRECISION, 1, MPI_COMM_WORLD, ierror)
end subroutine

program process_fortran
  use mpi_f08
  use state
  implicit none
  integer :: total, kept
  character(len=16) :: how
  character(len=16) :: name

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  how = ''
  if (rank == 1) call get_command_argument(1, how)
  write (name, '(a,i0)') 'unit-', rank
  if (rank < 4) open (10, file=name)
  write (*, '(i0,a)', advance='no') rank, ' has'
  total = rank
  call through_header(total, how == 'header')
  call through_module(how == 'module')
  if (how == 'f08') call MPI_Recv(kept, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! f08
  if (rank < 4) write (10, '(i0)') rank
  call MPI_Barrier(MPI_COMM_WORLD)
  write (*, '(3(1x,i0))') total, int(large(1)), int(large(size(large)))
  call MPI_Finalize()
  stop
end program
