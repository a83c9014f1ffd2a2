#include "runner/preload/linker.h"

#include "runner/preload/target.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FILTER_BITS = 1 << 16,
    MOST_COPIES = 16
};

/* These bring all that they need themselves, so no link depends on what they import. */
static const char *const run_times[] = { "libc.so.",   "libm.so",      "libmvec.so.", "libgcc_s.so",
                                         "ld-linux",   "libstdc++.so", "libasan.so",  "libubsan.so",
                                         "libtsan.so", "libclang_rt.", NULL };

/* What the members of an archive import is not known beforehand. Those of these import little, and
 * nothing weakly, so the link fails if they miss it. */
static const char *const modest_archives[] = { "libgcc.a",
                                               "libc_nonshared.a",
                                               "libclang_rt.asan_static",
                                               "libclang_rt.asan-preinit",
                                               "libclang_rt.builtins",
                                               NULL };

/* With these a missing symbol may go unnoticed, or there is nothing to gain. */
static const char *const unfit_options[] = { "@",
                                             "-shared",
                                             "--shared",
                                             "-Bshareable",
                                             "-static",
                                             "-Bstatic",
                                             "--relocatable",
                                             "--unresolved-symbols",
                                             "--noinhibit-exec",
                                             "undefs",
                                             "-zundefs",
                                             NULL };

extern const ElfW(Ehdr) __ehdr_start;

static bool quick; /* this process is the child */

/* A Bloom filter of the names and addresses to keep. One too many does no harm. */
static uint8_t wanted[FILTER_BITS / 8];

static struct copy {
    dev_t device;
    ino_t inode;
    char path[32];
} copies[MOST_COPIES];
static size_t copy_count;

typedef struct elf {
    const char *bytes;
    size_t size;
    const ElfW(Ehdr) * header;
    const ElfW(Shdr) * sections;
} elf;

/* A damaged file may also crash the child, which comes to the same. */
static _Noreturn void give_up(void)
{
    _exit(EXIT_FAILURE);
}

static void want(size_t hash)
{
    wanted[hash % FILTER_BITS / 8] |= (uint8_t)(1 << hash % 8);
}

static bool is_wanted(size_t hash)
{
    return wanted[hash % FILTER_BITS / 8] & 1 << hash % 8;
}

static const char *name_of(const elf *file, const ElfW(Shdr) * table, const ElfW(Sym) * symbol)
{
    return file->bytes + file->sections[table->sh_link].sh_offset + symbol->st_name;
}

