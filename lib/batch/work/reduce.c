/* One reduction of a batch is an ordinary run of the driver, with a note kept beside it. */
#include "batch/work/plan.h"

#include "base/fs.h"

#include <string.h>

static whittle_status reduce_file(const whittle_batch *batch, whittle_arena *arena, whittle_id id,
                                  const whittle_record *record, whittle_result *out,
                                  whittle_error *error)
{
    whittle_driver_request *job = WHITTLE_NEW(arena, whittle_driver_request);
    *job = whittle_batch_job(batch, arena, record->file);
    job->output = whittle_path_join(arena, batch->store.shown, whittle_reduction_folder(arena, id));

    /* A pattern picks the files. Where they crash, each keeps its own crash. */
    if (job->oracle.match && strcmp(record->signature, job->oracle.match) != 0)
        job->oracle.match = NULL;
    return whittle_drive(arena, job, out, error);
}

whittle_status whittle_reduction_run(const whittle_batch *batch, whittle_arena *arena,
                                     const whittle_reduction *reduction, const char **news,
                                     whittle_error *error)
{
    const whittle_store *store = &batch->store;
    whittle_reduction_note note = { .file = "", .problem = "" };
    for (const whittle_record *const *record = reduction->files; *record; record++) {
        whittle_result *result = WHITTLE_NEW(arena, whittle_result);
        result->arena = arena;
        note = (whittle_reduction_note){ .file = (*record)->file, .problem = "" };
        WHITTLE_TRY(whittle_reduction_write(arena, store, reduction->id, &note, error));
        whittle_status status = reduce_file(batch, arena, reduction->id, *record, result, error);
        if (whittle_runner_cancelled(batch->model.runner))
            return whittle_fail(error, WHITTLE_ERR_CANCELLED, "cancelled");

        /* These would be the same for every file. */
        if (status == WHITTLE_ERR_MEMORY || status == WHITTLE_ERR_SYSTEM ||
            status == WHITTLE_ERR_CANCELLED || status == WHITTLE_ERR_VACUOUS)
            return status;
        if (status == WHITTLE_OK) {
            note.budget = result->finished ? 0 : whittle_batch_budget(batch);
            *news =
                whittle_format(arena, "%s: %zu -> %zu tokens in %zu tests%s: %s", note.file,
                               result->tokens_before, result->tokens, result->tests,
                               result->finished ? "" : ", stopped at the limit", result->folder);
            break;
        }
        note.problem = whittle_format(arena, "%s", error->message);
        *news = whittle_format(arena, "%s cannot be reduced: %s", note.file, note.problem);
    }
    return whittle_reduction_write(arena, store, reduction->id, &note, error);
}
