/* The last word on a result: its shortest commands, where else it fails, and the two scripts. */
#ifndef WHITTLE_MODES_RELEASE_CONCLUDE_H
#define WHITTLE_MODES_RELEASE_CONCLUDE_H

#include "modes/release/guards.h"

/* The same for the original, whose runs `session` holds, without a search. Unless `final`, the
 * scripts have to keep working while files are dropped. */
whittle_status whittle_outline(const whittle_session *session, const whittle_guards *guards,
                               bool final, whittle_finding *finding, whittle_error *error);

whittle_status whittle_conclude(whittle_arena *arena, const whittle_pair *pair,
                                whittle_guards *guards, const whittle_fileset *result,
                                whittle_finding *finding, whittle_error *error);

/* `session` holds both runs of the result. `direct` says that the pair's lines are those of
 * `recipes`, which are by side. */
whittle_status whittle_attach_scripts(whittle_session *session, const whittle_guards *guards,
                                      const whittle_recipe *recipes, bool direct,
                                      whittle_finding *finding, whittle_error *error);

#endif
