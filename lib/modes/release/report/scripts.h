#ifndef WHITTLE_MODES_RELEASE_SCRIPTS_H
#define WHITTLE_MODES_RELEASE_SCRIPTS_H

#include "diagnose/scripts/script.h"
#include "modes/release/recipe.h"

/* `subject` holds a run of each side. `direct` says that its lines are those of `recipes`, which
 * are by side. */
whittle_script whittle_release_script(const whittle_subject *subject, const whittle_recipe *recipes,
                                      bool direct);

#endif
