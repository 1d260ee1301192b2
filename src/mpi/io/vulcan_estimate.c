/* It adds aggregators while a LogGP model of the exchange still gains enough. The model's figures
 * are fixed in the library, and have nothing to do with the machine. */
#include "mpi/io/vulcan_estimate.h"

#include <glib.h>
#include <math.h>

enum { RANKS_PER_AGGREGATOR = 8, LONG_MESSAGE = 32 << 20 };

static const double latency = 1.84e-6, overhead = 1.49e-6, time_per_byte = 0.67e-9;
static const double short_gap = 1.08e-6, long_gap = 11.9e-6;
static const double least_bend = 0.03, least_seconds = 1e-3;

struct exchange {
    double ranks, piece, buffer;
    bool whole;
};

static double time_of_round(double peers, double message)
{
    double gap = message < LONG_MESSAGE ? short_gap : long_gap;
    return latency + 2 * overhead + (peers - 1) * gap + (message - 1) * peers * time_per_byte;
}

/* Ranks are taken to lie in a row if each has one piece, and else in a square. */
static double time_of_exchange(struct exchange x, double aggregators)
{
    double side = floor(sqrt(x.ranks)), message, targets, sources;
    if (x.whole) {
        message = fmin(x.piece, x.buffer);
        targets = 1;
        sources = x.buffer / message;
    } else {
        bool fills_buffers = x.piece > floor(aggregators * x.buffer / x.ranks);
        message = fmin(x.piece, fills_buffers ? x.buffer / side : x.piece * side / aggregators);
        targets = aggregators / side;
        sources = side;
    }
    double rounds = floor(x.ranks * x.piece / aggregators) / x.buffer;
    return x.piece / (targets * message) * time_of_round(targets, message) +
           rounds * time_of_round(sources, message);
}

int vulcan_estimate(int ranks, int64_t piece, bool whole, int64_t buffer)
{
    struct exchange exchange = {ranks, (double)MAX(piece, 1), (double)buffer, whole};
    int step = ranks < 16 ? 2 : ranks < 128 ? 4 : ranks < 4096 ? 16 : 32, best = 1;
    double time = time_of_exchange(exchange, 1), last_gain = 0;
    for (int count = step; count <= ranks; count += step) {
        double saved = time - time_of_exchange(exchange, count), gain = saved / time;
        if ((best == 1 ? gain : last_gain - gain) < least_bend || saved < least_seconds)
            break;
        best = count;
        time -= saved;
        last_gain = gain;
    }
    return MAX(MIN(best, ranks / RANKS_PER_AGGREGATOR), 1);
}
