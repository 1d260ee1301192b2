#include "overlay/discard/formats.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

enum { SHORTEST_USER_BLOCK = 512, LONGEST_USER_BLOCK = 4096 };

static const char hdf5_signature[] = "\211HDF\r\n\032\n";

static bool begins_with(const struct format_head *head, const char *text)
{
    return memcmp(head->bytes, text, strlen(text)) == 0;
}

static bool is_zeros(const uint8_t *bytes, size_t size)
{
    static const struct format_head zeros;
    return memcmp(bytes, zeros.bytes, size) == 0;
}

bool format_may_begin_at(int64_t offset)
{
    return offset == 0 || (offset >= SHORTEST_USER_BLOCK && offset <= LONGEST_USER_BLOCK &&
                           (offset & (offset - 1)) == 0);
}

enum format format_begun_by(const struct format_head *head, int64_t offset)
{
    if (format_may_begin_at(offset) && begins_with(head, hdf5_signature))
        return FORMAT_HDF5;
    bool is_netcdf =
        begins_with(head, "CDF\1") || begins_with(head, "CDF\2") || begins_with(head, "CDF\5");
    return offset > 0 ? FORMAT_BLANK : is_netcdf ? FORMAT_NETCDF : FORMAT_PLAIN;
}

enum format format_of_file(int fd)
{
    struct format_head heads[LONGEST_USER_BLOCK / sizeof(struct format_head) + 1] = {0};
    ssize_t size = pread(fd, heads, sizeof heads, 0), each = sizeof *heads;
    for (int64_t at = 0; at < size; at = MAX(2 * at, SHORTEST_USER_BLOCK)) {
        enum format format = format_begun_by(&heads[at / each], at);
        if (format_is_known(format))
            return format;
    }
    return is_zeros(heads->bytes, sizeof heads->bytes) ? FORMAT_BLANK : FORMAT_PLAIN;
}

/* Three structures of HDF5's first format have no signature, and are known by their shapes. */

static bool is_aligned_size(const uint8_t *bytes)
{
    return bytes[0] % 8 == 0 && !is_zeros(bytes, 2);
}

/* Version 1, a reserved byte, some messages, a few links, a size, and padding. */
static bool is_object_header(const uint8_t *bytes)
{
    return bytes[0] == 1 && bytes[1] == 0 && !is_zeros(bytes + 2, 2) && is_zeros(bytes + 5, 3) &&
           is_aligned_size(bytes + 8) && is_zeros(bytes + 12, 4);
}

/* A header goes on with a message: its type, size, flags and three reserved bytes. */
static bool is_header_continued(const uint8_t *bytes)
{
    enum { LAST_MESSAGE_TYPE = 0x18 };
    return bytes[0] <= LAST_MESSAGE_TYPE && bytes[1] == 0 && is_aligned_size(bytes + 2) &&
           is_zeros(bytes + 5, 3);
}

/* A group's names begin with the empty one, and are padded to 8 bytes. */
static bool is_heap_of_names(const uint8_t *bytes)
{
    size_t length = 0;
    while (length < 8 && g_ascii_isprint(bytes[8 + length]))
        length++;
    return is_zeros(bytes, 8) && length > 0 && is_zeros(bytes + 8 + length, 8 - length);
}

bool format_is_hdf5_structure(const struct format_head *head)
{
    static const char *const signatures[] = {
        "TREE", "SNOD", "HEAP", "GCOL", "OHDR", "OCHK", "BTHD", "BTIN",
        "BTLF", "FRHP", "FHDB", "FHIB", "FSHD", "FSSE", "SMTB", "SMLI",
        "FAHD", "FADB", "EAHD", "EAIB", "EASB", "EADB", "MDCI", hdf5_signature};
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
        if (begins_with(head, signatures[i]))
            return true;
    return is_object_header(head->bytes) || is_header_continued(head->bytes) ||
           is_heap_of_names(head->bytes);
}

/* A walk through a netCDF header. Once it has failed, every number is 0. */
struct header_walk {
    int fd;
    int64_t at;
    int count_size, offset_size; /* which depend on the version */
    bool failed;
};

enum { TAG_SIZE = 4, TAG_DIMENSIONS = 10, TAG_VARIABLES = 11, TAG_ATTRIBUTES = 12 };

static int64_t take_number(struct header_walk *walk, int size)
{
    uint8_t bytes[8];
    walk->failed = walk->failed || pread(walk->fd, bytes, (size_t)size, walk->at) != size;
    walk->at += size;
    uint64_t number = 0;
    for (int i = 0; i < size && !walk->failed; i++)
        number = number << 8 | bytes[i];
    walk->failed |= number > INT32_MAX;
    return walk->failed ? 0 : (int64_t)number;
}

static int64_t skip_array(struct header_walk *walk, int element_size)
{
    int64_t count = take_number(walk, walk->count_size);
    walk->at += (count * element_size + 3) / 4 * 4;
    return count;
}

/* Each element of a list begins with a name, which is never empty, as it would be in a hole. */
static void skip_list(struct header_walk *walk, int tag, void (*skip_rest)(struct header_walk *))
{
    int64_t found = take_number(walk, TAG_SIZE), count = take_number(walk, walk->count_size);
    walk->failed |= found != tag && (found != 0 || count != 0);
    for (; count > 0 && !walk->failed; count--) {
        int64_t name_length = skip_array(walk, 1);
        walk->failed |= name_length == 0;
        skip_rest(walk);
    }
}

static int take_type_size(struct header_walk *walk)
{
    static const int sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    int64_t type = take_number(walk, TAG_SIZE);
    walk->failed |= type == 0 || type >= (int64_t)G_N_ELEMENTS(sizes);
    return walk->failed ? 0 : sizes[type];
}

static void skip_dimension(struct header_walk *walk)
{
    walk->at += walk->count_size;
}

static void skip_attribute(struct header_walk *walk)
{
    skip_array(walk, take_type_size(walk));
}

static void skip_variable(struct header_walk *walk)
{
    skip_array(walk, walk->count_size);
    skip_list(walk, TAG_ATTRIBUTES, skip_attribute);
    take_type_size(walk);
    walk->at += walk->count_size + walk->offset_size;
}

int64_t format_netcdf_header_size(int fd)
{
    struct header_walk walk = {fd, .at = (int64_t)strlen("CDF")};
    int64_t version = take_number(&walk, 1);
    walk.count_size = version == 5 ? 8 : 4;
    walk.offset_size = version == 1 ? 4 : 8;
    walk.at += walk.count_size; /* the number of records */
    skip_list(&walk, TAG_DIMENSIONS, skip_dimension);
    skip_list(&walk, TAG_ATTRIBUTES, skip_attribute);
    skip_list(&walk, TAG_VARIABLES, skip_variable);
    return walk.failed ? -1 : walk.at;
}
