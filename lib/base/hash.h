/* A hash that is wide enough to stand for the bytes. */
#ifndef WHITTLE_BASE_HASH_H
#define WHITTLE_BASE_HASH_H

#include "base/text.h"

typedef struct whittle_hash {
    uint64_t low, high;
} whittle_hash;

whittle_hash whittle_hash_of(const void *bytes, size_t size);

/* As 32 hexadecimal digits. */
const char *whittle_hash_text(whittle_arena *arena, whittle_hash hash);

#endif
