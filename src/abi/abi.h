/* The implementations behind the exported functions. Each row of the call table declares one:
 * MPI_Send and MPI_Send_c both call abi_send, with handles resolved as call_kinds.h says. It
 * checks the remaining arguments, calls down, and returns MPI_SUCCESS or an error code. */
#pragma once

#include "event/call.h"
#include "mpi/core/callout.h"
#include "mpi/core/numbers.h"
#include "mpi/core/process.h"

struct comm;
struct group;
struct info;
struct rma_window;
struct file;

#define ABI_TAKEN(kind, name) CALL_TAKEN_TYPE(kind) name
#define CALL_VOID(Name, name, class) int abi_##name(void);
#define CALL(Name, name, class, ...) int abi_##name(CALL_EACH(ABI_TAKEN, __VA_ARGS__));
#define CALL_C CALL
#include "event/calls/all.def"

#define ABI_EXPORT __attribute__((visibility("default")))

/* After the definition of PMPI_Name: adds MPI_Name, which a profiling layer may replace. */
#define ABI_ALIAS(name) ABI_EXPORT __typeof__(P##name) name __attribute__((weak, alias("P" #name)))

/* Whether an exported name, such as "MPI_Send" or "PMPI_Send_c", is modelled. */
bool abi_is_modelled(const char *name);
