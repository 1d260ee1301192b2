/* MPI-IO, apart from reads and writes. */
#include "mpi/io/file.h"

#include "abi/abi.h"

int abi_file_open(struct comm *comm, const char *filename, int amode, struct info *info,
                  MPI_File *fh)
{
    return file_open(comm, filename, amode, info, fh);
}

int abi_file_close(MPI_File *fh)
{
    struct file *file = handle_lookup(HANDLE_FILE, handle_of_file(*fh));
    if (!file)
        return mpi_error(MPI_ERR_FILE, "was given a file that is not open");
    if (file->split)
        return mpi_error(MPI_ERR_IO, "comes before the end of a split collective on %s",
                         file->shared->path);
    int code = file_close(file);
    *fh = MPI_FILE_NULL;
    return code;
}

int abi_file_delete(const char *filename, struct info *info)
{
    (void)info;
    return file_delete(filename);
}

int abi_file_set_size(struct file *fh, MPI_Offset size)
{
    return file_truncate(fh, size);
}

int abi_file_preallocate(struct file *fh, MPI_Offset size)
{
    return file_preallocate(fh, size);
}

int abi_file_get_size(struct file *fh, MPI_Offset *size)
{
    *size = file_stat_size(fh);
    return MPI_SUCCESS;
}

int abi_file_get_group(struct file *fh, MPI_Group *group)
{
    *group = group_publish(fh->comm->group);
    return MPI_SUCCESS;
}

int abi_file_get_amode(struct file *fh, int *amode)
{
    *amode = fh->shared->amode;
    return MPI_SUCCESS;
}

int abi_file_set_info(struct file *fh, struct info *info)
{
    return file_set_info(fh, info);
}

int abi_file_get_info(struct file *fh, MPI_Info *info_used)
{
    *info_used = info_publish(file_get_info(fh));
    return MPI_SUCCESS;
}

int abi_file_set_view(struct file *fh, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype,
                      const char *datarep, struct info *info)
{
    if (etype == MPI_DATATYPE_NULL || filetype == MPI_DATATYPE_NULL)
        return mpi_error(MPI_ERR_ARG, "was given MPI_DATATYPE_NULL");
    struct datatype *unit, *pattern;
    MPI_TRY(datatype_resolve(etype, &unit));
    MPI_TRY(datatype_resolve(filetype, &pattern));
    return file_set_view(fh, disp, unit, pattern, datarep, info);
}

int abi_file_get_view(struct file *fh, MPI_Offset *disp, MPI_Datatype *etype,
                      MPI_Datatype *filetype, char *datarep)
{
    if (!datarep)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer as datarep");
    *disp = fh->view.displacement;
    *etype = datatype_publish(fh->view.etype);
    *filetype = datatype_publish(fh->view.filetype);
    g_strlcpy(datarep, fh->view.representation, MPI_MAX_DATAREP_STRING);
    return MPI_SUCCESS;
}

int abi_file_seek(struct file *fh, MPI_Offset offset, int whence)
{
    return file_seek(fh, offset, whence);
}

int abi_file_get_position(struct file *fh, MPI_Offset *offset)
{
    MPI_TRY(file_check_not_sequential(fh));
    *offset = fh->pointer;
    return MPI_SUCCESS;
}

int abi_file_get_byte_offset(struct file *fh, MPI_Offset offset, MPI_Offset *disp)
{
    struct footprint footprint;
    MPI_TRY(view_footprint(&fh->view, offset, 0, &footprint));
    *disp = footprint.span.begin;
    return MPI_SUCCESS;
}

int abi_file_seek_shared(struct file *fh, MPI_Offset offset, int whence)
{
    return file_seek_shared(fh, offset, whence);
}

int abi_file_get_position_shared(struct file *fh, MPI_Offset *offset)
{
    MPI_TRY(file_check_not_sequential(fh));
    struct io_timer timer = {fh->shared->path, engine_now()};
    *offset = pointer_advance(fh, 0);
    return io_timer_stop(timer, MPI_SUCCESS);
}

int abi_file_get_type_extent(struct file *fh, MPI_Datatype datatype, struct numbers extent)
{
    struct datatype *type;
    MPI_TRY(datatype_find(datatype, &type));
    type = fh->view.external ? datatype_in_external32(type) : datatype_hold(type);
    numbers_set(extent, type->extent, MPI_UNDEFINED);
    datatype_release(type);
    return MPI_SUCCESS;
}

/* As in ROMIO, a name can be registered, but conversions are refused and no view can use it. */
int abi_register_datarep(const char *datarep, struct user_function read_conversion_fn,
                         struct user_function write_conversion_fn,
                         MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state)
{
    (void)extra_state;
    if (!datarep || !*datarep || strlen(datarep) > MPI_MAX_DATAREP_STRING)
        return mpi_error(MPI_ERR_ARG, "needs a name of 1 to %d characters", MPI_MAX_DATAREP_STRING);
    void *name = (void *)g_intern_string(datarep);
    if (g_slist_find(io_process()->datareps, name))
        return mpi_error(MPI_ERR_DUP_DATAREP, "has registered \"%s\" already", datarep);
    if (read_conversion_fn.function || write_conversion_fn.function)
        return mpi_error(MPI_ERR_CONVERSION, "does not support conversion functions");
    if (!dtype_file_extent_fn)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer as dtype_file_extent_fn");
    io_process()->datareps = g_slist_prepend(io_process()->datareps, name);
    return MPI_SUCCESS;
}

int abi_file_set_atomicity(struct file *fh, int flag)
{
    return file_set_atomicity(fh, flag != 0);
}

int abi_file_get_atomicity(struct file *fh, int *flag)
{
    *flag = fh->atomic;
    return MPI_SUCCESS;
}

int abi_file_sync(struct file *fh)
{
    return file_sync(fh);
}

ABI_EXPORT MPI_Fint PMPI_File_c2f(MPI_File file)
{
    return handle_of_file(file);
}
ABI_ALIAS(MPI_File_c2f);

ABI_EXPORT MPI_File PMPI_File_f2c(MPI_Fint file)
{
    return handle_to_file(file);
}
ABI_ALIAS(MPI_File_f2c);
