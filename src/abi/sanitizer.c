/* The calls that `smpicc --check` puts into a program: those of the compiler's -fsanitize=thread,
 * and the linker's wrappers of libc's copies. Its loads and stores go to the race checker. */
#include "abi/abi.h"
#include "check/race.h"

#include <string.h>

#define TOUCH(address, size, role) \
    do { \
        if (mpi.check) \
            race_touch_memory(address, size, role, __builtin_return_address(0)); \
    } while (0)

#define ACCESS(name, size, role) \
    ABI_EXPORT void __tsan_##name##size(const void *address) \
    { \
        TOUCH(address, size, role); \
    }

#define ACCESSES(size) \
    ACCESS(read, size, ROLE_LOAD) \
    ACCESS(write, size, ROLE_STORE) \
    ACCESS(unaligned_read, size, ROLE_LOAD) \
    ACCESS(unaligned_write, size, ROLE_STORE) \
    ACCESS(volatile_read, size, ROLE_LOAD) \
    ACCESS(volatile_write, size, ROLE_STORE)

ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)

ABI_EXPORT void __tsan_read_range(const void *address, size_t size)
{
    TOUCH(address, size, ROLE_LOAD);
}

ABI_EXPORT void __tsan_write_range(const void *address, size_t size)
{
    TOUCH(address, size, ROLE_STORE);
}

ABI_EXPORT void __tsan_vptr_read(void **slot)
{
    TOUCH(slot, sizeof *slot, ROLE_LOAD);
}

ABI_EXPORT void __tsan_vptr_update(void **slot, G_GNUC_UNUSED void *value)
{
    TOUCH(slot, sizeof *slot, ROLE_STORE);
}

/* A finding names one line, so no call stack is kept. */
ABI_EXPORT void __tsan_init(void)
{
}

ABI_EXPORT void __tsan_func_entry(G_GNUC_UNUSED void *caller)
{
}

ABI_EXPORT void __tsan_func_exit(void)
{
}

ABI_EXPORT void *__wrap_memmove(void *to, const void *from, size_t size)
{
    TOUCH(from, size, ROLE_LOAD);
    TOUCH(to, size, ROLE_STORE);
    return memmove(to, from, size);
}

ABI_EXPORT void *__wrap_memset(void *to, int byte, size_t size)
{
    TOUCH(to, size, ROLE_STORE);
    return memset(to, byte, size);
}

#define ALIAS(name, original) ABI_EXPORT __typeof__(original) name __attribute__((alias(#original)))

ALIAS(__wrap_memcpy, __wrap_memmove);
ALIAS(__tsan_memcpy, __wrap_memmove);
ALIAS(__tsan_memmove, __wrap_memmove);
ALIAS(__tsan_memset, __wrap_memset);

/* The compiler leaves C's atomics to these functions. They are done, in the strongest order, and
 * are not checked. */
#define ORDER G_GNUC_UNUSED int order
#define UPDATE(bits, name, builtin) \
    ABI_EXPORT uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t *at, \
                                                           uint##bits##_t value, ORDER) \
    { \
        return builtin(at, value, __ATOMIC_SEQ_CST); \
    }

#define COMPARE(bits, strength) \
    ABI_EXPORT int __tsan_atomic##bits##_compare_exchange_##strength( \
        volatile uint##bits##_t *at, uint##bits##_t *expected, uint##bits##_t value, ORDER, \
        G_GNUC_UNUSED int failure_order) \
    { \
        return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, \
                                           __ATOMIC_SEQ_CST); \
    }

#define ATOMICS(bits) \
    ABI_EXPORT uint##bits##_t __tsan_atomic##bits##_load(const volatile uint##bits##_t *at, ORDER) \
    { \
        return __atomic_load_n(at, __ATOMIC_SEQ_CST); \
    } \
    ABI_EXPORT void __tsan_atomic##bits##_store(volatile uint##bits##_t *at, uint##bits##_t value, \
                                                ORDER) \
    { \
        __atomic_store_n(at, value, __ATOMIC_SEQ_CST); \
    } \
    ABI_EXPORT uint##bits##_t __tsan_atomic##bits##_compare_exchange_val( \
        volatile uint##bits##_t *at, uint##bits##_t expected, uint##bits##_t value, ORDER, \
        G_GNUC_UNUSED int failure_order) \
    { \
        return __sync_val_compare_and_swap(at, expected, value); \
    } \
    UPDATE(bits, exchange, __atomic_exchange_n) \
    UPDATE(bits, fetch_add, __atomic_fetch_add) \
    UPDATE(bits, fetch_sub, __atomic_fetch_sub) \
    UPDATE(bits, fetch_and, __atomic_fetch_and) \
    UPDATE(bits, fetch_or, __atomic_fetch_or) \
    UPDATE(bits, fetch_xor, __atomic_fetch_xor) \
    UPDATE(bits, fetch_nand, __atomic_fetch_nand) \
    COMPARE(bits, strong) \
    COMPARE(bits, weak)

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

ABI_EXPORT void __tsan_atomic_thread_fence(ORDER)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

ABI_EXPORT void __tsan_atomic_signal_fence(ORDER)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}
