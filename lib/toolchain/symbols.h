/* What a program, library or object takes from others, and what it offers them. */
#ifndef WHITTLE_TOOLCHAIN_SYMBOLS_H
#define WHITTLE_TOOLCHAIN_SYMBOLS_H

#include "base/text.h"

/* Each appends symbols of a 64-bit ELF file in this machine's byte order. Any other bytes have
 * none. */
void whittle_symbols_imported(whittle_arena *arena, whittle_text file, whittle_strings *out);
void whittle_symbols_exported(whittle_arena *arena, whittle_text file, whittle_strings *out);

#endif
