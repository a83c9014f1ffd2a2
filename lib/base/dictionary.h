/* A hash table from texts to pointers. */
#ifndef WHITTLE_BASE_DICTIONARY_H
#define WHITTLE_BASE_DICTIONARY_H

#include "base/text.h"

/* Start with `{ .arena = arena }`. */
typedef struct whittle_dictionary {
    whittle_arena *arena;
    struct whittle_dictionary_entry *entries;
    size_t count, capacity;
} whittle_dictionary;

/* NULL if there is none. */
void *whittle_dictionary_get(const whittle_dictionary *dictionary, whittle_text key);

/* Copies the key. `value` is not NULL. Returns whether the key is new; if not, nothing changes. */
bool whittle_dictionary_put(whittle_dictionary *dictionary, whittle_text key, void *value);

/* For a dictionary that serves as a set. */
static inline bool whittle_dictionary_add(whittle_dictionary *dictionary, whittle_text key)
{
    return whittle_dictionary_put(dictionary, key, dictionary->arena);
}

#endif