/* Of the name without its version. */
static size_t hash_of(const char *name)
{
    size_t hash = 0;
    for (; *name && *name != '@'; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash;
}

static const ElfW(Shdr) * section_of(const elf *file, unsigned type)
{
    for (size_t i = 0; i < file->header->e_shnum; i++)
        if (file->sections[i].sh_type == type)
            return &file->sections[i];
    give_up();
}

/* Those that the file defines count too: a library has to see that its own is overridden. */
static void want_names(const elf *file, const ElfW(Shdr) * table)
{
    const ElfW(Sym) *symbols = (const void *)(file->bytes + table->sh_offset);

    for (size_t i = table->sh_info; i < table->sh_size / sizeof *symbols; i++) {
        const char *name = name_of(file, table, &symbols[i]);
        if (strcmp(name, "__gnu_lto_slim") == 0)
            give_up();
        want(hash_of(name));
    }
}

static void put(int copy, const void *bytes, size_t size, size_t offset)
{
    if (pwrite(copy, bytes, size, (off_t)offset) != (ssize_t)size)
        give_up();
}

static bool is_read_by_linker(const elf *file, const ElfW(Shdr) * section)
{
    const ElfW(Shdr) *names = &file->sections[file->header->e_shstrndx];

    return section == names || section->sh_type == SHT_DYNAMIC || section->sh_type == SHT_NOTE ||
           section->sh_type == SHT_GNU_verdef || section->sh_type == SHT_GNU_verneed ||
           (section->sh_type == SHT_STRTAB && (section->sh_flags & SHF_ALLOC)) ||
           strstr(file->bytes + names->sh_offset + section->sh_name, ".gnu.warning");
}

/* Writes the wanted symbols, and makes their sections that short. A variable stays with all its
 * names, since they move together if the program gets its own copy of it. So does the last
 * symbol, since ld refuses an empty table. */
static void put_symbols(int copy, const elf *file)
{
    const ElfW(Shdr) *table = section_of(file, SHT_DYNSYM),
                     *tags = section_of(file, SHT_GNU_versym);
    ElfW(Sym) *symbols = (void *)(file->bytes + table->sh_offset);
    ElfW(Versym) *versions = (void *)(file->bytes + tags->sh_offset);
    size_t count = table->sh_size / sizeof *symbols, kept = table->sh_info;

    for (size_t i = kept; i < count; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT &&
            is_wanted(hash_of(name_of(file, table, &symbols[i]))))
            want(symbols[i].st_value);
    for (size_t i = kept; i < count; i++) {
        if (i + 1 == count || is_wanted(hash_of(name_of(file, table, &symbols[i]))) ||
            (ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT && is_wanted(symbols[i].st_value))) {
            versions[kept] = versions[i];
            symbols[kept++] = symbols[i];
        }
    }
    ((ElfW(Shdr) *)table)->sh_size = kept * sizeof *symbols;
    ((ElfW(Shdr) *)tags)->sh_size = kept * sizeof *versions;
    put(copy, symbols, table->sh_size, table->sh_offset);
    put(copy, versions, tags->sh_size, tags->sh_offset);
}

/* All stays in its place, with holes for what a linker does not read. */
static int make_copy(const elf *file)
{
    const ElfW(Ehdr) *header = file->header;
    int copy = memfd_create("library", MFD_CLOEXEC);

    if (copy < 0 || ftruncate(copy, (off_t)file->size) != 0)
        give_up();
    put_symbols(copy, file);
    for (const ElfW(Shdr) *each = file->sections; each < file->sections + header->e_shnum; each++)
        if (is_read_by_linker(file, each))
            put(copy, file->bytes + each->sh_offset, each->sh_size, each->sh_offset);
    put(copy, header, sizeof *header, 0);
    put(copy, file->bytes + header->e_phoff, header->e_phnum * sizeof(ElfW(Phdr)), header->e_phoff);
    put(copy, file->sections, header->e_shnum * sizeof *file->sections, header->e_shoff);
    return copy;
}

/* Returns a descriptor for the copy, or -1 if the file serves as it is. */
static int read_input(const char *name, const char *bytes, size_t size)
{
    const ElfW(Ehdr) *header = (const void *)bytes;
    bool bitcode = memcmp(bytes, "BC\xc0\xde", 4) == 0;

    if (bitcode ||
        (memcmp(bytes, ARMAG, 2) == 0 && !whittle_starts_with_any(name, modest_archives)))
        give_up();
    if (memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return -1;
    if (memcmp(bytes, __ehdr_start.e_ident, EI_VERSION) != 0)
        give_up();

    elf file = { bytes, size, header, (const void *)(bytes + header->e_shoff) };
    if (header->e_type == ET_DYN && whittle_starts_with_any(name, run_times))
        return make_copy(&file);
    for (const ElfW(Shdr) *each = file.sections; each < file.sections + header->e_shnum; each++)
        if (each->sh_type == (header->e_type == ET_DYN ? SHT_DYNSYM : SHT_SYMTAB))
            want_names(&file, each);
    return -1;
}

const char *whittle_linker_view(const char *path)
{
    struct stat about;

    if (!quick || stat(path, &about) != 0 || !S_ISREG(about.st_mode) ||
        (size_t)about.st_size < sizeof(ElfW(Ehdr)))
        return path;
    for (size_t i = 0; i < copy_count; i++)
        if (copies[i].device == about.st_dev && copies[i].inode == about.st_ino)
            return copies[i].path;

    int file = whittle_open_unseen(path, O_RDONLY);
    size_t size = (size_t)about.st_size;
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED || copy_count == MOST_COPIES)
        give_up();
    close(file);
    int copy = read_input(basename(path), bytes, size);
    munmap(bytes, size);
    if (copy < 0)
        return path;
    struct copy *made = &copies[copy_count++];
    *made = (struct copy){ .device = about.st_dev, .inode = about.st_ino };
    snprintf(made->path, sizeof made->path, "/proc/self/fd/%d", copy);
    return made->path;
}

/* ld, ld.bfd or TARGET-ld, about to make a program. */
static bool is_fit(char *const *arguments)
{
    const char *name = basename(arguments[0]), *dash = strrchr(name, '-');

    name = dash ? dash + 1 : name;
    if (strcmp(name, "ld") != 0 && strcmp(name, "ld.bfd") != 0)
        return false;
    while (*++arguments)
        if (whittle_starts_with_any(*arguments, unfit_options) || strcmp(*arguments, "-r") == 0)
            return false;
    return true;
}

void whittle_linker_begin(char *const *arguments)
{
    int messages = is_fit(arguments) ? memfd_create("messages", MFD_CLOEXEC) : -1, status = -1;
    pid_t child = messages < 0 ? -1 : fork();

    if (child == 0) {
        dup2(messages, STDOUT_FILENO);
        dup2(messages, STDERR_FILENO);
        quick = true;
        /* A sanitizer's library comes before the objects that need it. */
        while (*++arguments)
            if (fnmatch("*.o", *arguments, 0) == 0)
                whittle_linker_view(*arguments);
        return;
    }
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (status == 0 && lseek(messages, 0, SEEK_END) == 0)
        _exit(EXIT_SUCCESS);
    if (messages >= 0)
        close(messages);
}
