/* The parts of the adapter, as they see each other. */
#pragma once

#include "adapter.h"

#include <simgrid/s4u.hpp>

#include <array>
#include <csignal>

namespace farside
{

/* Starts SimGrid at its first use. */
simgrid::s4u::Engine &engine();

/* SimGrid takes these signals for itself. Their handlers are back when this goes out of scope. */
class SignalKeeper
{
  public:
    SignalKeeper();
    ~SignalKeeper();
    void restore() const;

  private:
    static constexpr std::array<int, 3> signals = {SIGINT, SIGSEGV, SIGBUS};
    std::array<struct sigaction, signals.size()> actions{};
    stack_t stack{};
};

const char *load(const char *path, int *line);
bool add_point(const char *name);
int link_count();
simgrid_link link(int link);
int route(int from, int to, const int **links, double *latency);

void flows_run(const simgrid_sharing *sharing, void (*body)());
void flow_start(const simgrid_flow *flow);
void *flow_wait(double timeout, double *waited);

} // namespace farside
