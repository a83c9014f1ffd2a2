#include "base/hash.h"

#include <inttypes.h>
#include <xxhash.h>

whittle_hash whittle_hash_of(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (whittle_hash){ .low = hash.low64, .high = hash.high64 };
}

const char *whittle_hash_text(whittle_arena *arena, whittle_hash hash)
{
    return whittle_format(arena, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}
