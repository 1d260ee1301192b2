#include "overlay/supervisor/vdso.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

static const struct {
    const char *name;
    uint8_t number;
} functions[] = {{"__vdso_clock_gettime", SYS_clock_gettime},
                 {"__vdso_gettimeofday", SYS_gettimeofday},
                 {"__vdso_time", SYS_time}};

/* Every 64-bit process has the same code as we have. */
static void write_functions(struct tracee *tracee, bool diverts)
{
    static void *own;
    own = own ? own : dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    uint64_t base = tracee_auxiliary(tracee, AT_SYSINFO_EHDR);
    for (size_t i = 0; own && base && i < G_N_ELEMENTS(functions); i++) {
        const uint8_t *original = dlsym(own, functions[i].name);
        /* mov $number, %eax; syscall; ret */
        const uint8_t call[] = {0xb8, functions[i].number, 0, 0, 0, 0x0f, 0x05, 0xc3};
        if (original)
            tracee_write(tracee, base + (uintptr_t)original - getauxval(AT_SYSINFO_EHDR),
                         diverts ? call : original, sizeof call);
    }
}

void vdso_divert(struct tracee *tracee)
{
    write_functions(tracee, true);
}

void vdso_restore(struct tracee *tracee)
{
    write_functions(tracee, false);
}
