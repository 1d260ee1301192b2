/* Starts SimGrid as a guest: it must not print, abort, or keep the process's signals. */
#include "parts.hpp"

#include <xbt/log.h>

#include <cstdarg>
#include <stdexcept>

#define EXPORTED extern "C" __attribute__((visibility("default")))

/* Stands in for SimGrid's logger, since this module comes before it in the search order. Each of
 * its fatal checks logs a critical message and then aborts, so throwing here turns them all into
 * errors that can be reported. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORTED void _xbt_log_event_log(xbt_log_event_t event, const char *format, ...)
{
    if (event->priority < xbt_log_priority_critical)
        return;
    std::array<char, 512> text{};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.data(), text.size(), format, arguments);
    va_end(arguments);
    throw std::runtime_error(text.data());
}

namespace farside
{

SignalKeeper::SignalKeeper()
{
    for (size_t i = 0; i < signals.size(); i++)
        sigaction(signals[i], nullptr, &actions[i]);
    sigaltstack(nullptr, &stack);
}

SignalKeeper::~SignalKeeper()
{
    restore();
}

void SignalKeeper::restore() const
{
    for (size_t i = 0; i < signals.size(); i++)
        sigaction(signals[i], &actions[i], nullptr);
    sigaltstack(&stack, nullptr);
}

static simgrid::s4u::Engine *start()
{
    SignalKeeper keeper;
    std::terminate_handler on_terminate = std::get_terminate();
    auto *started = new simgrid::s4u::Engine("farside");
    for (const char *option :
         {"network/model:CM02", "surf/precision:1e-13", "maxmin/precision:1e-9",
          "contexts/stack-size:65536", "debug/clean-atexit:no"})
        simgrid::s4u::Engine::set_config(option);
    std::set_terminate(on_terminate);
    return started;
}

simgrid::s4u::Engine &engine()
{
    static simgrid::s4u::Engine *const instance = start();
    return *instance;
}

} // namespace farside

EXPORTED const simgrid_api farside_simgrid_api = {
    farside::load,  farside::add_point, farside::link_count, farside::link,
    farside::route, farside::flows_run, farside::flow_start, farside::flow_wait};
