/* A main that makes one recorded call again, and prints what it gave. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_HARNESS_H
#define WHITTLE_MODES_RELEASE_ISOLATE_HARNESS_H

#include "diagnose/sites/sites.h"
#include "modes/release/isolate/harness/objects.h"

typedef struct whittle_harness {
    const char *call;       /* the objects, and main up to the call */
    whittle_strings prints; /* statements, each of which prints one result */
    const char *end;        /* the rest of main */

    /* For C++. The program has to declare `tag` first, unless that is NULL. */
    const char *tag;
    bool uses_private; /* members of the library's classes */
} whittle_harness;

/* False if an argument cannot be written down. The snapshot of `sites` has the names that are
 * taken. They get the edits that the classes of C++ need. */
bool whittle_harness_write(whittle_memory *memory, const whittle_routine *function,
                           whittle_sites *sites, bool catches, whittle_harness *out);

/* With the prints from `first` to before `end`. If there are several, each is announced. */
const char *whittle_harness_text(whittle_arena *arena, const whittle_harness *harness, size_t first,
                                 size_t end);

/* What print number `index` wrote in a run of a harness with all of them. */
whittle_text whittle_harness_printed(whittle_arena *arena, whittle_text output, size_t index);

#endif
