/* The paths that a user names, and what each is called in a job's folder. */
#ifndef WHITTLE_INPUT_PLACES_H
#define WHITTLE_INPUT_PLACES_H

#include "input/load.h"

typedef struct whittle_place {
    const char *given; /* as the user spelt it */
    const char *path;  /* absolute; only its last part can be a link */
    const char *name;  /* in a job's folder; "" is that folder itself */
    bool is_folder, is_link;
} whittle_place;

/* Sorted by path, and none lies inside another. */
typedef WHITTLE_LIST(whittle_place) whittle_places;

typedef struct whittle_layout {
    whittle_places places, extras;
} whittle_layout;

/* Names are relative to the working directory, or, if a path lies outside it, to the deepest
 * folder that holds them all. An extra outside that folder goes by its last part. */
whittle_status whittle_layout_plan(whittle_arena *arena, const whittle_strings *paths,
                                   const whittle_strings *extras, whittle_layout *out,
                                   whittle_error *error);

/* Calls every place by its last part, as C-Reduce does. False, with nothing changed, if that
 * is what they are called already, or if two would share a name. */
bool whittle_layout_flatten(whittle_layout *layout);

/* `spared` is the absolute path of a file that is not reduced even if a folder holds it, or
 * NULL. */
whittle_selection whittle_layout_select(whittle_arena *arena, const whittle_layout *layout,
                                        const char *spared);

/* The part of a file's name below the place, "" if the file is the place, or NULL. */
const char *whittle_place_holds(const whittle_place *place, const char *name);

/* The hidden neighbour of a place that holds whittle's state: `.NAME.whittle` and `ending`. */
const char *whittle_place_state(whittle_arena *arena, const whittle_place *place,
                                const char *ending);

#endif
