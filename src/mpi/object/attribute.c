#include "mpi/object/attribute.h"

#include "mpi/core/callout.h"
#include "mpi/object/record.h"

struct keyval {
    int handle, references;
    enum handle_kind kind;
    bool freed;
    MPI_Copy_function *copy;
    MPI_Delete_function *delete;
    attribute_copy_proxy *copy_proxy;
    attribute_delete_proxy *delete_proxy;
    void *state;
};

struct attribute {
    struct attribute *next;
    struct keyval *key;
    void *value;
    enum attribute_language language;
};

/* C sees what Fortran stored through a pointer to it. */
static int copy_in_c(MPI_Copy_function *function, int handle, int keyval, void *state,
                     enum attribute_language language, void *value, void **copy, int *flag)
{
    return function(handle, keyval, state, language == ATTRIBUTE_C ? value : &value, copy, flag);
}

static int delete_in_c(MPI_Delete_function *function, int handle, int keyval,
                       enum attribute_language language, void *value, void *state)
{
    return function(handle, keyval, language == ATTRIBUTE_C ? value : &value, state);
}

int keyval_create(enum handle_kind kind, MPI_Copy_function *copy, MPI_Delete_function *delete,
                  void *state)
{
    struct keyval *key = g_new(struct keyval, 1);
    *key = (struct keyval){.handle = handle_create(HANDLE_KEYVAL, key),
                           .references = 1,
                           .kind = kind,
                           .copy = copy,
                           .delete = delete,
                           .copy_proxy = copy_in_c,
                           .delete_proxy = delete_in_c,
                           .state = state};
    return key->handle;
}

void keyval_set_proxies(int keyval, attribute_copy_proxy *copy, attribute_delete_proxy *delete)
{
    struct keyval *key = handle_lookup(HANDLE_KEYVAL, keyval);
    if (key) {
        key->copy_proxy = copy;
        key->delete_proxy = delete;
    }
}

static int find_key(enum handle_kind kind, int keyval, struct keyval **key)
{
    *key = handle_lookup(HANDLE_KEYVAL, keyval);
    if (keyval == MPI_KEYVAL_INVALID)
        return mpi_error(MPI_ERR_KEYVAL, "was given MPI_KEYVAL_INVALID as its key");
    if (!*key)
        return mpi_error(MPI_ERR_KEYVAL, "was given 0x%x, which is no key that the program made",
                         (unsigned)keyval);
    if ((*key)->kind != kind)
        return mpi_error(MPI_ERR_KEYVAL,
                         "was given a key that was made for another kind of object");
    return MPI_SUCCESS;
}

static void release_key(struct keyval *key)
{
    if (--key->references > 0)
        return;
    handle_free(key->handle);
    g_free(key);
}

int keyval_free(enum handle_kind kind, int keyval)
{
    struct keyval *key;
    MPI_TRY(find_key(kind, keyval, &key));
    if (!key->freed) {
        key->freed = true;
        release_key(key);
    }
    return MPI_SUCCESS;
}

static struct attribute *attributes_of(int handle)
{
    const struct object_record *record = object_find_record(handle);
    return record ? record->attributes : NULL;
}

static struct attribute *find_attribute(int handle, const struct keyval *key)
{
    struct attribute *attribute = attributes_of(handle);
    while (attribute && attribute->key != key)
        attribute = attribute->next;
    return attribute;
}

static void store(int handle, struct keyval *key, void *value, enum attribute_language language)
{
    struct attribute *attribute = find_attribute(handle, key);
    if (!attribute) {
        struct object_record *record = object_record(handle);
        attribute = g_new(struct attribute, 1);
        *attribute = (struct attribute){.next = record->attributes, .key = key};
        record->attributes = attribute;
        key->references++;
    }
    attribute->value = value;
    attribute->language = language;
}

static void drop(struct attribute **link)
{
    struct attribute *attribute = *link;
    *link = attribute->next;
    release_key(attribute->key);
    g_free(attribute);
}

void attribute_drop_all(struct attribute *list)
{
    while (list)
        drop(&list);
}

/* A replay has no program to call. */
static int run_delete_callback(int handle, const struct attribute *attribute)
{
    int code = MPI_SUCCESS;
    if (!attribute || !attribute->key->delete || !mpi.payload)
        return code;
    const struct keyval *key = attribute->key;
    CALL_OUT(code = key->delete_proxy(key->delete, handle, key->handle, attribute->language,
                                      attribute->value, key->state));
    return code;
}

/* The callback may change the list, so the attribute is looked up again afterwards. */
static int delete_by_key(int handle, struct keyval *key)
{
    key->references++;
    int code = run_delete_callback(handle, find_attribute(handle, key));
    if (code == MPI_SUCCESS && find_attribute(handle, key)) {
        struct attribute **link = &object_record(handle)->attributes;
        while ((*link)->key != key)
            link = &(*link)->next;
        drop(link);
    }
    release_key(key);
    return code;
}

int attribute_set(int handle, int keyval, void *value, enum attribute_language language)
{
    struct keyval *key;
    MPI_TRY(find_key(handle_kind_of(handle), keyval, &key));
    key->references++;
    int code = run_delete_callback(handle, find_attribute(handle, key));
    if (code == MPI_SUCCESS)
        store(handle, key, value, language);
    release_key(key);
    return code;
}

int attribute_get(int handle, int keyval, void **value, int *flag, enum attribute_language language)
{
    struct keyval *key;
    MPI_TRY(find_key(handle_kind_of(handle), keyval, &key));
    struct attribute *attribute = find_attribute(handle, key);
    *flag = attribute != NULL;
    if (attribute) {
        bool by_pointer = language == ATTRIBUTE_C && attribute->language != ATTRIBUTE_C;
        *value = by_pointer ? &attribute->value : attribute->value;
    }
    return MPI_SUCCESS;
}

int attribute_delete(int handle, int keyval)
{
    struct keyval *key;
    MPI_TRY(find_key(handle_kind_of(handle), keyval, &key));
    return delete_by_key(handle, key);
}

int object_delete_attributes(int handle)
{
    for (const struct attribute *newest; (newest = attributes_of(handle));)
        MPI_TRY(delete_by_key(handle, newest->key));
    return MPI_SUCCESS;
}

static int copy_attribute(int handle, int original, const struct attribute *attribute)
{
    if (!attribute || !attribute->key->copy || !mpi.payload)
        return MPI_SUCCESS;
    struct keyval *key = attribute->key;
    enum attribute_language language = attribute->language;
    void *copy = NULL;
    int code, flag = 0;
    CALL_OUT(code = key->copy_proxy(key->copy, original, key->handle, key->state, language,
                                    attribute->value, &copy, &flag));
    if (code == MPI_SUCCESS && flag)
        store(handle, key, copy, language);
    return code;
}

int object_copy_attributes(int handle, int original)
{
    g_autoptr(GSList) keys = NULL; /* oldest first, and safe from what the callbacks do */
    for (const struct attribute *each = attributes_of(original); each; each = each->next) {
        each->key->references++;
        keys = g_slist_prepend(keys, each->key);
    }
    int code = MPI_SUCCESS;
    for (const GSList *key = keys; key; key = key->next) {
        if (code == MPI_SUCCESS)
            code = copy_attribute(handle, original, find_attribute(original, key->data));
        release_key(key->data);
    }
    return code;
}
