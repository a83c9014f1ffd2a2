/* Keeps two runs on this machine off the same files. */
#ifndef WHITTLE_WORKSPACE_CLAIM_H
#define WHITTLE_WORKSPACE_CLAIM_H

#include "input/places.h"

/* WHITTLE_ERR_BUSY if another run has one of the places, something inside one, or a folder
 * around one. The claim lasts until `arena` is freed or the process ends. */
whittle_status whittle_claim(whittle_arena *arena, const whittle_places *places,
                             whittle_error *error);

#endif
