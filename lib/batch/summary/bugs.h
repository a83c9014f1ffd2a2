/* The third step: from signatures and reduced programs to the list of distinct bugs. */
#ifndef WHITTLE_BATCH_SUMMARY_BUGS_H
#define WHITTLE_BATCH_SUMMARY_BUGS_H

#include "batch/batch.h"
#include "batch/state/reduction.h"
#include "batch/summary/likeness.h"

/* What grouping needs to know of a reduction that has a result. */
typedef struct whittle_reduced {
    whittle_id id;
    const char *verdict;
    whittle_strings workarounds;
    size_t tokens;
    bool over; /* finished, or stopped by its budget */
    whittle_likeness likeness;
    whittle_id cause;       /* of the verdict and the workarounds */
    whittle_id fingerprint; /* of those and the text */
} whittle_reduced;

typedef struct whittle_bug {
    whittle_id id;
    const whittle_record *example; /* has the bug's signature */
    whittle_records files;
    const whittle_reduced *best; /* the smallest; NULL if there is none yet */
    const char *problem;         /* why a reduction could not be done, or NULL */
    bool is_new;
} whittle_bug;

/* Of one record of the ledger. Both are NULL unless the file fails. */
typedef struct whittle_membership {
    whittle_bug *bug;
    const whittle_reduced *reduced; /* its own, or else that of its signature; may be NULL */
} whittle_membership;

typedef struct whittle_bugs {
    /* Those with a strong signature, most files first. Then the others, each as different as can
     * be from all before it. */
    WHITTLE_LIST(whittle_bug *) list;
    whittle_membership *members; /* in the ledger's order */
} whittle_bugs;

whittle_bugs whittle_bugs_find(const whittle_batch *batch, whittle_arena *arena);

/* The files that a reduction's result.json lists, as they are in its folder now. */
whittle_fileset whittle_reduced_files(whittle_arena *arena, const whittle_store *store,
                                      whittle_id id, const json_t *result);

/* "" unless the key holds a string. */
static inline const char *whittle_string_at(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

#endif
