/* The event stream: one typed channel per kind of event.
 *
 * EVENT_CHANNEL(name), after the definition of struct name_event, gives
 *
 *   name_event_wanted()             whether anyone listens, to skip building a costly event
 *   name_event_emit(&event)         calls the observers at once, in order
 *   name_event_observe(fn, context) adds void fn(const struct name_event *, void *context)
 *
 * Observers change no prediction, and never block. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>

enum { EVENT_MOST_OBSERVERS = 8 };

/* Drops the observers of every channel, so that what is simulated after the run is not seen. */
void event_channels_close(void);

/* For EVENT_CHANNEL only. */
void event_channel_open(int *observer_count);

/* The channel is a weak definition, so that its header alone declares a new event. */
#define EVENT_CHANNEL(name) \
    typedef void name##_observer(const struct name##_event *event, void *context); \
    struct name##_channel { \
        int count; \
        name##_observer *observers[EVENT_MOST_OBSERVERS]; \
        void *contexts[EVENT_MOST_OBSERVERS]; \
    }; \
    __attribute__((weak)) struct name##_channel name##_channel; \
    static inline bool name##_event_wanted(void) \
    { \
        return name##_channel.count > 0; \
    } \
    static inline void name##_event_emit(const struct name##_event *event) \
    { \
        for (int i = 0; i < name##_channel.count; i++) \
            name##_channel.observers[i](event, name##_channel.contexts[i]); \
    } \
    static inline void name##_event_observe(name##_observer *observer, void *context) \
    { \
        if (name##_channel.count == EVENT_MOST_OBSERVERS) \
            abort(); \
        if (name##_channel.count == 0) \
            event_channel_open(&name##_channel.count); \
        name##_channel.observers[name##_channel.count] = observer; \
        name##_channel.contexts[name##_channel.count++] = context; \
    } \
    struct name##_event
