#include "models/storage/file_buffer.h"

#include "models/storage/writeback.h"

struct file_buffer {
    bool taken;
    struct wait_list waiting;
    int last_rank;
    int64_t last_end; /* of the last write */
    int64_t held;     /* of the writes up to there */
};

static void decide(void *arg)
{
    struct buffer_turn *turn = arg;
    struct file_buffer *buffer = turn->view->buffer;
    int64_t size = turn->view->file->volume->settings->fs_dirty_limit;
    int64_t bytes = range_length(turn->range);
    bool follows = turn->rank == buffer->last_rank && turn->range.begin == buffer->last_end;
    turn->buffered = bytes < size && (follows || buffer->last_rank < 0);
    bool flushes = buffer->held > 0 && (!follows || buffer->held + bytes > size);
    buffer->held = (flushes ? 0 : buffer->held) + (turn->buffered ? bytes : 0);
    buffer->last_rank = turn->rank;
    buffer->last_end = turn->range.end;
    if (flushes)
        writeback_flush(turn->view, ALL_OBJECTS, turn->begin);
    else
        callback_run(turn->begin);
}

void file_buffer_take_turn(struct buffer_turn *turn)
{
    struct file_view *view = turn->view;
    if (!view->buffer) {
        view->buffer = g_new(struct file_buffer, 1);
        *view->buffer = (struct file_buffer){.last_rank = -1};
    }
    if (view->buffer->taken) {
        wait_list_wait(&view->buffer->waiting, CAUSE_FILE_LOCK, CALLBACK(decide, turn));
        return;
    }
    view->buffer->taken = true;
    decide(turn);
}

void file_buffer_end_turn(struct file_view *view)
{
    view->buffer->taken = wait_list_first(&view->buffer->waiting) != NULL;
    wait_list_signal(&view->buffer->waiting);
}
