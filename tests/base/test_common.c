#include "base/common.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SLOTS = 200, STEPS = 5000 };

struct slot {
    unsigned char *bytes;
    size_t size;
};

static void assert_all(struct slot slot, int byte)
{
    size_t same = 0;
    while (same < slot.size && slot.bytes[same] == byte)
        same++;
    g_assert_cmpuint(same, ==, slot.size);
}

/* Each slot is filled with its own number, so blocks that overlap would show. */
static void churn(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct slot slots[SLOTS] = {0};
    for (int step = 0; step < STEPS; step++) {
        int index = g_rand_int_range(random, 0, SLOTS), mark = index + 1;
        struct slot *slot = &slots[index];
        size_t size = (size_t)g_rand_int_range(random, 0, 1 << g_rand_int_range(random, 1, 21));
        size_t alignment = (size_t)1 << g_rand_int_range(random, 0, 13);
        assert_all(*slot, mark);
        if (slot->bytes && g_rand_boolean(random)) {
            *slot = (struct slot){common_reallocate(slot->bytes, size), MIN(size, slot->size)};
            assert_all(*slot, mark);
        } else {
            g_clear_pointer(&slot->bytes, common_free);
            *slot = (struct slot){common_allocate_zeros(size, alignment), size};
            g_assert_cmpuint((uintptr_t)slot->bytes % alignment, ==, 0);
            assert_all(*slot, 0);
        }
        memset(slot->bytes, mark, slot->size = size);
    }
}

static void test_two_processes(void)
{
    volatile int *word = common_allocate_zeros(sizeof *word, 1);
    pid_t child = fork();
    churn(child ? 1 : 2);
    if (child == 0) {
        *word = 7;
        _exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    g_assert_cmpint(status, ==, 0);
    g_assert_cmpint(*word, ==, 7);
}

static void test_too_much(void)
{
    g_assert_null(common_allocate(SIZE_MAX, 1));
    g_assert_null(common_allocate(COMMON_SIZE - 1, 1));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_assert_true(common_open(NULL));
    g_test_add_func("/common/two-processes", test_two_processes);
    g_test_add_func("/common/too-much", test_too_much);
    return g_test_run();
}
