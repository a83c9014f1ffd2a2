/* Sets the folder up, has the work done, and summarises. */
#include "batch/batch.h"

#include "base/fs.h"
#include "batch/state/identity.h"
#include "batch/summary/summary.h"

#include <fcntl.h>

void whittle_batch_note(const whittle_batch *batch, const char *format, ...)
{
    whittle_buffer note = { .arena = whittle_arena_new(batch->arena) };
    va_list values;
    va_start(values, format);
    whittle_buffer_vformat(&note, format, values);
    va_end(values);
    batch->request->on_note(batch->request->context, whittle_buffer_view(&note).bytes);
    whittle_arena_free(note.arena);
}

whittle_status whittle_batch_tick(whittle_batch *batch)
{
    const whittle_ledger *ledger = &batch->ledger;
    WHITTLE_TRY(whittle_ledger_refresh(&batch->ledger, batch->error));
    batch->progress->files = ledger->records.count;
    batch->progress->files_sorted = ledger->records.count - ledger->tally[WHITTLE_FILE_PENDING];
    batch->progress->files_failing = ledger->tally[WHITTLE_FILE_FAILED];
    if (!batch->summarised)
        batch->progress->bugs = ledger->signatures.count;
    batch->request->on_progress(batch->request->context, batch->progress);
    return *batch->request->model.cancelled ? WHITTLE_ERR_CANCELLED : WHITTLE_OK;
}

static const char *find_mistake(const whittle_batch *batch)
{
    const whittle_batch_request *request = batch->request;
    bool sharded = request->options.shard > 0 || request->options.shards > 0;
    bool partial = batch->step == WHITTLE_BATCH_SORT || batch->step == WHITTLE_BATCH_REDUCE;

    if ((unsigned)batch->step > WHITTLE_BATCH_MERGE)
        return "there is no such step";
    if (sharded && (request->options.shard < 1 || request->options.shard > request->options.shards))
        return "shards are numbered from 1 to their count";
    if (sharded && batch->step == WHITTLE_BATCH_MERGE)
        return "merging is not done in shards";
    if (request->options.baseline && partial)
        return "only a run that writes the summary can tell what is new: give the baseline to the "
               "merge";
    if (!request->options.slurm)
        return NULL;
    if (sharded || batch->step != WHITTLE_BATCH_WHOLE)
        return "a run on Slurm makes its own shards and steps";
    if (request->options.slurm_task.count < 2)
        return "a run on Slurm needs the command line of its tasks";
    if (!whittle_path_search(batch->arena, "sbatch"))
        return "Slurm's sbatch is not installed, or not in PATH";
    return NULL;
}

/* A single step needs no corpus if an earlier run has listed it. */
static whittle_status set_up(whittle_batch *batch)
{
    whittle_store *store = &batch->store;
    bool lists = batch->request->model.paths.count || batch->step == WHITTLE_BATCH_WHOLE ||
                 !whittle_store_is_at(batch->arena, store->path);
    whittle_strings files = { 0 };
    WHITTLE_TRY(whittle_batch_model(batch));
    if (lists)
        WHITTLE_TRY(whittle_corpus_list(batch, &files));

    WHITTLE_TRY(whittle_store_open(batch->arena, store, batch->error));
    whittle_arena *gate = whittle_arena_new(batch->arena);
    WHITTLE_TRY(whittle_store_enter(gate, store, batch->error));
    if (batch->request->options.shards == 0 &&
        !whittle_store_lock(store, WHITTLE_LOCK_WHOLE, F_WRLCK))
        return whittle_fail(batch->error, WHITTLE_ERR_BUSY,
                            "another run of whittle is writing to %s", store->shown);
    WHITTLE_TRY(whittle_identity_establish(batch, gate, &files));
    if (lists)
        WHITTLE_TRY(whittle_inputs_save(gate, store, &files, batch->error));
    else
        files = whittle_inputs_load(batch->arena, store);
    whittle_arena_free(gate);
    return whittle_ledger_open(batch->arena, store, &files, &batch->ledger, batch->error);
}

/* Neither may pass for a corpus without bugs. */
static whittle_status check_complete(const whittle_batch *batch)
{
    const whittle_ledger *ledger = &batch->ledger;
    const size_t *tally = ledger->tally;
    if (batch->request->options.shards > 0)
        return WHITTLE_OK;
    if (tally[WHITTLE_FILE_PENDING])
        return whittle_fail(
            batch->error, WHITTLE_ERR_ARGUMENT,
            "%zu of the %zu files have not been run: a shard is missing or unfinished",
            tally[WHITTLE_FILE_PENDING], ledger->records.count);
    if (tally[WHITTLE_FILE_OK] || tally[WHITTLE_FILE_FAILED] || batch->request->model.oracle.match)
        return WHITTLE_OK;
    WHITTLE_EACH (record, &ledger->records)
        if ((*record)->status == WHITTLE_FILE_REJECTED ||
            (*record)->status == WHITTLE_FILE_UNUSABLE)
            return whittle_fail(batch->error, WHITTLE_ERR_UNINTERESTING,
                                "the command works on none of the files; on %s: %s",
                                (*record)->file, (*record)->detail);
    return WHITTLE_OK;
}

whittle_status whittle_batch_run(whittle_arena *arena, const whittle_batch_request *request,
                                 whittle_batch_progress *progress, whittle_error *error)
{
    /* Not on the stack: the workers may read it until the arena is freed. */
    whittle_batch *batch = WHITTLE_NEW(arena, whittle_batch);
    *batch = (whittle_batch){ .request = request,
                              .step = request->step,
                              .progress = progress,
                              .arena = arena,
                              .error = error };
    const char *mistake = find_mistake(batch);
    if (mistake)
        return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT, "%s", mistake);
    WHITTLE_TRY(whittle_batch_read_baseline(batch));
    WHITTLE_TRY(whittle_store_choose(arena, request->model.output, &batch->store, batch->error));
    WHITTLE_TRY(batch->step == WHITTLE_BATCH_MERGE ? whittle_batch_merge(batch) : set_up(batch));

    progress->stage = "sorting";
    whittle_status status = whittle_batch_tick(batch);
    if (status == WHITTLE_OK && batch->step != WHITTLE_BATCH_MERGE)
        status =
            request->options.slurm ? whittle_batch_slurm(batch) : whittle_batch_work(batch, false);

    /* A thousand tasks would each write the same summary. */
    if (request->options.shards > 0 && batch->step != WHITTLE_BATCH_WHOLE)
        return status;
    progress->stage = "reporting";
    request->on_progress(request->context, progress);
    const char *cause = whittle_format(arena, "%s", batch->error->message);
    whittle_status written = whittle_batch_summarise(batch);
    if (status != WHITTLE_OK)
        return whittle_fail(batch->error, status, "%s", cause);
    return written == WHITTLE_OK ? check_complete(batch) : written;
}
