/* Varies the failing compiler call: fewer options, or one that is changed. */
#ifndef WHITTLE_DIAGNOSE_FLAGS_OPTIONS_H
#define WHITTLE_DIAGNOSE_FLAGS_OPTIONS_H

#include "diagnose/flags/workaround.h"

/* The call as a setup changes it. A new level takes the place of the old. */
whittle_call whittle_call_with_override(whittle_arena *arena, const whittle_call *call,
                                        const whittle_override *override);

/* Whether the failure, and all that guards it, stays with this call. */
typedef whittle_status whittle_call_question(void *context, const whittle_call *call, bool *fails,
                                             whittle_error *error);

/* Drops every option that the failure does not need, but for those that have one of the roles
 * `kept`, and for files and stages. Then replaces -march=native and its like by what they mean
 * here.
 * `*call` fails before and after, whatever the status. */
whittle_status whittle_options_drop(whittle_subject *subject, whittle_call *call, unsigned kept,
                                    whittle_call_question *ask, void *context,
                                    whittle_error *error);

/* Adds `name` to the list where the setup belongs, if to either. */
whittle_status whittle_survey_setup(whittle_subject *subject, const whittle_setup *setup,
                                    const char *name, whittle_strings *failing,
                                    whittle_strings *working, whittle_error *error);

#endif
