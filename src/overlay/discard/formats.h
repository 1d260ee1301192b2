/* Tells the metadata of HDF5 and netCDF files from their arrays, by the formats' specifications. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A blank file has nothing at its start yet. Parallel HDF5 writes its signature last of all. */
enum format { FORMAT_BLANK, FORMAT_PLAIN, FORMAT_HDF5, FORMAT_NETCDF };

static inline bool format_is_known(enum format format)
{
    return format > FORMAT_PLAIN;
}

/* The first bytes of a file or of a write, padded with zeros. */
struct format_head {
    uint8_t bytes[16];
};

/* What a file is that has those bytes at `offset`; blank if they do not tell. HDF5 may come after a
 * block of the user's. */
enum format format_begun_by(const struct format_head *head, int64_t offset);
bool format_may_begin_at(int64_t offset);

enum format format_of_file(int fd);

/* Whether one of HDF5's own structures begins so. Data may be taken for one, but seldom. */
bool format_is_hdf5_structure(const struct format_head *head);

/* The length of a classic netCDF file's header, or -1 while it is not all there. */
int64_t format_netcdf_header_size(int fd);
