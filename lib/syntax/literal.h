/* Values as C literals, with a leading minus where they need one. */
#ifndef WHITTLE_SYNTAX_LITERAL_H
#define WHITTLE_SYNTAX_LITERAL_H

#include "base/text.h"

const char *whittle_literal_integer(whittle_arena *arena, uint64_t bits, bool is_unsigned);

/* The shortest that reads back as the same value, or NULL for infinity and NaN. */
const char *whittle_literal_real(whittle_arena *arena, double value, bool single);

#endif
