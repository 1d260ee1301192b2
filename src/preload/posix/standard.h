/* stdin, stdout and stderr. All ranks use the same three FILEs, whose buffers are emptied at each
 * switch, and which read and write the running rank's descriptors. */
#pragma once

/* Call it before the C++ library's constructors, which keep the FILEs' addresses. */
void standard_install(void);

void standard_resume(void);
void standard_flush(void);
void standard_suspend(void);

/* The running rank ends. */
void standard_end(void);

/* The run ends. */
void standard_flush_all(void);
