/* A last round for the frozen files, which only outside passes edit.
 *
 * The search tries a failed edit again only if the program has shrunk a good deal since. But a
 * kernel's launch hangs on small things: a buffer can shrink once one subscript has become 0. */
#ifndef WHITTLE_ENGINE_REVISIT_H
#define WHITTLE_ENGINE_REVISIT_H

#include "engine/engine.h"

/* `job` is the one that gave `result`, and hears of each new best. */
whittle_status whittle_revisit(whittle_arena *arena, const whittle_engine_job *job,
                               const whittle_fileset *result, whittle_error *error);

#endif
