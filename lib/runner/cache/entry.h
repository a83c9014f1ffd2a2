/* What one compiler call read and what it made, as it is kept in the cache's folder. */
#ifndef WHITTLE_RUNNER_CACHE_ENTRY_H
#define WHITTLE_RUNNER_CACHE_ENTRY_H

#include "base/text.h"

typedef struct whittle_cache_entry {
    whittle_strings reads, missed, writes; /* absolute paths */
    whittle_text streams[2];               /* standard output and error */
} whittle_cache_entry;

/* The folder that holds the entries of one call. `words` start with the program's path. */
const char *whittle_cache_shelf(whittle_arena *arena, const char *cache, char *const *words);

/* Looks for an entry whose reads are still as they were, and writes the files that it made. */
bool whittle_cache_restore(whittle_arena *arena, const char *shelf, whittle_cache_entry *out);

/* Takes the files as they are now. A failure only leaves the cache without the entry. */
void whittle_cache_store(whittle_arena *arena, const char *shelf, const whittle_cache_entry *entry);

#endif
