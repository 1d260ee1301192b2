#include "rank/footprint.h"

#include "base/home.h"
#include "rank/internal.h"
#include "rank/stack.h"
#include "rank/state.h"
#include "rank/store.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { TRAP_FLAG = 0x100, PAGE = 4096, WORD = sizeof(uint64_t), WORDS = STORE_REACH / WORD + 1 };

PER_PROCESS struct footprint *volatile footprint_followed;

static PER_PROCESS pid_t process;
static PER_PROCESS struct store store; /* of the instruction that is running */
static PER_PROCESS uint64_t sum_before;
static PER_PROCESS gregset_t round_began;

static struct stretch {
    bool ends_with_round;
    bool has_stepped, in_program;
    uintptr_t
        door; /* where the program has last called the simulator's code, if it is still there */
    bool passed_known_door;
} stretch;

/* The MPI functions that were seen to lead into the simulator. They always do, so the rest of the
 * way, which would be most of a short turn, need not be followed again. */
static PER_PROCESS GHashTable *known_doors;

bool footprint_finds_debugger(void)
{
    static const char label[] = "TracerPid:\t";
    g_autofree char *status = NULL, *name = NULL;
    g_file_get_contents("/proc/self/status", &status, NULL, NULL);
    const char *line = status ? strstr(status, label) : NULL;
    long tracer = line ? strtol(line + strlen(label), NULL, 10) : 0;
    g_autofree char *path = g_strdup_printf("/proc/%ld/comm", tracer);
    return tracer != 0 && !(g_file_get_contents(path, &name, NULL, NULL) &&
                            g_str_has_prefix(name, "farside-overlay"));
}

struct footprint footprint_new(int64_t budget)
{
    static PER_PROCESS int64_t next_look;
    static PER_PROCESS bool is_debugged;
    if (g_get_monotonic_time() >= next_look) {
        int error = errno;
        process = (pid_t)syscall(SYS_getpid);
        is_debugged = footprint_finds_debugger();
        next_look = g_get_monotonic_time() + G_USEC_PER_SEC;
        errno = error;
    }
    return (struct footprint){budget, .is_lost = is_debugged};
}

/* Returns how many bytes from the start could be read. */
static size_t peek(uintptr_t address, void *bytes, size_t size)
{
    size_t first = MIN(size, PAGE - address % PAGE);
    struct iovec pages[] = {{(void *)address, first}, {(void *)(address + first), size - first}};
    int error = errno;
    ssize_t got = process_vm_readv(process, &(struct iovec){bytes, size}, 1, pages, 2, 0);
    errno = error;
    return (size_t)MAX(got, 0);
}

static uint64_t scramble(uint64_t word)
{
    for (int round = 0; round < 3; round++)
        word = (word ^ word >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return word ^ word >> 31;
}

static uint64_t sum_of_places(void)
{
    struct range stack = stack_range(rank_current->place.rank);
    uint64_t sum = 0;
    for (int i = 0; i < store.count; i++) {
        uintptr_t start = store.addresses[i] & -(uintptr_t)WORD;
        if ((int64_t)start >= stack.begin && (int64_t)start < stack.end)
            continue;
        uint64_t words[WORDS];
        size_t count = peek(start, words, sizeof words) / WORD;
        for (size_t k = 0; k < count; k++)
            sum += scramble(words[k] + scramble(start + k * WORD));
    }
    return sum;
}

/* What the simulator's own code writes is not the program's. */
static bool prepare_step(const greg_t *registers)
{
    uint8_t code[STORE_CODE_BYTES] = {0};
    uintptr_t instruction = (uintptr_t)registers[REG_RIP];
    store.count = 0;
    if (!state_is_simulators(instruction) &&
        (peek(instruction, code, sizeof code) == 0 || !store_decode(code, registers, &store)))
        return false;
    sum_before = sum_of_places();
    return true;
}

/* The kernel kills a thread that has the signal blocked. */
static bool begin(struct footprint *footprint, const sigset_t *blocked)
{
    footprint->is_lost |= sigismember(blocked, SIGTRAP);
    store.count = 0;
    sum_before = 0;
    stretch = (struct stretch){0};
    footprint_followed = footprint->is_lost ? NULL : footprint;
    return !footprint->is_lost;
}

void footprint_follow(struct footprint *footprint)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    if (begin(footprint, &blocked))
        __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
}

void footprint_follow_round(struct footprint *footprint, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    footprint->is_lost |= !begin(footprint, &context->uc_sigmask) || !prepare_step(registers);
    if (footprint->is_lost) {
        footprint_followed = NULL;
        return;
    }
    stretch.ends_with_round = true;
    memcpy(round_began, registers, sizeof round_began);
    registers[REG_EFL] |= TRAP_FLAG;
}

static void learn_door(uintptr_t door)
{
    Dl_info function;
    if (!dladdr((void *)door, &function) || (uintptr_t)function.dli_saddr != door ||
        !strstr(function.dli_sname, "MPI_"))
        return;
    if (!known_doors)
        known_doors = g_hash_table_new(NULL, NULL);
    g_hash_table_add(known_doors, (void *)door);
}

/* Without the flag, this is a handler that has interrupted the program, or an emulator. */
void footprint_stop(void)
{
    unsigned long long flags = __builtin_ia32_readeflags_u64();
    __builtin_ia32_writeeflags_u64(flags & ~(unsigned long long)TRAP_FLAG);
    struct footprint *footprint = footprint_followed;
    footprint_followed = NULL;
    if (!footprint || stretch.passed_known_door)
        return;
    if (!(flags & TRAP_FLAG) || !stretch.has_stepped || stretch.ends_with_round)
        footprint->is_lost = true;
    else if (stretch.door)
        learn_door(stretch.door);
}

static bool comes_to_known_door(uintptr_t instruction)
{
    bool calls = stretch.in_program && state_is_simulators(instruction);
    stretch.in_program = !state_is_simulators(instruction);
    if (calls || stretch.in_program)
        stretch.door = calls ? instruction : 0;
    return calls && !stretch.ends_with_round && known_doors &&
           g_hash_table_contains(known_doors, (void *)instruction);
}

/* The footprint may lie beside what the program writes, so it changes only between two sums. */
static bool goes_on(struct footprint *footprint, const greg_t *registers)
{
    uint64_t sum_after = sum_of_places();
    footprint->change += sum_after - sum_before;
    stretch.has_stepped = true;
    stretch.passed_known_door = comes_to_known_door((uintptr_t)registers[REG_RIP]);
    if (stretch.passed_known_door ||
        (stretch.ends_with_round &&
         memcmp(registers, round_began, (REG_RIP + 1) * sizeof *registers) == 0))
        return false;
    if (--footprint->budget > 0 && prepare_step(registers))
        return true;
    footprint->is_lost = true;
    return false;
}

void footprint_take_step(ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    struct footprint *footprint = rank_is_main_thread() ? footprint_followed : NULL;
    if (footprint && goes_on(footprint, registers))
        return;
    registers[REG_EFL] &= ~TRAP_FLAG;
    if (footprint && !stretch.passed_known_door) {
        footprint_followed = NULL;
        compute_restart_stretch();
    }
}
