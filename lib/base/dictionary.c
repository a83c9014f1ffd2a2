#include "base/dictionary.h"

#include <xxhash.h>

typedef struct whittle_dictionary_entry {
    whittle_text key;
    void *value;
} entry;

static entry *place_of(const whittle_dictionary *dictionary, whittle_text key)
{
    for (size_t at = XXH3_64bits(key.bytes, key.size);; at++) {
        entry *each = &dictionary->entries[at % dictionary->capacity];
        if (!each->value || whittle_text_equal(each->key, key))
            return each;
    }
}

void *whittle_dictionary_get(const whittle_dictionary *dictionary, whittle_text key)
{
    return dictionary->capacity ? place_of(dictionary, key)->value : NULL;
}

bool whittle_dictionary_put(whittle_dictionary *dictionary, whittle_text key, void *value)
{
    if (whittle_dictionary_get(dictionary, key))
        return false;
    if (2 * dictionary->count >= dictionary->capacity) {
        whittle_dictionary old = *dictionary;
        dictionary->capacity = 4 * old.count + 16;
        dictionary->entries = WHITTLE_ARRAY(old.arena, entry, dictionary->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].value)
                *place_of(dictionary, old.entries[i].key) = old.entries[i];
    }
    *place_of(dictionary, key) =
        (entry){ .key = whittle_text_copy(dictionary->arena, key), .value = value };
    dictionary->count++;
    return true;
}
