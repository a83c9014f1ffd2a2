#include "toolchain/symbols.h"

#include <elf.h>
#include <string.h>

/* Copies entry `index` of a table, if the file holds it. */
static bool read_entry(whittle_text file, uint64_t table, uint64_t index, void *out, size_t size)
{
    if (table > file.size || index >= (file.size - table) / size)
        return false;
    memcpy(out, file.bytes + table + index * size, size);
    return true;
}

static void read_symbols(whittle_arena *arena, whittle_text file, bool defined,
                         whittle_strings *out)
{
    Elf64_Ehdr header;
    Elf64_Shdr table = { 0 }, names;
    Elf64_Sym symbol;

    if (!read_entry(file, 0, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_shentsize != sizeof table)
        return;
    for (size_t i = 0; table.sh_type != (header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM); i++)
        if (i == header.e_shnum || !read_entry(file, header.e_shoff, i, &table, sizeof table))
            return;
    if (!read_entry(file, header.e_shoff, table.sh_link, &names, sizeof names) ||
        names.sh_offset > file.size)
        return;

    whittle_text strings = { file.bytes + names.sh_offset, file.size - names.sh_offset };
    for (size_t i = 1; i < table.sh_size / sizeof symbol &&
                       read_entry(file, table.sh_offset, i, &symbol, sizeof symbol);
         i++) {
        if ((symbol.st_shndx != SHN_UNDEF) != defined ||
            ELF64_ST_BIND(symbol.st_info) == STB_LOCAL || symbol.st_name >= strings.size)
            continue;
        const char *name = strings.bytes + symbol.st_name;
        whittle_text text = { name, strnlen(name, strings.size - symbol.st_name) };
        WHITTLE_PUSH(arena, out, whittle_text_copy(arena, text).bytes);
    }
}

void whittle_symbols_imported(whittle_arena *arena, whittle_text file, whittle_strings *out)
{
    read_symbols(arena, file, false, out);
}

void whittle_symbols_exported(whittle_arena *arena, whittle_text file, whittle_strings *out)
{
    read_symbols(arena, file, true, out);
}
