/* Ranks: fibers that each behave like a process, or run in one of their own. One is in the
 * simulator at a time, until it blocks. */
#pragma once

#include "base/fetch.h"
#include "base/home.h"
#include "base/place.h"
#include "base/settings.h"
#include "engine/fiber.h"
#include "engine/wait_list.h"
#include "event/rank.h"
#include "platform/platform.h"

/* What a rank runs: it returns the exit status. */
struct rank_program {
    int (*main)(void *arg);
    void *arg;
};

/* What a rank does between two waits, without its fiber. See rank_run_stackless. */
typedef sim_time stackless_step(void *arg);
enum { STACKLESS_DONE = 0, STACKLESS_BLOCKS = -1 };

struct rank {
    _Alignas(CACHE_LINE) struct place place; /* place.rank is its index, counted over all jobs */
    bool ended;
    bool polls_window; /* with RMA calls, for more than rma.poll_after rounds now */

    bool roams; /* its fiber runs in any process: see rank_catch_up */

    /* The rest is private to this layer. */
    bool blocked;
    bool site_is_set;
    site_id site; /* what rank_call_site last gave */
    site_id step_site;
    stackless_step *step;
    void *subject; /* of its step, or of what it expects */
    const struct prefetch *expected;
    struct fiber fiber;
    int status;
    uint32_t parts_filled; /* how many parts of the program's globals it has its copy of */
    struct rank_program program;
    const void *next_input; /* see rank_expect_input */
    sim_time before_call;   /* its own time since its last wait: see rank_reach_call */
    struct rank_debt {
        struct work work; /* measured, and not yet spent */
        sim_time reading; /* the same for reads of the clock, and for rank_owe_time */
        sim_time prepaid; /* of computing: what passed while it was still being measured */
        sim_time last_read;
        bool files;         /* it has used files where it could not block */
        bool calls;         /* see rank_run_ahead */
        bool notices;       /* see rank_runtime */
        int64_t idle_reads; /* in a row, with nothing else moving the clock */
    } debt;
    struct loop *loop;                      /* see loop.h; made after some loop_steps in a row */
    struct holdings *holdings;              /* see data_use.h */
    uint32_t origin;                        /* of its next stretch: see habit.h */
    uint8_t calm_fillings, fillings_passed; /* see first_touch.h */
    uint16_t application;                   /* which of its job's programs it runs */
    uint32_t loop_steps;
    uint32_t hidden_changes; /* to state that libc keeps for it, such as that of rand */
};

/* The rank whose fiber is running, or NULL while an event runs on the main stack. */
extern struct rank *rank_current;

/* Makes `count` ranks, with their stacks. */
bool ranks_init(int count, const struct platform *platform, const struct settings *settings,
                GError **error);
int ranks_count(void);

/* Whether each rank has a process, in which its fiber runs. See base/home.h. */
extern bool ranks_are_processes;

/* Makes those processes, when all ranks have been started and before the engine runs. */
bool ranks_launch(GError **error);

/* Runs `work`, which may move between them, after the engine has stopped. */
void ranks_consult(struct callback work);

/* Ends them, when the engine has run. */
void ranks_finish(void);

/* Ends them at once, and then runs `last` at home, which must not return. For any thread and stack.
 */
void ranks_abandon(struct callback last);

static inline struct rank *rank_at(int index)
{
    extern struct rank *rank_table;
    return &rank_table[index];
}

/* Schedules the start of the rank with index place.rank. Its end emits a rank_end_event. */
void rank_start(struct place place, sim_time when, struct rank_program program);

/* Names memory that the running rank's program will read as soon as it is resumed. Only a hint. */
static inline void rank_expect_input(const void *address)
{
    rank_current->next_input = address;
}

/* Leaves the running rank's fiber until rank_wake. The engine's site is the same afterwards. */
void rank_block(void);

/* Resumes a blocked rank, as a new event at the present time. Nothing happens if it is not blocked
 * in rank_block, or is already due to wake: so block in a loop on a condition of your own. */
void rank_wake(struct rank *rank);

/* Blocks the running rank for `duration`. rank_wake does not cut it short. */
void rank_delay(sim_time duration, enum cause cause);

/* Names the memory that the running rank will work on after its next wait, which `subject` must
 * outlast. `fetch_further` is not used. */
void rank_expect(const struct prefetch *prefetch, void *subject);

/* Has `fetch` called with the index of each rank that is about to run, as in struct prefetch. */
void ranks_expect(void (*fetch)(int index), void (*fetch_further)(int index));

/* A loop of many short waits costs far less if the rank's stack and globals stay where they are.
 * This calls `step` until it returns STACKLESS_DONE. Any other result is a wait: STACKLESS_BLOCKS
 * as in rank_block, or a delay for CAUSE_SOFTWARE. A step runs as an event does, with the site of
 * the rank's call, and at the very moments at which the rank would have. Blocks. */
void rank_run_stackless(stackless_step *step, const struct prefetch *prefetch, void *subject);

/* Blocks the running rank until the list wakes it. Unless `deadline` is TIME_NEVER, that ends the
 * wait too, as a delay for `cause`. rank_wake does not cut it short. */
void rank_wait(struct wait_list *list, sim_time deadline, enum cause cause);

