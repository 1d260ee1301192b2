/* What the launcher tells the preloaded library, through the environment. */
#pragma once

/* The options of the run, as words quoted for a shell. */
#define LAUNCH_OPTIONS "FARSIDE_OPTIONS"

/* A file to which the library adds a byte when a simulation begins. */
#define LAUNCH_RECEIPT "FARSIDE_RECEIPT"
