/* Turns the byte edits of a pass from outside into proposals. */
#ifndef WHITTLE_ENGINE_OUTSIDE_H
#define WHITTLE_ENGINE_OUTSIDE_H

#include "source/proposal.h"
#include "tester/advice.h"

/* Candidates whose edits overlap, leave their file or touch protected text are left out. */
whittle_status whittle_outside_propose(whittle_arena *arena, const whittle_outside_pass *pass,
                                       uint32_t number, const whittle_program *program,
                                       whittle_proposals *out, whittle_error *error);

#endif
