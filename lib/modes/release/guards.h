/* What a candidate has to show besides the failure, so that it still fails for the same reason. */
#ifndef WHITTLE_MODES_RELEASE_GUARDS_H
#define WHITTLE_MODES_RELEASE_GUARDS_H

#include "modes/release/variant.h"

#include <stdatomic.h>

typedef struct whittle_guard {
    whittle_variant variant;
    unsigned behaviours;                 /* those that are accepted */
    whittle_defects allowed;             /* no other kind may appear, and none more often */
    const whittle_defect_kind *required; /* may be NULL */
    bool costly;                         /* checked by the audit alone */
} whittle_guard;

enum {
    WHITTLE_MOST_GUARDS = 32
};

typedef struct whittle_guards {
    const whittle_defect_reader *reader;

    /* The failing side, with the warnings that the original is free of made errors. It takes the
     * place of the plain failing run, so these checks cost no build. */
    whittle_override strict;

    whittle_guard items[WHITTLE_MOST_GUARDS];
    size_t count;

    /* Written by all threads. Guards that refuse most are checked first. A costly one that has
     * refused a candidate will refuse more, so from then on it is checked with the cheap ones. */
    atomic_uint refusals[WHITTLE_MOST_GUARDS];
    atomic_bool patient; /* likewise: a hang has turned out to end */
} whittle_guards;

typedef enum whittle_rigour {
    WHITTLE_RIGOUR_CHEAP,
    WHITTLE_RIGOUR_ALL
} whittle_rigour;

void whittle_guards_add(whittle_guards *guards, const whittle_guard *guard);

/* Runs the session's files from the start: the working side, the failing side, then the guards. */
whittle_status whittle_guards_judge(whittle_guards *guards, whittle_session *session,
                                    whittle_rigour rigour, bool *accepted, whittle_error *error);

#endif
