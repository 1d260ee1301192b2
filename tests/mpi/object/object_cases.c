/* Attributes, names, info, error handlers and MPI_T. An argument chooses a case of Farside's. */
#include "support/expect.h"

#include <string.h>

static char deleted[16];

static int note_deletion(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm, (void)keyval, (void)state;
    deleted[strlen(deleted)] = *(char *)value;
    return MPI_SUCCESS;
}

static int refuse_copy(MPI_Comm comm, int keyval, void *state, void *value, void *copy, int *flag)
{
    (void)comm, (void)keyval, (void)state, (void)value, (void)copy, (void)flag;
    return MPI_ERR_QUOTA;
}

static void test_attributes(void)
{
    int copied, dropped, flag, *largest_tag;
    char *value;
    MPI_Comm first, second;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_deletion, &copied, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_deletion, &dropped, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &first);
    MPI_Comm_set_attr(first, copied, "a");
    MPI_Comm_set_attr(first, copied, "b");
    MPI_Comm_set_attr(first, dropped, "c");
    MPI_Comm_dup(first, &second);
    MPI_Comm_get_attr(second, copied, &value, &flag);
    EXPECT(flag && *value == 'b');
    MPI_Comm_get_attr(second, dropped, &value, &flag);
    EXPECT(!flag);
    MPI_Comm_free_keyval(&copied);
    EXPECT(copied == MPI_KEYVAL_INVALID);
    MPI_Comm_free(&second);
    MPI_Comm_delete_attr(first, dropped);
    MPI_Comm_free(&first);
    EXPECT(strcmp(deleted, "abcb") == 0);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest_tag, &flag);
    EXPECT(flag && *largest_tag >= 32767);

    /* MPI_Finalize deletes these, newest first. */
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_deletion, &copied, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, dropped, "d");
    MPI_Comm_set_attr(MPI_COMM_SELF, copied, "e");
}

static void test_names(void)
{
    char name[MPI_MAX_OBJECT_NAME], too_long[2 * MPI_MAX_OBJECT_NAME] = "";
    int length;
    MPI_Datatype type;
    MPI_Type_get_name(MPI_DOUBLE_INT, name, &length);
    EXPECT(strcmp(name, "MPI_DOUBLE_INT") == 0 && length == 14);
    MPI_Type_dup(MPI_INT, &type);
    MPI_Type_set_name(type, memset(too_long, 'x', sizeof too_long - 1));
    MPI_Type_get_name(type, name, &length);
    EXPECT(length == MPI_MAX_OBJECT_NAME - 1);
    MPI_Type_free(&type);
    MPI_Type_dup(MPI_INT, &type);
    MPI_Type_get_name(type, name, &length);
    EXPECT(length == 0);
    MPI_Type_free(&type);
}

static void test_info(void)
{
    MPI_Info info, copy;
    char text[MPI_MAX_INFO_KEY + 1];
    int flag, number = 4;
    MPI_Info_create(&info);
    MPI_Info_set(info, "one", "1");
    MPI_Info_set(info, "two", "2");
    MPI_Info_set(info, "one", "first");
    MPI_Info_dup(info, &copy);
    MPI_Info_delete(info, "one");
    MPI_Info_get_nthkey(info, 0, text);
    EXPECT(strcmp(text, "two") == 0);
    MPI_Info_get_string(copy, "one", &number, text, &flag);
    EXPECT(flag && number == 6 && strcmp(text, "fir") == 0);
    EXPECT_CLASS(MPI_Info_delete(info, "one"), MPI_ERR_INFO_NOKEY);
    EXPECT_CLASS(MPI_Info_set(info, "", "1"), MPI_ERR_INFO_KEY);
    EXPECT_CLASS(MPI_Info_get_nthkey(info, 1, text), MPI_ERR_ARG);
    MPI_Info_free(&info);
    MPI_Info_free(&copy);
}

static MPI_Comm handled_on;
static int handled_code;

static void note_error(MPI_Comm *comm, int *code, ...)
{
    handled_on = *comm;
    handled_code = *code;
}

static void test_handlers(void)
{
    MPI_Errhandler handler;
    MPI_Comm parent, child;
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_set_errhandler(parent, handler);
    MPI_Errhandler_free(&handler);
    MPI_Comm_dup(parent, &child);
    MPI_Comm_free(&parent);
    EXPECT_CLASS(MPI_Send("", 1, MPI_CHAR, 99, 0, child), MPI_ERR_RANK);
    EXPECT(handled_on == child && error_class_of(handled_code) == MPI_ERR_RANK);

    int added_class, code, length, key, flag, *last_used;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Add_error_class(&added_class);
    MPI_Add_error_code(added_class, &code);
    MPI_Add_error_string(code, "100% mine");
    EXPECT(MPI_Comm_call_errhandler(child, code) == MPI_SUCCESS && handled_code == code);
    MPI_Error_string(code, text, &length);
    EXPECT(error_class_of(code) == added_class && strcmp(text, "100% mine") == 0 && length == 9);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last_used, &flag);
    EXPECT(flag && *last_used >= added_class);

    MPI_Comm_create_keyval(refuse_copy, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(child, key, NULL);
    EXPECT(MPI_Comm_dup(child, &parent) != MPI_SUCCESS);
    EXPECT_CLASS(MPI_Type_set_attr(MPI_INT, key, NULL), MPI_ERR_KEYVAL);
    EXPECT_CLASS(MPI_Comm_set_attr(child, MPI_TAG_UB, NULL), MPI_ERR_KEYVAL);
    MPI_File_get_errhandler(MPI_FILE_NULL, &handler);
    EXPECT(handler == MPI_ERRORS_RETURN);
}

static void test_farside_alone(void)
{
    int number, provided;
    char text[16];
    EXPECT(MPI_T_cvar_get_num(&number) == MPI_T_ERR_NOT_INITIALIZED);
    EXPECT(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided) == MPI_SUCCESS);
    EXPECT(MPI_T_pvar_get_num(&number) == MPI_SUCCESS && number == 0);
    EXPECT(MPI_T_cvar_get_index("MPIR_CVAR_ASYNC_PROGRESS", &number) == MPI_T_ERR_INVALID_NAME);
    EXPECT(MPI_T_finalize() == MPI_SUCCESS);
    EXPECT(MPI_T_finalize() == MPI_T_ERR_NOT_INITIALIZED);
    MPI_Info_get(MPI_INFO_ENV, "maxprocs", sizeof text - 1, text, &number);
    EXPECT(number && strcmp(text, "2") == 0);

    int added_class, code;
    MPI_Add_error_class(&added_class);
    MPI_Add_error_code(added_class, &code);
    EXPECT(MPIX_Delete_error_code(code) == MPI_SUCCESS);
    EXPECT(MPIX_Delete_error_class(added_class) == MPI_SUCCESS);
    EXPECT(MPIX_Delete_error_class(added_class) != MPI_SUCCESS);
}

static void fail_on_rank_one(void)
{
    int rank;
    MPI_Datatype type;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_contiguous_c(rank == 1 ? -7 : 7, MPI_INT, &type); /* the fatal line */
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc > 1 && strcmp(argv[1], "fatal") == 0)
        fail_on_rank_one();
    if (argc > 1 && strcmp(argv[1], "farside") == 0)
        test_farside_alone();
    test_attributes();
    test_names();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    test_info();
    test_handlers();
    MPI_Finalize();
    return strcmp(deleted, "abcbed") != 0;
}
