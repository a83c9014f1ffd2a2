/* Which functions of a merged file ran. It goes by the tokens alone, so it serves C++ too. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_COVERAGE_H
#define WHITTLE_MODES_RELEASE_ISOLATE_COVERAGE_H

#include "syntax/snapshot.h"

/* The file, such that a run of it lists the functions that it enters at `path`. */
whittle_text whittle_coverage_instrument(whittle_arena *arena, const whittle_snapshot *snapshot,
                                         const char *path);

/* The file with the bodies left out of the functions that the list lacks. */
whittle_text whittle_coverage_apply(whittle_arena *arena, const whittle_snapshot *snapshot,
                                    whittle_text list);

#endif
