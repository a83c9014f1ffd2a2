#ifndef WHITTLE_DIAGNOSE_SITES_PATCH_H
#define WHITTLE_DIAGNOSE_SITES_PATCH_H

#include "source/fileset.h"

/* A unified diff for `patch -p1` and `git apply`, of edits that changed lines in place. It is empty
 * if a file has gained or lost lines. */
whittle_text whittle_patch_of(whittle_arena *arena, const whittle_fileset *before,
                              const whittle_fileset *after);

#endif
