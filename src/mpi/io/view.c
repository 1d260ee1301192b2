/* File views. */
#include "mpi/io/file.h"

void view_init(struct view *view)
{
    struct datatype *byte = datatype_of(MPI_BYTE);
    *view = (struct view){0, byte, byte, byte, 1, "native", false};
}

void view_clear(struct view *view)
{
    datatype_release(view->etype);
    datatype_release(view->filetype);
    datatype_release(view->stored);
}

static bool starts_rise(struct strided runs, void *context)
{
    int64_t *last_start = context;
    bool rising = runs.offset >= *last_start && (runs.count == 1 || runs.stride >= 0);
    *last_start = runs.offset + (runs.count - 1) * runs.stride;
    return rising;
}

/* The classes are ROMIO's. */
static int check_layout(const struct file *file, const struct datatype *type, const char *name)
{
    if (type->size == 0)
        return MPI_SUCCESS;
    if (type->true_bounds.begin < 0)
        return mpi_error(MPI_ERR_IO, "was given a negative displacement in %s", name);
    if (type->layout->ascending)
        return MPI_SUCCESS;
    if (!datatype_walk(type, (struct range){0, type->size}, starts_rise, &(int64_t){0}))
        return mpi_error(MPI_ERR_IO, "needs displacements that never decrease in %s", name);
    if (!(file->shared->amode & MPI_MODE_RDONLY))
        return mpi_error(MPI_ERR_IO, "allows overlaps in %s only with MPI_MODE_RDONLY", name);
    return MPI_SUCCESS;
}

static int find_representation(const char *name, const char **representation)
{
    static const char *const known[] = {"native", "internal", "external32"};
    for (size_t i = 0; name && i < G_N_ELEMENTS(known); i++)
        if (g_ascii_strcasecmp(name, known[i]) == 0) {
            *representation = known[i];
            return MPI_SUCCESS;
        }
    return mpi_error(MPI_ERR_UNSUPPORTED_DATAREP,
                     "knows native, internal and external32, and not \"%s\"", name ? name : "");
}

static int check_view(const struct file *file, const struct view *view)
{
    bool current = view->displacement == MPI_DISPLACEMENT_CURRENT;
    if ((view->displacement < 0 && !current) || view->displacement > FILE_LIMIT)
        return mpi_error(MPI_ERR_ARG, "was given the displacement %lld",
                         (long long)view->displacement);
    if (current != ((file->shared->amode & MPI_MODE_SEQUENTIAL) != 0))
        return mpi_error(MPI_ERR_ARG, "needs MPI_DISPLACEMENT_CURRENT with MPI_MODE_SEQUENTIAL, "
                                      "and allows it only then");
    if (view->etype->size != 0 && view->filetype->size % view->etype->size != 0)
        return mpi_error(MPI_ERR_ARG, "needs a filetype that is made of whole etypes");
    MPI_TRY(check_layout(file, view->etype, "etype"));
    return check_layout(file, view->filetype, "filetype");
}

int file_set_view(struct file *file, int64_t displacement, struct datatype *etype,
                  struct datatype *filetype, const char *representation, const struct info *info)
{
    struct view view = {.displacement = displacement, .etype = etype, .filetype = filetype};
    MPI_TRY(check_view(file, &view));
    MPI_TRY(find_representation(representation, &view.representation));
    MPI_TRY(file_set_info(file, info));
    struct io_timer timer = io_timer_start(file);
    if (displacement == MPI_DISPLACEMENT_CURRENT) {
        struct footprint current;
        MPI_TRY(view_footprint(&file->view, pointer_advance(file, 0), 0, &current));
        view.displacement = current.span.begin;
        file_synchronise(file, COLL_BARRIER);
    }
    view.external = g_str_equal(view.representation, "external32");
    view.stored = view.external ? datatype_in_external32(filetype) : datatype_hold(filetype);
    view.unit = MAX(view.external ? datatype_external_size(etype) : etype->size, 1);
    datatype_hold(etype);
    datatype_hold(filetype);
    view_clear(&file->view);
    file->view = view;
    file->pointer = 0;
    if (file->comm->rank == 0 && file->shared->pointer_storage)
        pointer_set(file, 0);
    else if (file->comm->rank == 0)
        file->shared->pointer = 0;
    file_synchronise(file, COLL_BARRIER);
    return io_timer_stop(timer, MPI_SUCCESS);
}

int view_footprint(const struct view *view, int64_t offset, int64_t bytes,
                   struct footprint *footprint)
{
    const struct datatype *type = view->stored;
    if (offset < 0)
        return mpi_error(MPI_ERR_ARG, "was given the negative offset %lld", (long long)offset);
    double end = (double)offset * (double)view->unit + (double)bytes;
    double copies = type->size ? end / (double)type->size : 0;
    if (MAX(end, copies * ABS((double)type->extent)) + (double)view->displacement >
        (double)FILE_LIMIT)
        return mpi_error(MPI_ERR_ARG, "reaches past 2 EiB from offset %lld", (long long)offset);
    int64_t position = offset * view->unit;
    *footprint = footprint_make(type, view->displacement,
                                (struct range){position, position + (type->size ? bytes : 0)});
    if (footprint->span.begin < 0)
        return mpi_error(MPI_ERR_ARG, "reaches before the start of the file");
    return MPI_SUCCESS;
}

int64_t view_end(const struct view *view, int64_t file_size)
{
    const struct datatype *type = view->stored;
    int64_t beyond = file_size - view->displacement;
    if (type->size == 0 || beyond <= 0)
        return 0;
    /* No later copy of the type can begin inside the file. */
    int64_t copies = type->extent > 0 ? beyond / type->extent + 1 : 1;
    struct footprint all = {.type = type,
                            .displacement = view->displacement,
                            .data = {0, copies * type->size},
                            .span = {view->displacement, INT64_MAX},
                            .contiguous = type_is_contiguous(type)};
    return divide_up(footprint_position_of(&all, file_size), view->unit);
}