/* Blocks the running rank if the join has branches pending, until all have run. */
void rank_join(struct join *join);

/* Calls a function with a callback as one more argument, and blocks until that has run. */
#define RANK_AWAIT(function, ...) \
    do { \
        struct join awaited = {0}; \
        (function)(__VA_ARGS__, join_branch(&awaited)); \
        rank_join(&awaited); \
    } while (0)

/* The running rank passes from its program into the simulator, and back. The real time in between
 * is its computing, and libc calls are the program's only then. Enter never blocks, and returns
 * whether the rank was in its program: call rank_enter_program after only if so. */
bool rank_enter_simulator(void);
void rank_enter_program(void);

/* Spends the computing that the running rank has done and not yet been charged for. May block. */
void rank_settle(void);

/* The running rank has come to a call, which becomes the engine's site. What it has computed and
 * slept on the way belongs to that call, and is settled. May block. */
void rank_reach_call(site_id site);

/* Adds to that the modelled time of work in a call that must not block. */
static inline void rank_owe_time(sim_time duration)
{
    rank_current->debt.reading += duration;
}

/* Spends time as the program's own, and emits a burst_event. They block. */
void rank_compute_flops(double flops);
void rank_compute_work(struct work work);
void rank_compute_time(sim_time duration);
void rank_sleep(sim_time duration);

/* What so many flops take on the rank's host. */
struct burst_event rank_burst_of_flops(const struct rank *rank, double flops);
struct burst_event rank_burst_of_work(const struct rank *rank, struct work work);
/* The flops that a second of this host's processor time counts as. */
double ranks_host_speed(void);

/* On the built-in platform measured computing takes as long as it did, whatever speed the cores
 * are said to have. This is then their true speed, and otherwise 0. */
double ranks_borrowed_speed(void);

/* The running rank's program has got memory to work on, or has given it back. */
void rank_gain_memory(const void *bytes, size_t size);
void rank_lose_memory(const void *bytes, size_t size);

/* Whether the running rank's computing is measured, and a libc of its own would give a block of
 * this size a mapping to itself. Once one `is_freed`, it would keep the next such blocks in its
 * heap. */
bool rank_maps_block(size_t size, bool is_freed);

/* Lets the other ranks run for a moment, as sched_yield does. Blocks. */
void rank_yield(void);

/* The time for MPI_Wtime and libc's clocks, with unspent computing. A loop that does nothing but
 * read the clock sees it advance. May block. */
sim_time rank_read_clock(void);

/* The call site in the program for a call that returns to `address`, which may lie in one of
 * MPICH's language bindings. */
site_id rank_call_site(const void *address);

/* For a replay: from now on rank_call_site gives this site for the running rank. */
void rank_set_call_site(site_id site);

/* Where the bytes that `rank` has at `address` are now: its globals are elsewhere while another
 * rank's are in place. The result is good until the next switch, and for one object of the program:
 * translate each run of a datatype that may span several. This is the only such translation. */
void *rank_memory(const struct rank *rank, const void *address);

/* How many of those bytes one translation serves. A common block breaks at the edges of a folded
 * array, which stays in place while the variables around it move. */
int64_t rank_memory_unbroken(const void *address, int64_t length);

/* Whether rank_memory changes no address in [begin, end), for this rank and for now. */
bool rank_memory_is_in_place(const struct rank *rank, const void *begin, const void *end);

/* Whether any of those bytes of the rank's are in another process than this. rank_memory's result
 * is then good only IN_PROCESS of the rank. */
static inline bool rank_memory_is_far(const struct rank *rank, const void *begin, const void *end)
{
    bool processes_lack(const struct rank *rank, const void *begin, const void *end);
    return G_UNLIKELY(ranks_are_processes) && processes_lack(rank, begin, end);
}

/* Copy such bytes without a move. They fail, perhaps halfway, if the host forbids that or the rank
 * could not touch them at once itself. */
bool rank_memory_fetch(const struct rank *rank, const void *address, void *to, size_t size);
bool rank_memory_store(const struct rank *rank, void *address, const void *from, size_t size);

/* Puts a rank's globals in place, so that an event can call a function of its program, such as a
 * user's reduction. Returns whose were there before, to pass to it afterwards. */
struct rank *rank_borrow_memory(struct rank *rank);

/* Whether this is the thread that ranks run on, and not one that a rank has started. */
bool rank_is_main_thread(void);

/* The running rank's working folder, as an absolute path. */
const char *rank_working_folder(void);

/* Call this before a system call uses a rank's buffer, which may be a mapped file whose pages are
 * protected. */
void rank_touch_memory(void *bytes, size_t size, bool write);

/* Writes out what the ranks have printed and not yet flushed. For the end of a run. */
void ranks_flush_output(void);

/* Ends the running rank, as if its program had returned `status`. */
_Noreturn void rank_exit(int status);

/* What ranks_init was given. */
const struct settings *ranks_settings(void);
const struct platform_host *rank_host(const struct rank *rank);

/* Ranks now share memory that they can read and write with no MPI call, as they always do if their
 * globals are not private. */
void ranks_note_shared_memory(void);
bool ranks_share_memory(void);

/* "rank 3 (node-0)". The caller frees it. */
char *rank_describe(const struct rank *rank);
