/* The threads and processes that are in the view. */
#pragma once

#include "overlay/deeds.h"
#include "overlay/tree/viewpoint.h"

#include <stdint.h>
#include <sys/user.h>

struct tracee_process {
    pid_t id;
    GQueue threads; /* as struct tracee */
    int memory;     /* a descriptor, or -1 */
    const struct viewpoint *viewpoint;
    uint64_t node_address;     /* of its overlay_node while that counts, or 0 */
    pid_t simulation;          /* whose nodes those are, or 0 */
    GQueue stale;              /* see readers.h */
    struct relative *relative; /* see family.h */
    /* A watched child stops at every call until it has a filter; see witness.h. */
    enum tracee_sieve { SIEVE_NONE, SIEVE_ALLOWED, SIEVE_SET, SIEVE_REFUSED } sieve;
    bool is_let_go; /* it need not be traced, but for a view */
    struct breakpoint {
        uint64_t address; /* 0 if there is none */
        uint8_t covered;
    } loading; /* see loading.h */
};

/* What witness.c has seen of a system call before it ran. */
struct tracee_intent {
    bool under_way;
    struct deed deed;
    const char *path, *new_path;
    uint64_t time_left; /* where a sleep wants that, or 0 */
};

struct tracee;

/* What is left to do when a system call returns. It may change the result. */
struct tracee_sequel {
    long (*finish)(struct tracee *tracee, long result, void *data);
    void *data;
    GDestroyNotify free_data;
};

struct tracee {
    pid_t id;
    struct tracee_process *process;
    struct user_regs_struct given; /* as the program made its present call */
    bool awaited;                  /* it is to stop when that call returns */
    bool borrowed; /* the call under way is ours, and the program's is yet to come */
    struct tracee_sequel sequel;
    struct tracee_intent intent;
    struct tracee_timeout {
        enum { TIMEOUT_NONE, TIMEOUT_RUNS, TIMEOUT_EXPIRED, TIMEOUT_RESTARTS } stage;
        int64_t deadline;
    } timeout; /* see timeouts.h */
    /* For pace.h: */
    enum tracee_hold { HOLD_NONE, HOLD_PLAIN, HOLD_BEFORE_CALL, HOLD_ASLEEP } hold;
    bool is_overdue;   /* it has run for so long that it is to be held at its next stop */
    bool is_suspended; /* by SIGSTOP or the like */
    bool is_in_vfork;
};

struct tracee *tracee_find(pid_t id);

/* The same, for one that may have just been born. It takes its parent's viewpoint. */
struct tracee *tracee_adopt(pid_t id);

/* Forgets the thread, and with the last one its process. */
void tracee_remove(struct tracee *tracee);

void tracee_after_exec(struct tracee *tracee, pid_t former_id);

void tracee_forget_sequel(struct tracee *tracee);

/* All processes, each id to its struct tracee_process. */
GHashTable *tracee_processes(void);

const struct viewpoint *tracee_viewpoint(struct tracee *tracee);

bool tracee_read(struct tracee *tracee, uint64_t address, void *bytes, size_t size);
bool tracee_write(struct tracee *tracee, uint64_t address, const void *bytes, size_t size);

/* NULL with errno set if it cannot be read, or is too long for a path. */
char *tracee_read_path(struct tracee *tracee, uint64_t address);

/* The number after `label` in a file of the thread's in /proc, or -1. */
int64_t tracee_figure(pid_t id, const char *file, const char *label);

/* The same in a text that has been read, or 0. */
uint64_t tracee_figure_in(const char *text, const char *label, unsigned base);

/* What the kernel has told a 64-bit program, as by getauxval. 0 for any other. */
uint64_t tracee_auxiliary(const struct tracee *tracee, uint64_t type);

int tracee_stat_descriptor(pid_t id, int fd, struct stat *status);
