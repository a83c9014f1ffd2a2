/* PCRE2 patterns over bytes, in which ^ and $ match at each line. Several threads may use one
 * pattern at once. */
#ifndef WHITTLE_BASE_PATTERN_H
#define WHITTLE_BASE_PATTERN_H

#include "base/text.h"

typedef struct whittle_pattern whittle_pattern;

enum {
    WHITTLE_MATCH_GROUPS = 8
};

/* Group 0 is the whole match. Groups point into the subject; one that took no part is empty. */
typedef struct whittle_match {
    whittle_text groups[WHITTLE_MATCH_GROUPS];
} whittle_match;

/* For a user's pattern: a faulty one is WHITTLE_ERR_ARGUMENT. It lasts as long as `arena`. */
whittle_status whittle_pattern_compile(whittle_arena *arena, const char *source,
                                       const whittle_pattern **out, whittle_error *error);

/* For a pattern of our own, which is known to compile. */
const whittle_pattern *whittle_pattern_of(whittle_arena *arena, const char *source);

/* `arena` is the calling thread's. `match` may be NULL. */
bool whittle_pattern_find(whittle_arena *arena, const whittle_pattern *pattern,
                          whittle_text subject, whittle_match *match);

/* Finds the first match in `*rest`, and moves `*rest` past it. */
bool whittle_pattern_next(whittle_arena *arena, const whittle_pattern *pattern, whittle_text *rest,
                          whittle_match *match);

/* Replaces every match; $1 in `replacement` is a group. The result ends in an uncounted NUL. */
whittle_text whittle_pattern_replace(whittle_arena *arena, const whittle_pattern *pattern,
                                     whittle_text subject, const char *replacement);

#endif
