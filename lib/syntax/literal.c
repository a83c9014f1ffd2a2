#include "syntax/literal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *whittle_literal_integer(whittle_arena *arena, uint64_t bits, bool is_unsigned)
{
    if (bits == (uint64_t)INT64_MIN || (is_unsigned && bits > INT32_MAX))
        return whittle_format(arena, "%" PRIu64 "u", bits);
    return whittle_format(arena, "%" PRId64, (int64_t)bits);
}

const char *whittle_literal_real(whittle_arena *arena, double value, bool single)
{
    if (!isfinite(value))
        return NULL;
    char digits[40];
    for (int precision = 1; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (single ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value)
            break;
    }
    return whittle_format(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".",
                          single ? "f" : "");
}
