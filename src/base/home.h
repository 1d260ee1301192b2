/* Where ranks are processes, the simulator's globals and heap are common to them all, and it runs
 * in one process at a time. What cannot be common, such as an open file or the state of another
 * library, stays at home: in the process that started the run. */
#pragma once

#include <stdbool.h>

/* For a variable of which each process has its own. If it points into the common heap when the
 * ranks' processes are made, they all get that pointer. */
#define PER_PROCESS __attribute__((section("farside_own")))

/* The process of a rank goes by the rank's index. */
enum { PROCESS_HOME = -1, PROCESS_SAME = -2 };

/* NULL while there is only one process. */
extern const struct home_transit {
    int (*move)(int process); /* returns the one that was left, or PROCESS_SAME */
    bool (*is_possible)(void);
} * home_transit;

/* The caller goes on in another process, with its stack and errno. */
static inline int home_move(int process)
{
    return home_transit ? home_transit->move(process) : process;
}

/* False on a thread that a rank has started. */
static inline bool home_is_in_reach(void)
{
    return !home_transit || home_transit->is_possible();
}

static inline void home_move_back(const int *process)
{
    home_move(*process);
}

/* To the end of the block, the caller runs in that process. It must not block meanwhile. */
#define IN_PROCESS(process) \
    __attribute__((cleanup(home_move_back), unused)) int process_left = home_move(process)
#define AT_HOME IN_PROCESS(PROCESS_HOME)

/* For a function that uses errno after such a move: its callers may hold the address of another
 * process's errno. */
#define MOVES __attribute__((noinline))
