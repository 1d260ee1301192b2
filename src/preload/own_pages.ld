/* What is PER_PROCESS gets pages of its own, after the globals that a run's processes share. */
SECTIONS
{
  farside_own : ALIGN(4096) { HIDDEN(farside_own_globals = .); *(farside_own) }
  HIDDEN(farside_common_globals = ADDR(.data));
}
INSERT AFTER .bss;
