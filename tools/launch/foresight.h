/* What a script's MPI programs will find of the file systems, before any of them has started. */
#pragma once

#include "launch/binary.h"
#include "sim/files.h"
#include "sim/options.h"

struct foresight {
    enum local_files local_files;
    bool has_lustre;
    bool times_children;
};

/* Finds nothing for a command that is itself an MPI program, or whose options are faulty. */
struct foresight foresee(const struct sim_options *options, const struct binary *program);
