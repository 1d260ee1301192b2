#include "event/call.h"

#define PARAMETER(kind, name) \
    { \
        CALL_KIND_##kind, #name \
    }
#define ROW(Name, class, large, ...) \
    {"MPI_" #Name, \
     CALL_CLASS_##class, \
     large, \
     CALL_COUNT_OF(__VA_ARGS__), \
     {CALL_EACH(PARAMETER, __VA_ARGS__)}},

const struct call_row call_rows[CALL_ID_COUNT] = {
#define CALL_VOID(Name, lower, class_name) {.name = "MPI_" #Name, .class = CALL_CLASS_##class_name},
#define CALL(Name, name, class, ...) ROW(Name, class, false, __VA_ARGS__)
#define CALL_C(Name, name, class, ...) ROW(Name, class, true, __VA_ARGS__)
#include "event/calls/all.def"
};

struct call_queries call_queries;
