! Over 128 MiB of static arrays, in a module and in a common block with counters between them.
! Each rank prints whether the arrays still hold its own values. One message, one put and one
! write each run from the first array through the counters into the second.
module fields
  double precision :: grid(8 * 1024 * 1024)
  integer :: table(300000) = 7, few(1000)
end module

program arrays
  use mpi
  use fields
  implicit none
  integer, parameter :: length = 4 * 1024 * 1024
  double precision :: west(length), east(length)
  integer :: rank, error, step, other, window, file, seen(6)
  integer(MPI_ADDRESS_KIND), parameter :: reach = 24, start = 0
  common /halo/ west, step, other, east

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  step = rank + 5
  call MPI_Bcast(west(length), 6, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
  if (step /= 6) error stop

  call MPI_Win_create(west(length), reach, 1, MPI_INFO_NULL, MPI_COMM_WORLD, window, error)
  call MPI_Win_fence(0, window, error)
  seen = [0, 0, 8, 9, 0, 0]
  if (rank == 1) call MPI_Put(seen, 6, MPI_INTEGER, 0, start, 6, MPI_INTEGER, window, error)
  call MPI_Win_fence(0, window, error)
  call MPI_Win_free(window, error)
  if (step /= merge(8, 6, rank == 0)) error stop

  call MPI_File_open(MPI_COMM_WORLD, "halo", MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, &
                     file, error)
  call MPI_File_write_ordered(file, west(length), 6, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_File_read_at(file, 24_MPI_OFFSET_KIND * rank, seen, 6, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
  if (seen(3) /= step) error stop

  grid(::65536) = rank
  west(::65536) = rank
  east(::65536) = rank
  table(150000) = rank
  few = rank
  call MPI_Allreduce(rank, other, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, error)
  call MPI_Bcast(east(2), 1000, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, error)
  if (table(150000) /= rank .or. table(9) /= 7 .or. any(few /= rank)) error stop
  print '(2(i0, 1x), 3l1)', rank, other, nint([grid(65537), west(65537), east(65537)]) == rank
  call MPI_Finalize(error)
end program
