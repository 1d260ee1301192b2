/* The bytes that ranks send each other, with many ranks gathered into blocks. */
#include "event/network.h"
#include "summary/report/views.h"

#include <inttypes.h>

enum { MOST_BLOCKS = 128 };

static struct {
    int block, size;
    int64_t *bytes;
} matrix;

static void on_transfer(const struct transfer_event *event, void *context)
{
    (void)context;
    if (event->traffic <= TRAFFIC_EXCHANGE && event->from.rank >= 0 && event->to.rank >= 0)
        matrix
            .bytes[event->from.rank / matrix.block * matrix.size + event->to.rank / matrix.block] +=
            event->bytes;
}

void traffic_start(const struct run_description *run)
{
    matrix.block = (run->ranks + MOST_BLOCKS - 1) / MOST_BLOCKS;
    matrix.size = (run->ranks + matrix.block - 1) / matrix.block;
    matrix.bytes = g_new0(int64_t, (size_t)(matrix.size * matrix.size));
    transfer_event_observe(on_transfer, NULL);
}

JsonObject *traffic_as_json(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int cell = 0; cell < matrix.size * matrix.size; cell++)
        g_string_append_printf(text, "%s%" PRId64, cell ? " " : "", matrix.bytes[cell]);
    JsonObject *view = json_object_new();
    json_object_set_int_member(view, "block", matrix.block);
    json_object_set_int_member(view, "size", matrix.size);
    json_object_set_string_member(view, "bytes", text->str);
    return view;
}
