/* The optimisations of gcc and clang, and the options that switch them off. */
#ifndef WHITTLE_TOOLCHAIN_OPTIMISATION_H
#define WHITTLE_TOOLCHAIN_OPTIMISATION_H

#include "base/text.h"

enum {
    WHITTLE_FARTHEST_SWITCH = 3
};

/* How little a flag that cures says about the fault: from 0, by way of those that only keep the
 * faulty pass from meeting the code, to a lower level. */
int whittle_switch_distance(whittle_text flag);

/* The -fno- form of each optimisation that `help`, from `-Q --help=optimizers`, has as enabled. The
 * nearest come first. */
whittle_strings whittle_gcc_switches(whittle_arena *arena, whittle_text help);

/* Whether gcc can do without the pass, which is named as in "tree-vrp2". */
bool whittle_gcc_pass_is_optional(whittle_text pass);

/* The options against one pass, those that are meant for users first. */
whittle_strings whittle_gcc_switches_against(whittle_arena *arena, const char *pass);

/* The options against one of LLVM's passes, or all that clang has if `pass` is NULL. */
whittle_strings whittle_clang_switches(whittle_arena *arena, const char *pass);

#endif
