! Coarray transfers, collectives, atomics, locks and events. Each image prints what it has at the end.
program library_coarrays
  use iso_fortran_env
  implicit none
  integer, allocatable :: grid(:, :)[:]
  integer(atomic_int_kind) :: tickets[*]
  integer :: guarded[*]
  type(lock_type) :: guard[*]
  type(event_type) :: arrived[*]
  integer :: me, right, total, fetched

  me = this_image()
  right = mod(me, num_images()) + 1
  allocate (grid(6, 6)[*])
  grid = me
  guarded = 0
  call atomic_define(tickets, 0)
  sync all

  grid(2, 1:5:2)[right] = [10, 20, 30]*me
  event post(arrived[right])
  event wait(arrived)
  fetched = grid(6, 6)[right]
  call atomic_add(tickets[1], me)
  lock (guard[1])
  guarded[1] = guarded[1] + 2
  unlock (guard[1])
  total = me
  call co_sum(total)
  sync all
  write (*, '(i0,5(1x,i0))') me, grid(2, 5), fetched, total, tickets, guarded
end program
