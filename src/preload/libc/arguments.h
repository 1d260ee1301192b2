/* Each rank's own getopt. */
#pragma once

/* They swap optind and the other variables. */
void arguments_resume(void);
void arguments_suspend(void);
