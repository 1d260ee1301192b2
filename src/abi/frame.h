/* What every exported function does around its implementation. */
#pragma once

#include "abi/abi.h"

struct abi_frame {
    struct call call;
    struct process *process;
    bool from_program, outermost;
    int outer_error_handle;
    sim_time start;
};

/* Charges the rank's computing, makes progress, and checks the handles and null pointers that the
 * call's kinds describe. Returns MPI_SUCCESS if the implementation may run. May block. */
int abi_enter(struct abi_frame *frame, const void *return_address);

/* Hands an error to its handler, and returns the code for the program. */
int abi_leave(struct abi_frame *frame, int code);

/* Ends the run, naming the call and its line. */
_Noreturn void abi_fail_unmodelled(const char *name, const void *return_address);
