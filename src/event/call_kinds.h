/* The kinds of parameter that MPI calls have. Each CALL_FORM_ row gives
 *
 *   its C type, its C type in the large-count form, the type that the implementation takes,
 *   how it is converted to that, and whether a null pointer is an error.
 *
 * COMM, GROUP, INFO, WIN and FILE are checked and passed as objects; MPI_INFO_NULL becomes NULL.
 * _HANDLE kinds are checked and passed as they are, and ANY_ kinds are not checked. A _REF is read
 * and written, an _OUT only written, and an OLD_ array only read. The types matter only to files
 * that include mpi.h. */
#pragma once

typedef int call_rank_range[3];

#define CALL_FORM_INT int, int, int, AS_IS, false
#define CALL_FORM_COUNT int, MPI_Count, MPI_Count, AS_IS, false
#define CALL_FORM_AINT MPI_Aint, MPI_Aint, MPI_Aint, AS_IS, false
#define CALL_FORM_EXTENT MPI_Aint, MPI_Count, MPI_Count, AS_IS, false
#define CALL_FORM_UNIT int, MPI_Aint, MPI_Aint, AS_IS, false
#define CALL_FORM_OFFSET MPI_Offset, MPI_Offset, MPI_Offset, AS_IS, false
#define CALL_FORM_LARGE MPI_Count, MPI_Count, MPI_Count, AS_IS, false
#define CALL_FORM_INT_OUT int *, int *, int *, AS_IS, true
#define CALL_FORM_AINT_OUT MPI_Aint *, MPI_Aint *, MPI_Aint *, AS_IS, true
#define CALL_FORM_OFFSET_OUT MPI_Offset *, MPI_Offset *, MPI_Offset *, AS_IS, true
#define CALL_FORM_LARGE_OUT MPI_Count *, MPI_Count *, MPI_Count *, AS_IS, true
#define CALL_FORM_COUNT_OUT int *, MPI_Count *, struct numbers, NUMBERS, true
#define CALL_FORM_EXTENT_OUT MPI_Aint *, MPI_Count *, struct numbers, NUMBERS, true
#define CALL_FORM_UNIT_OUT int *, MPI_Aint *, struct numbers, NUMBERS, true
#define CALL_FORM_INTS const int *, const int *, const int *, AS_IS, false
#define CALL_FORM_INTS_OUT int *, int *, int *, AS_IS, false
#define CALL_FORM_AINTS const MPI_Aint *, const MPI_Aint *, const MPI_Aint *, AS_IS, false
#define CALL_FORM_AINTS_OUT MPI_Aint *, MPI_Aint *, MPI_Aint *, AS_IS, false
#define CALL_FORM_OLD_INTS int *, int *, int *, AS_IS, false
#define CALL_FORM_OLD_AINTS MPI_Aint *, MPI_Aint *, MPI_Aint *, AS_IS, false
#define CALL_FORM_LARGES_OUT MPI_Count *, MPI_Count *, MPI_Count *, AS_IS, false
#define CALL_FORM_RANGES call_rank_range *, call_rank_range *, call_rank_range *, AS_IS, false
#define CALL_FORM_COUNTS const int *, const MPI_Count *, struct numbers, NUMBERS, false
#define CALL_FORM_DISPLS const int *, const MPI_Aint *, struct numbers, NUMBERS, false
#define CALL_FORM_EXTENTS const MPI_Aint *, const MPI_Count *, struct numbers, NUMBERS, false
#define CALL_FORM_IN_BUFFER const void *, const void *, const void *, AS_IS, false
#define CALL_FORM_BUFFER void *, void *, void *, AS_IS, false
#define CALL_FORM_POINTER void *, void *, void *, AS_IS, false
#define CALL_FORM_POINTER_OUT void *, void *, void *, AS_IS, true
#define CALL_FORM_STRING const char *, const char *, const char *, AS_IS, false
#define CALL_FORM_STRING_OUT char *, char *, char *, AS_IS, false
#define CALL_FORM_STRINGS char **, char **, char **, AS_IS, false
#define CALL_FORM_ARGC int *, int *, int *, AS_IS, false
#define CALL_FORM_ARGV char ***, char ***, char ***, AS_IS, false
#define CALL_FORM_COMM MPI_Comm, MPI_Comm, struct comm *, COMM, false
#define CALL_FORM_GROUP MPI_Group, MPI_Group, struct group *, GROUP, false
#define CALL_FORM_INFO MPI_Info, MPI_Info, struct info *, INFO, false
#define CALL_FORM_WIN MPI_Win, MPI_Win, struct rma_window *, WIN, false
#define CALL_FORM_FILE MPI_File, MPI_File, struct file *, FILE, false
#define CALL_FORM_COMM_HANDLE MPI_Comm, MPI_Comm, MPI_Comm, AS_IS, false
#define CALL_FORM_WIN_HANDLE MPI_Win, MPI_Win, MPI_Win, AS_IS, false
#define CALL_FORM_ANY_COMM MPI_Comm, MPI_Comm, MPI_Comm, AS_IS, false
#define CALL_FORM_ANY_FILE MPI_File, MPI_File, MPI_File, AS_IS, false
#define CALL_FORM_TYPE MPI_Datatype, MPI_Datatype, MPI_Datatype, AS_IS, false
#define CALL_FORM_OP MPI_Op, MPI_Op, MPI_Op, AS_IS, false
#define CALL_FORM_ERRHANDLER MPI_Errhandler, MPI_Errhandler, MPI_Errhandler, AS_IS, false
#define CALL_FORM_REQUEST MPI_Request, MPI_Request, MPI_Request, AS_IS, false
#define CALL_FORM_COMM_REF MPI_Comm *, MPI_Comm *, MPI_Comm *, AS_IS, true
#define CALL_FORM_COMM_OUT MPI_Comm *, MPI_Comm *, MPI_Comm *, AS_IS, true
#define CALL_FORM_GROUP_REF MPI_Group *, MPI_Group *, MPI_Group *, AS_IS, true
#define CALL_FORM_GROUP_OUT MPI_Group *, MPI_Group *, MPI_Group *, AS_IS, true
#define CALL_FORM_INFO_REF MPI_Info *, MPI_Info *, MPI_Info *, AS_IS, true
#define CALL_FORM_INFO_OUT MPI_Info *, MPI_Info *, MPI_Info *, AS_IS, true
#define CALL_FORM_WIN_REF MPI_Win *, MPI_Win *, MPI_Win *, AS_IS, true
#define CALL_FORM_WIN_OUT MPI_Win *, MPI_Win *, MPI_Win *, AS_IS, true
#define CALL_FORM_FILE_REF MPI_File *, MPI_File *, MPI_File *, AS_IS, true
#define CALL_FORM_FILE_OUT MPI_File *, MPI_File *, MPI_File *, AS_IS, true
#define CALL_FORM_TYPE_REF MPI_Datatype *, MPI_Datatype *, MPI_Datatype *, AS_IS, true
#define CALL_FORM_TYPE_OUT MPI_Datatype *, MPI_Datatype *, MPI_Datatype *, AS_IS, true
#define CALL_FORM_OP_REF MPI_Op *, MPI_Op *, MPI_Op *, AS_IS, true
#define CALL_FORM_OP_OUT MPI_Op *, MPI_Op *, MPI_Op *, AS_IS, true
#define CALL_FORM_ERRHANDLER_REF MPI_Errhandler *, MPI_Errhandler *, MPI_Errhandler *, AS_IS, true
#define CALL_FORM_ERRHANDLER_OUT MPI_Errhandler *, MPI_Errhandler *, MPI_Errhandler *, AS_IS, true
#define CALL_FORM_REQUEST_REF MPI_Request *, MPI_Request *, MPI_Request *, AS_IS, true
#define CALL_FORM_REQUEST_OUT MPI_Request *, MPI_Request *, MPI_Request *, AS_IS, true
#define CALL_FORM_MESSAGE_REF MPI_Message *, MPI_Message *, MPI_Message *, AS_IS, true
#define CALL_FORM_MESSAGE_OUT MPI_Message *, MPI_Message *, MPI_Message *, AS_IS, true
#define CALL_FORM_TYPES \
    const MPI_Datatype *, const MPI_Datatype *, const MPI_Datatype *, AS_IS, false
