#include "mpi/core/error.h"

/* A code is its class, with a serial number above it that finds the message while it is recent.
 * Bit 30 stays clear, as it marks the codes that a program adds. */
enum { SERIAL_SHIFT = 8, SERIAL_COUNT = (1 << 22) - 1, KEPT = 4096 };

static struct {
    int code;
    char *message;
} recent[KEPT];

int mpi_error(int error_class, const char *format, ...)
{
    static int serial;
    serial = serial % SERIAL_COUNT + 1;
    g_free(recent[serial % KEPT].message);
    va_list arguments;
    va_start(arguments, format);
    recent[serial % KEPT].message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return recent[serial % KEPT].code = error_class | serial << SERIAL_SHIFT;
}

const char *mpi_error_message(int code)
{
    unsigned slot = ((unsigned)code >> SERIAL_SHIFT) % KEPT;
    return recent[slot].code == code ? recent[slot].message : NULL;
}
