/* A short list of words, written as one string with spaces between them. Inline and free of
 * allocation, since the library that watches commands uses it too. */
#ifndef WHITTLE_BASE_WORDLIST_H
#define WHITTLE_BASE_WORDLIST_H

#include "base/text.h"

#include <string.h>

static inline bool whittle_wordlist_has(const char *list, whittle_text word)
{
    const char *end = list + strlen(list);
    for (const char *at = list;
         word.size && (at = memmem(at, (size_t)(end - at), word.bytes, word.size)); at++)
        if ((at == list || at[-1] == ' ') && (at[word.size] == ' ' || at[word.size] == '\0'))
            return !memchr(at, ' ', word.size);
    return false;
}

#endif