#define CALL_FORM_OLD_TYPES MPI_Datatype *, MPI_Datatype *, MPI_Datatype *, AS_IS, false
#define CALL_FORM_TYPES_OUT MPI_Datatype *, MPI_Datatype *, MPI_Datatype *, AS_IS, false
#define CALL_FORM_REQUESTS MPI_Request *, MPI_Request *, MPI_Request *, AS_IS, false
#define CALL_FORM_STATUS const MPI_Status *, const MPI_Status *, const MPI_Status *, AS_IS, true
#define CALL_FORM_STATUS_OUT MPI_Status *, MPI_Status *, MPI_Status *, AS_IS, true
#define CALL_FORM_STATUSES_OUT MPI_Status *, MPI_Status *, MPI_Status *, AS_IS, false
#define CALL_FORM_FINTS const MPI_Fint *, const MPI_Fint *, const MPI_Fint *, AS_IS, true
#define CALL_FORM_FINTS_OUT MPI_Fint *, MPI_Fint *, MPI_Fint *, AS_IS, true
#define CALL_FORM_COPY_FN \
    MPI_Copy_function *, MPI_Copy_function *, MPI_Copy_function *, AS_IS, false
#define CALL_FORM_DELETE_FN \
    MPI_Delete_function *, MPI_Delete_function *, MPI_Delete_function *, AS_IS, false
