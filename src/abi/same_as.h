/* For calls that differ only in name, as MPI-1's do from the ones that replaced them. */
#pragma once

#include "abi/abi.h"

/* Defines abi_NAME as another name for abi_OTHER, which is in the same file. */
#define ABI_SAME_AS(name, other) \
    __typeof__(abi_##other) abi_##name __attribute__((alias("abi_" #other)))
