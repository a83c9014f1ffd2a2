/* A hash that is wide enough to stand for the bytes. */
#ifndef WHITTLE_BASE_HASH_H
#define WHITTLE_BASE_HASH_H

#include "base/text.h"

typedef struct whittle_hash {
    uint64_t low, high;
} whittle_hash;

whittle_hash whittle_hash_of(const void *bytes, size_t size);

static inline bool whittle_hash_equal(whittle_hash a, whittle_hash b)
{
    return a.low == b.low && a.high == b.high;
}

/* As 32 hexadecimal digits. */
const char *whittle_hash_text(whittle_arena *arena, whittle_hash hash);

#endif