#define CALL_FORM_COMM_HANDLER_FN \
    MPI_Comm_errhandler_function *, MPI_Comm_errhandler_function *, \
        MPI_Comm_errhandler_function *, AS_IS, false
#define CALL_FORM_WIN_HANDLER_FN \
    MPI_Win_errhandler_function *, MPI_Win_errhandler_function *, MPI_Win_errhandler_function *, \
        AS_IS, false
#define CALL_FORM_FILE_HANDLER_FN \
    MPI_File_errhandler_function *, MPI_File_errhandler_function *, \
        MPI_File_errhandler_function *, AS_IS, false
#define CALL_FORM_QUERY_FN \
    MPI_Grequest_query_function *, MPI_Grequest_query_function *, MPI_Grequest_query_function *, \
        AS_IS, false
#define CALL_FORM_FREE_FN \
    MPI_Grequest_free_function *, MPI_Grequest_free_function *, MPI_Grequest_free_function *, \
        AS_IS, false
#define CALL_FORM_CANCEL_FN \
    MPI_Grequest_cancel_function *, MPI_Grequest_cancel_function *, \
        MPI_Grequest_cancel_function *, AS_IS, false
#define CALL_FORM_EXTENT_FN \
    MPI_Datarep_extent_function *, MPI_Datarep_extent_function *, MPI_Datarep_extent_function *, \
        AS_IS, false
#define CALL_FORM_USER_FN \
    MPI_User_function *, MPI_User_function_c *, struct user_function, FUNCTION, false
#define CALL_FORM_CONVERSION_FN \
    MPI_Datarep_conversion_function *, MPI_Datarep_conversion_function_c *, struct user_function, \
        FUNCTION, false

/* clang-format off */
#define CALL_KINDS(X) \
    X(INT) X(COUNT) X(AINT) X(EXTENT) X(UNIT) X(OFFSET) X(LARGE) X(INT_OUT) X(AINT_OUT) \
    X(OFFSET_OUT) X(LARGE_OUT) X(COUNT_OUT) X(EXTENT_OUT) X(UNIT_OUT) X(INTS) X(INTS_OUT) \
    X(AINTS) X(AINTS_OUT) X(LARGES_OUT) X(RANGES) X(COUNTS) X(DISPLS) X(EXTENTS) X(IN_BUFFER) \
    X(BUFFER) X(POINTER) X(POINTER_OUT) X(STRING) X(STRING_OUT) X(STRINGS) X(ARGC) X(ARGV) \
    X(COMM) X(GROUP) X(INFO) X(WIN) X(FILE) X(COMM_HANDLE) X(WIN_HANDLE) X(ANY_COMM) X(ANY_FILE) \
    X(TYPE) X(OP) X(ERRHANDLER) X(REQUEST) X(COMM_REF) X(COMM_OUT) X(GROUP_REF) X(GROUP_OUT) \
    X(INFO_REF) X(INFO_OUT) X(WIN_REF) X(WIN_OUT) X(FILE_REF) X(FILE_OUT) X(TYPE_REF) \
    X(TYPE_OUT) X(OP_REF) X(OP_OUT) X(ERRHANDLER_REF) X(ERRHANDLER_OUT) X(REQUEST_REF) \
    X(REQUEST_OUT) X(MESSAGE_REF) X(MESSAGE_OUT) X(TYPES) X(OLD_TYPES) X(TYPES_OUT) X(REQUESTS) \
    X(STATUS) X(STATUS_OUT) X(STATUSES_OUT) X(FINTS) X(FINTS_OUT) X(COPY_FN) X(DELETE_FN) \
    X(COMM_HANDLER_FN) X(WIN_HANDLER_FN) X(FILE_HANDLER_FN) X(QUERY_FN) X(FREE_FN) X(CANCEL_FN) \
    X(EXTENT_FN) X(USER_FN) X(CONVERSION_FN) X(OLD_INTS) X(OLD_AINTS)
