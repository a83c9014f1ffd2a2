/* Which of a project's units go into the merged file. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_UNITS_H
#define WHITTLE_MODES_RELEASE_ISOLATE_UNITS_H

#include "modes/release/project/replay.h"

typedef WHITTLE_LIST(const whittle_build_unit *) whittle_unit_list;

typedef struct whittle_unit_choice {
    whittle_language language;
    whittle_unit_list merged; /* the first `guilty` are the guilty ones */
    size_t guilty;
    whittle_unit_list linked; /* the others, which take part as objects */
} whittle_unit_choice;

whittle_language whittle_unit_language(const whittle_build_unit *unit);

/* All in the language of the guilty ones. None unless those are all C, or all C++. */
whittle_unit_choice whittle_units_all(whittle_arena *arena, const whittle_replay *replay);

/* Of those, the guilty ones and all that their symbols lead to. */
whittle_unit_choice whittle_units_needed(whittle_arena *arena, const whittle_replay *replay,
                                         const whittle_unit_choice *all);

#endif
