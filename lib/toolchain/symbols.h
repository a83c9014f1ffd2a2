/* What a built program takes from shared libraries. */
#ifndef WHITTLE_TOOLCHAIN_SYMBOLS_H
#define WHITTLE_TOOLCHAIN_SYMBOLS_H

#include "base/text.h"

/* Appends the undefined dynamic symbols of a 64-bit ELF file in this machine's byte order. Any
 * other bytes have none. */
void whittle_symbols_imported(whittle_arena *arena, whittle_text file, whittle_strings *out);

#endif
