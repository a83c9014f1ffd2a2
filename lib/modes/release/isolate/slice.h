/* Cuts a merged C file down to what some text needs of it. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_SLICE_H
#define WHITTLE_MODES_RELEASE_ISOLATE_SLICE_H

#include "base/dictionary.h"
#include "syntax/snapshot.h"

typedef struct whittle_slice_request {
    const whittle_snapshot *snapshot; /* of the one file */

    /* A new main, with what it needs before it, which goes at the end. NULL keeps the file's. */
    const char *harness;

    /* Optional. The text to put in place of a function's body, or NULL to keep it. */
    const char *(*body_for)(void *context, whittle_text function);
    void *context;
} whittle_slice_request;

whittle_text whittle_slice(whittle_arena *arena, const whittle_slice_request *slicing);

#endif
