/* The strategies of collective I/O. Each is defined, as strategy_NAME, in src/mpi/io/strategies. */
#pragma once

#define IO_STRATEGIES(X) \
    X(romio) \
    X(lustre) \
    X(gpfs) \
    X(cray) \
    X(vulcan) \
    X(tam) \
    X(op_all) \
    X(independent)

#define IO_STRATEGY_OPTION(name) OPTION(IO_STRATEGY_##name, #name)