/* clang-format on */

enum call_kind {
#define X(kind) CALL_KIND_##kind,
    CALL_KINDS(X)
#undef X
        CALL_KIND_TOTAL
};

#define CALL_APPLY(macro, ...) macro(__VA_ARGS__)
#define CALL_COLUMN_1(a, b, c, d, e) a
#define CALL_COLUMN_2(a, b, c, d, e) b
#define CALL_COLUMN_3(a, b, c, d, e) c
#define CALL_COLUMN_4(a, b, c, d, e) d
#define CALL_COLUMN_5(a, b, c, d, e) e
#define CALL_NARROW_TYPE(kind) CALL_APPLY(CALL_COLUMN_1, CALL_FORM_##kind)
#define CALL_LARGE_TYPE(kind) CALL_APPLY(CALL_COLUMN_2, CALL_FORM_##kind)
#define CALL_TAKEN_TYPE(kind) CALL_APPLY(CALL_COLUMN_3, CALL_FORM_##kind)
#define CALL_CONVERSION(kind) CALL_APPLY(CALL_COLUMN_4, CALL_FORM_##kind)
#define CALL_IS_REQUIRED(kind) CALL_APPLY(CALL_COLUMN_5, CALL_FORM_##kind)

#define CALL_JOIN(a, b) CALL_JOIN_NOW(a, b)
#define CALL_JOIN_NOW(a, b) a##b
#define CALL_14TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, ...) n
#define CALL_COUNT_OF(...) CALL_14TH(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)

/* CALL_EACH(f, (a, b), (c, d)) is f(a, b), f(c, d). */
#define CALL_EACH(f, ...) CALL_JOIN(CALL_EACH_, CALL_COUNT_OF(__VA_ARGS__))(f, __VA_ARGS__)
#define CALL_EACH_1(f, pair) f pair
#define CALL_EACH_2(f, pair, ...) f pair, CALL_EACH_1(f, __VA_ARGS__)
#define CALL_EACH_3(f, pair, ...) f pair, CALL_EACH_2(f, __VA_ARGS__)
#define CALL_EACH_4(f, pair, ...) f pair, CALL_EACH_3(f, __VA_ARGS__)
#define CALL_EACH_5(f, pair, ...) f pair, CALL_EACH_4(f, __VA_ARGS__)
#define CALL_EACH_6(f, pair, ...) f pair, CALL_EACH_5(f, __VA_ARGS__)
#define CALL_EACH_7(f, pair, ...) f pair, CALL_EACH_6(f, __VA_ARGS__)
#define CALL_EACH_8(f, pair, ...) f pair, CALL_EACH_7(f, __VA_ARGS__)
#define CALL_EACH_9(f, pair, ...) f pair, CALL_EACH_8(f, __VA_ARGS__)
#define CALL_EACH_10(f, pair, ...) f pair, CALL_EACH_9(f, __VA_ARGS__)
#define CALL_EACH_11(f, pair, ...) f pair, CALL_EACH_10(f, __VA_ARGS__)
#define CALL_EACH_12(f, pair, ...) f pair, CALL_EACH_11(f, __VA_ARGS__)
#define CALL_EACH_13(f, pair, ...) f pair, CALL_EACH_12(f, __VA_ARGS__)
