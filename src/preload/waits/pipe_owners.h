/* Whose pipes are whose. Ranks share one table of descriptors, and a child that got another rank's
 * end of a pipe would keep that pipe from ever ending. Call these in the simulator. */
#pragma once

/* The running rank has made this end of a pipe. */
void pipe_owners_note(int fd);

/* Between these two, a program that the running rank starts gets none of the others'. */
void pipe_owners_hide_others(void);
void pipe_owners_show_others(void);

/* For a child of fork, between those two. */
void pipe_owners_close_others(void);

/* For the end of the running rank. */
void pipe_owners_close_own(void);
