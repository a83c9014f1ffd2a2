/* How the kinds of trait are collected: open a trait, then add its variants. */
#ifndef WHITTLE_ORACLE_CONDITIONS_SURVEY_H
#define WHITTLE_ORACLE_CONDITIONS_SURVEY_H

#include "oracle/conditions/traits.h"
#include "passes/idiom.h"

typedef struct whittle_survey {
    whittle_draft *d; /* only to ask questions of */
    whittle_traits traits;
    whittle_edits edits; /* of the variant under way */
} whittle_survey;

void whittle_survey_open(whittle_survey *survey, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void whittle_survey_put(whittle_survey *survey, uint32_t first, uint32_t end, const char *text);

/* Makes a variant of the edits put so far, if there are any. One within another is ignored. */
void whittle_survey_add(whittle_survey *survey, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The node's text on one line and in backquotes, or where to find it if it is long. */
const char *whittle_survey_quote(const whittle_survey *survey, const whittle_node *node);

/* In expressions.c. */
void whittle_survey_swizzles(whittle_survey *survey);
void whittle_survey_operators(whittle_survey *survey);
void whittle_survey_subscripts(whittle_survey *survey);

/* In functions.c. */
void whittle_survey_built_ins(whittle_survey *survey);
void whittle_survey_calls(whittle_survey *survey);

/* In types.c. */
void whittle_survey_qualifiers(whittle_survey *survey);
void whittle_survey_vectors(whittle_survey *survey);
void whittle_survey_scalars(whittle_survey *survey);

#endif
