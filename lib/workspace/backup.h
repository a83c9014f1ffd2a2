/* The copy of a file or folder that is made before it changes: NAME.orig, NAME.orig.1, ... */
#ifndef WHITTLE_WORKSPACE_BACKUP_H
#define WHITTLE_WORKSPACE_BACKUP_H

#include "input/places.h"

/* `path` and `ending`, followed by a dot and the number unless that is 0. */
const char *whittle_backup_name(whittle_arena *arena, const char *path, const char *ending,
                                unsigned number);

/* Gives the number of a backup that equals the place, and makes one under the first free name
 * if there is none. A backup appears whole or not at all. */
whittle_status whittle_backup_make(whittle_arena *arena, const whittle_place *place,
                                   unsigned *number, whittle_error *error);

#endif
