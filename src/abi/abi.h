/* The implementations behind the exported functions. Each row of the call table names one:
 * MPI_Send and MPI_Send_c both call abi_send, with handles resolved as calls/kinds.def says. It
 * checks the remaining arguments, calls down, and returns MPI_SUCCESS or an error code. */
#pragma once

#include "calls/expand.h"
#include "event/call.h"
#include "mpi/core/callout.h"
#include "mpi/core/numbers.h"
#include "mpi/core/process.h"

struct comm;
struct group;
struct info;
struct rma_window;
struct file;

/* What is taken for a value of each kind, for a pointer that is read, and for any other. */
#define ABI_AS_POINTER(type) type *
#define ABI_AS_NUMBERS(type) struct numbers
#define KIND(name, family, narrow, large, taken, pointer) \
    typedef taken abi_VALUE_##name; \
    typedef ABI_AS_##pointer(large const) abi_IN_##name; \
    typedef ABI_AS_##pointer(large) abi_OLD_IN_##name; \
    typedef abi_OLD_IN_##name abi_OUT_##name, abi_INOUT_##name;
#include "calls/kinds.def"

#define ABI_TAKEN(unused, kind, name, how, ...) abi_##how##_##kind name
#define CALL_VOID(Name, name, class) int abi_##name(void);
#define CALL(Name, name, class, ...) int abi_##name(CALL_EACH(ABI_TAKEN, , __VA_ARGS__));
#define CALL_C CALL
#define CALL_NO_REQUEST(...) /* its twin with a request declares the function */
#define CALL_COLL(FORM, Name, Iname, name, ...) \
    CALL(Name, name, COLL, __VA_ARGS__, (REQUEST, request, OUT))
#include "calls/rows/all.def"

/* A persistent collective is checked and prepared, but not run. The first gives the request for
 * its function, and the second takes that function's result. The second may block. */
MPI_Request *abi_catch_persistent(enum call_id id);
int abi_publish_persistent(int error, MPI_Request *request);

#define ABI_EXPORT __attribute__((visibility("default")))

/* After the definition of PMPI_Name: adds MPI_Name, which a profiling layer may replace. */
#define ABI_ALIAS(name) ABI_EXPORT __typeof__(P##name) name __attribute__((weak, alias("P" #name)))

/* Whether an exported name, such as "MPI_Send" or "PMPI_Send_c", is modelled. */
bool abi_is_modelled(const char *name);
