/* Changes several of the user's files as one step. */
#ifndef WHITTLE_WORKSPACE_JOURNAL_H
#define WHITTLE_WORKSPACE_JOURNAL_H

#include "input/places.h"

/* The digest of a file that does not exist. */
enum {
    WHITTLE_ABSENT = 0
};

typedef struct whittle_change {
    size_t place;
    const char *below;         /* see whittle_place_holds(); NULL means the place's state file */
    uint64_t before;           /* the digest that the file must still have; not for a state file */
    const whittle_file *after; /* NULL removes the file */
} whittle_change;

typedef WHITTLE_LIST(whittle_change) whittle_changes;

uint64_t whittle_digest(whittle_text text);

/* WHITTLE_ERR_BUSY, naming the file, if one is not as `before` says. */
whittle_status whittle_journal_check(whittle_arena *arena, const whittle_places *places,
                                     const whittle_changes *changes, whittle_error *error);

/* Checks, then makes all of the changes or none. If the process is killed between two of them,
 * the next whittle_journal_recover() makes the rest. */
whittle_status whittle_journal_commit(whittle_arena *arena, const whittle_places *places,
                                      const whittle_changes *changes, whittle_error *error);

/* Finishes or discards the step that a killed run was taking. A file that was edited since is
 * left as it is. */
whittle_status whittle_journal_recover(whittle_arena *arena, const whittle_places *places,
                                       whittle_error *error);

#endif
