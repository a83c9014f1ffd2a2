/* What an oracle, or the library's caller, may ask of the reduction itself. */
#ifndef WHITTLE_TESTER_ADVICE_H
#define WHITTLE_TESTER_ADVICE_H

#include "source/fileset.h"

/* Replaces bytes [begin, end) of a file. */
typedef struct whittle_byte_edit {
    size_t file, begin, end;
    whittle_text text;
} whittle_byte_edit;

typedef WHITTLE_LIST(whittle_byte_edit) whittle_byte_edits;
typedef WHITTLE_LIST(whittle_byte_edits) whittle_byte_candidates;

/* A pass from outside lib/passes. Its candidates are ranked like any others, and are tried
 * only if they make the files smaller. */
typedef struct whittle_outside_pass {
    const char *name;
    whittle_status (*propose)(void *context, whittle_arena *arena, const whittle_fileset *files,
                              whittle_byte_candidates *out);
    void *context;
} whittle_outside_pass;

/* Added to the user's settings; see whittle_engine_job. Lives in the oracle's arena. */
typedef struct whittle_advice {
    WHITTLE_LIST(whittle_outside_pass) passes;
    whittle_strings frozen, fixed_names, parse_flags;
    bool runs;
} whittle_advice;

#endif
