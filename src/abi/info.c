/* Info objects. */
#include "mpi/object/info.h"
#include "abi/abi.h"

#include <string.h>

static int check_info(const struct info *info)
{
    return info ? MPI_SUCCESS : mpi_error(MPI_ERR_ARG, "was given MPI_INFO_NULL");
}

static int check_key(const struct info *info, const char *key)
{
    MPI_TRY(check_info(info));
    if (!key || !*key || strnlen(key, MPI_MAX_INFO_KEY + 1) > MPI_MAX_INFO_KEY)
        return mpi_error(MPI_ERR_INFO_KEY, "takes a key of 1 to %d characters", MPI_MAX_INFO_KEY);
    return MPI_SUCCESS;
}

int abi_info_create(MPI_Info *info)
{
    *info = info_publish(info_new());
    return MPI_SUCCESS;
}

int abi_info_create_env(int argc, char **argv, MPI_Info *info)
{
    *info = info_publish(info_of_environment(argc, argv));
    return MPI_SUCCESS;
}

int abi_info_dup(struct info *info, MPI_Info *newinfo)
{
    MPI_TRY(check_info(info));
    *newinfo = info_publish(info_copy(info));
    return MPI_SUCCESS;
}

int abi_info_free(MPI_Info *info)
{
    struct info *found = handle_lookup(HANDLE_INFO, *info);
    if (!found)
        return mpi_error(MPI_ERR_INFO, "was given 0x%x, which is no info object of the program's",
                         (unsigned)*info);
    info_free(found);
    handle_free(*info);
    *info = MPI_INFO_NULL;
    return MPI_SUCCESS;
}

int abi_info_set(struct info *info, const char *key, const char *value)
{
    MPI_TRY(check_key(info, key));
    if (!value)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer as the value");
    if (strnlen(value, MPI_MAX_INFO_VAL + 1) > MPI_MAX_INFO_VAL)
        return mpi_error(MPI_ERR_INFO_VALUE, "takes a value of at most %d characters",
                         MPI_MAX_INFO_VAL);
    info_set(info, key, value);
    return MPI_SUCCESS;
}

int abi_info_delete(struct info *info, const char *key)
{
    MPI_TRY(check_key(info, key));
    if (!info_remove(info, key))
        return mpi_error(MPI_ERR_INFO_NOKEY, "was given the key \"%s\", which is not set", key);
    return MPI_SUCCESS;
}

int abi_info_get(struct info *info, const char *key, int valuelen, char *value, int *flag)
{
    MPI_TRY(check_key(info, key));
    if (valuelen < 0 || !value)
        return mpi_error(MPI_ERR_ARG, "has no room for the value");
    const char *found = info_get(info, key);
    *flag = found != NULL;
    if (found)
        g_strlcpy(value, found, (size_t)valuelen + 1);
    return MPI_SUCCESS;
}

int abi_info_get_valuelen(struct info *info, const char *key, int *valuelen, int *flag)
{
    MPI_TRY(check_key(info, key));
    const char *found = info_get(info, key);
    *flag = found != NULL;
    if (found)
        *valuelen = (int)strlen(found);
    return MPI_SUCCESS;
}

int abi_info_get_string(struct info *info, const char *key, int *buflen, char *value, int *flag)
{
    if (*buflen != 0)
        MPI_TRY(abi_info_get(info, key, MAX(*buflen, 0) - 1, value, flag));
    MPI_TRY(abi_info_get_valuelen(info, key, buflen, flag));
    *buflen += *flag; /* it counts the terminator */
    return MPI_SUCCESS;
}

int abi_info_get_nkeys(struct info *info, int *nkeys)
{
    MPI_TRY(check_info(info));
    *nkeys = info_count(info);
    return MPI_SUCCESS;
}

int abi_info_get_nthkey(struct info *info, int n, char *key)
{
    MPI_TRY(check_info(info));
    if (!key)
        return mpi_error(MPI_ERR_INFO_KEY, "was given a null pointer for the key");
    if (n < 0 || n >= info_count(info))
        return mpi_error(MPI_ERR_ARG, "was asked for key %d of %d", n, info_count(info));
    g_strlcpy(key, info_key(info, n), MPI_MAX_INFO_KEY + 1);
    return MPI_SUCCESS;
}
