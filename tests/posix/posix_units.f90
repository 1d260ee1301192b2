! Writes 4 MiB through a Fortran unit, and reads it back.
program posix_units
  use mpi
  implicit none
  integer :: rank, error, i, values(1024)
  character(32) :: path

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  write (path, '(a,i0)') 'unit-', rank
  open (10, file=path, access='stream', form='unformatted')
  do i = 1, 1024
    values = i + rank
    write (10) values
  end do
  close (10)
  open (10, file=path, access='stream', form='unformatted', status='old')
  do i = 1, 1024
    read (10) values
    if (any(values /= i + rank)) error stop 'wrong data'
  end do
  close (10)
  call MPI_Finalize(error)
end program posix_units
