/* Turns a crash into a message that names the rank, the signal and the line. */
#pragma once

void crash_catch(void);
