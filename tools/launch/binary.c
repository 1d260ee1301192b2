#include "launch/binary.h"

#include "base/libraries.h"
#include "preload/loader/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

void binary_free(struct binary *file)
{
    g_free(file->path);
    g_free(file->interpreter);
    g_ptr_array_unref(file->needed);
    g_ptr_array_unref(file->imports);
    g_free(file);
}

static void read_symbols(struct binary *file, Elf *elf, Elf_Data *data, const GElf_Shdr *header)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        if (name && symbol.st_shndx != SHN_UNDEF)
            file->contains_mpi |= g_str_equal(name, "MPIR_Init_thread");
        else if (name && header->sh_type == SHT_DYNSYM)
            g_ptr_array_add(file->imports, g_strdup(name));
    }
}

static void read_needed(struct binary *file, Elf *elf, Elf_Data *data, const GElf_Shdr *header)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header->sh_link, entry.d_un.d_val) : NULL;
        if (name)
            g_ptr_array_add(file->needed, g_strdup(name));
    }
}

static void read_elf(struct binary *file, Elf *elf)
{
    GElf_Phdr segment;
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP && segment.p_offset < size && !file->interpreter)
            file->interpreter =
                g_strndup(bytes + segment.p_offset, MIN(segment.p_filesz, size - segment.p_offset));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB)
            read_symbols(file, elf, elf_getdata(section, NULL), &header);
        else if (header.sh_type == SHT_DYNAMIC)
            read_needed(file, elf, elf_getdata(section, NULL), &header);
    }
}

struct binary *binary_read(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_set(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    struct binary *file = g_new(struct binary, 1);
    *file = (struct binary){.path = g_strdup(path),
                            .is_elf = elf_kind(elf) == ELF_K_ELF,
                            .needed = g_ptr_array_new_with_free_func(g_free),
                            .imports = g_ptr_array_new_with_free_func(g_free)};
    if (file->is_elf)
        read_elf(file, elf);
    elf_end(elf);
    close(fd);
    return file;
}

static bool needs(const struct binary *file, enum library_role role)
{
    for (guint i = 0; i < file->needed->len; i++)
        if (library_is(file->needed->pdata[i], role))
            return true;
    return false;
}

static const char *obstacle(const struct binary *file)
{
    if (!file->is_elf)
        return NULL;
    if (needs(file, LIBRARY_SMPI))
        return "was built for SimGrid's SMPI, whose binary interface is not MPICH's";
    if (needs(file, LIBRARY_OPEN_MPI))
        return "is linked to Open MPI, whose binary interface is not MPICH's";
    if (!file->interpreter && file->needed->len > 0)
        return "is a shared library, not a program";
    if (!file->interpreter || file->contains_mpi)
        return "is linked statically, so Farside cannot take MPI's place in it";
    return NULL;
}

static char *locate(const char *name, GError **error)
{
    bool is_path = strchr(name, '/');
    char *path = is_path ? NULL : g_find_program_in_path(name);
    if (path)
        return path;
    if (access(name, F_OK) != 0)
        error_set(error, "cannot run %s: %s%s", name, g_strerror(errno),
                  is_path ? "" : ", here or in PATH");
    else if (!g_file_test(name, G_FILE_TEST_IS_REGULAR))
        error_set(error, "cannot run %s: it is %s", name,
                  g_file_test(name, G_FILE_TEST_IS_DIR) ? "a directory" : "not a regular file");
    else if (access(name, X_OK) != 0)
        error_set(error,
                  "cannot run %s: it is not executable\n"
                  "  compile a source file first, with smpicc; for a script, try chmod +x",
                  name);
    else
        path = g_strconcat(is_path ? "" : "./", name, NULL);
    return path;
}

struct binary *binary_find_program(const char *name, GError **error)
{
    g_autofree char *path = locate(name, error);
    g_autoptr(binary) file = path ? binary_read(path, error) : NULL;
    if (file && obstacle(file)) {
        error_set(error, "%s %s\n  %s", name, obstacle(file), LAUNCH_REBUILD_ADVICE);
        return NULL;
    }
    return g_steal_pointer(&file);
}
