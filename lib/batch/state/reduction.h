/* What a batch's folder holds of one reduction.
 *
 * Files with one strong signature share a reduction, whose ID comes from the signature. Any other
 * reduction is of one file, and its ID is that of the file's content. */
#ifndef WHITTLE_BATCH_STATE_REDUCTION_H
#define WHITTLE_BATCH_STATE_REDUCTION_H

#include "batch/state/ledger.h"
#include "report/json.h"

/* What is written down about a reduction, beside its output folder. */
typedef struct whittle_reduction_note {
    const char *file;    /* "" if it has not begun */
    const char *problem; /* why it could not be done, or "" */
    whittle_id budget;   /* that ran out, or 0 */
} whittle_reduction_note;

static inline whittle_id whittle_signature_id(const whittle_record *record)
{
    return whittle_id_of(whittle_text_of(record->signature));
}

/* "bugs/ID". */
const char *whittle_reduction_folder(whittle_arena *arena, whittle_id id);

whittle_reduction_note whittle_reduction_recall(whittle_arena *arena, const whittle_store *store,
                                                whittle_id id);
whittle_status whittle_reduction_write(whittle_arena *arena, const whittle_store *store,
                                       whittle_id id, const whittle_reduction_note *note,
                                       whittle_error *error);
whittle_status whittle_reduction_forget(whittle_arena *arena, const whittle_store *store,
                                        whittle_id id, whittle_error *error);

/* Its result.json, or NULL. Also recalls its note, without which a folder does not count. */
json_t *whittle_reduction_result(whittle_arena *arena, const whittle_store *store, whittle_id id,
                                 whittle_reduction_note *note);

#endif
