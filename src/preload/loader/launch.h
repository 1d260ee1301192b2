/* What the launcher tells the preloaded library, through the environment. */
#pragma once

/* The options of the run, as words quoted for a shell. */
#define LAUNCH_OPTIONS "FARSIDE_OPTIONS"

/* What followed those options, quoted likewise. It may be a script that starts the program. */
#define LAUNCH_COMMAND "FARSIDE_COMMAND"

/* The folder from which the options' paths start, since a script may leave it. */
#define LAUNCH_FOLDER "FARSIDE_FOLDER"

/* The path of the file that sim/receipt.h describes. */
#define LAUNCH_RECEIPT "FARSIDE_RECEIPT"

/* The path of the file that sim/script_layouts.h describes, if the command has an lfs. */
#define LAUNCH_LAYOUTS "FARSIDE_LAYOUTS"

/* The name of the memory that sim/commons.h describes, if the command is a watched script. */
#define LAUNCH_COMMONS "FARSIDE_COMMONS"

/* The job's further programs: a quoted word for each, which holds its number of ranks, its path and
 * its words, quoted likewise. */
#define LAUNCH_OTHERS "FARSIDE_OTHERS"

/* Set for a rank, whose children so inherit the next from no other launcher. */
#define LAUNCH_RANK "FARSIDE_RANK"

/* What mpiexec and srun set for each process that they start. */
#define LAUNCH_OTHER_LAUNCHER "PMI_SIZE"

/* The name by which the library is preloaded. No run path of a program can lead this name to real
 * MPICH. */
#define LAUNCH_LIBRARY "libfarside.so"

#define LAUNCH_REBUILD_ADVICE "build it again with smpicc or mpicc.mpich, linked dynamically"
