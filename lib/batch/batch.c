/* One call of whittle_reducer_run_batch(): set the folder up, have the work done, and summarise. */
#include "batch/batch.h"

#include "base/fs.h"
#include "batch/identity.h"
#include "batch/summary.h"

#include <fcntl.h>

void whittle_batch_note(const whittle_batch *batch, const char *format, ...)
{
    whittle_buffer note = { .arena = whittle_arena_new(batch->arena) };
    va_list values;
    va_start(values, format);
    whittle_buffer_vformat(&note, format, values);
    va_end(values);
    whittle_reducer_tell_note(batch->reducer, whittle_buffer_view(&note).bytes);
    whittle_arena_free(note.arena);
}

whittle_status whittle_batch_tick(whittle_batch *batch)
{
    const whittle_ledger *ledger = &batch->ledger;
    WHITTLE_TRY(whittle_ledger_refresh(&batch->ledger, batch->error));
    whittle_batch_set(batch, WHITTLE_FIGURE_FILES, ledger->records.count);
    whittle_batch_set(batch, WHITTLE_FIGURE_FILES_SORTED,
                      ledger->records.count - ledger->tally[WHITTLE_FILE_PENDING]);
    whittle_batch_set(batch, WHITTLE_FIGURE_FILES_FAILING, ledger->tally[WHITTLE_FILE_FAILED]);
    if (!batch->facts)
        whittle_batch_set(batch, WHITTLE_FIGURE_BUGS, json_object_size(ledger->signatures));
    whittle_reducer_tell_progress(batch->reducer);
    return batch->reducer->cancelled ? WHITTLE_ERR_CANCELLED : WHITTLE_OK;
}

static const char *find_mistake(const whittle_batch *batch)
{
    const whittle_request *request = batch->request;
    bool sharded = request->batch.shard > 0 || request->batch.shards > 0;
    bool partial = batch->step == WHITTLE_BATCH_SORT || batch->step == WHITTLE_BATCH_REDUCE;

    if ((unsigned)batch->step > WHITTLE_BATCH_MERGE)
        return "there is no such step";
    if (request->sources.count || request->in_place)
        return "a batch takes paths, and never works in place";
    if (sharded && (request->batch.shard < 1 || request->batch.shard > request->batch.shards))
        return "shards are numbered from 1 to their count";
    if (sharded && batch->step == WHITTLE_BATCH_MERGE)
        return "merging is not done in shards";
    if (request->batch.baseline && partial)
        return "only a run that writes the summary can tell what is new: give the baseline to the "
               "merge";
    if (!request->batch.slurm)
        return NULL;
    if (sharded || batch->step != WHITTLE_BATCH_WHOLE)
        return "a run on Slurm makes its own shards and steps";
    if (request->batch.slurm_task.count < 2)
        return "a run on Slurm needs the command line of its tasks";
    if (!whittle_path_search(batch->arena, "sbatch"))
        return "Slurm's sbatch is not installed, or not in PATH";
    return NULL;
}

/* A single step needs no corpus if an earlier run has listed it. */
static whittle_status set_up(whittle_batch *batch)
{
    whittle_store *store = &batch->store;
    bool lists = batch->request->paths.count || batch->step == WHITTLE_BATCH_WHOLE ||
                 !whittle_store_is_at(batch->arena, store->path);
    whittle_strings files = { 0 };
    WHITTLE_TRY(whittle_batch_model(batch));
    if (lists)
        WHITTLE_TRY(whittle_corpus_list(batch, &files));
    WHITTLE_TRY(whittle_reducer_start_runner(batch->reducer, batch->arena, &batch->model.runner));

    WHITTLE_TRY(whittle_store_open(batch->arena, store, batch->error));
    whittle_arena *gate = whittle_arena_new(batch->arena);
    WHITTLE_TRY(whittle_store_enter(gate, store, batch->error));
    if (batch->request->batch.shards == 0 &&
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
    if (batch->request->batch.shards > 0)
        return WHITTLE_OK;
    if (tally[WHITTLE_FILE_PENDING])
        return whittle_fail(
            batch->error, WHITTLE_ERR_ARGUMENT,
            "%zu of the %zu files have not been run: a shard is missing or unfinished",
            tally[WHITTLE_FILE_PENDING], ledger->records.count);
    if (tally[WHITTLE_FILE_OK] || tally[WHITTLE_FILE_FAILED] || batch->request->oracle.match)
        return WHITTLE_OK;
    WHITTLE_EACH (record, &ledger->records)
        if ((*record)->status == WHITTLE_FILE_REJECTED ||
            (*record)->status == WHITTLE_FILE_UNUSABLE)
            return whittle_fail(batch->error, WHITTLE_ERR_UNINTERESTING,
                                "the command works on none of the files; on %s: %s",
                                (*record)->file, (*record)->detail);
    return WHITTLE_OK;
}

static whittle_status run_body(whittle_reducer *reducer, whittle_arena *arena, void *context)
{
    /* Not on the stack: the workers may read it until the arena is freed. */
    whittle_batch *batch = WHITTLE_NEW(arena, whittle_batch);
    const whittle_request *request = &reducer->request;
    *batch =
        (whittle_batch){ reducer, request, *(whittle_batch_step *)context, arena, &reducer->error };
    reducer->results.arena = whittle_arena_new(reducer->arena);
    if (reducer->cancelled)
        return WHITTLE_ERR_CANCELLED;

    const char *mistake = find_mistake(batch);
    if (mistake)
        return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT, "%s", mistake);
    WHITTLE_TRY(whittle_batch_read_baseline(batch));
    WHITTLE_TRY(whittle_store_choose(arena, request->output, &batch->store, batch->error));
    WHITTLE_TRY(batch->step == WHITTLE_BATCH_MERGE ? whittle_batch_merge(batch) : set_up(batch));

    reducer->results.stage = "sorting";
    whittle_status status = whittle_batch_tick(batch);
    if (status == WHITTLE_OK && batch->step != WHITTLE_BATCH_MERGE)
        status =
            request->batch.slurm ? whittle_batch_slurm(batch) : whittle_batch_work(batch, false);

    /* A thousand tasks would each write the same summary. */
    if (request->batch.shards > 0 && batch->step != WHITTLE_BATCH_WHOLE)
        return status;
    reducer->results.stage = "reporting";
    whittle_reducer_tell_progress(reducer);
    const char *cause = whittle_format(arena, "%s", batch->error->message);
    whittle_status written = whittle_batch_summarise(batch);
    if (status != WHITTLE_OK)
        return whittle_fail(batch->error, status, "%s", cause);
    return written == WHITTLE_OK ? check_complete(batch) : written;
}

whittle_status whittle_reducer_run_batch(whittle_reducer *reducer, whittle_batch_step step)
{
    return whittle_reducer_conduct(reducer, run_body, &step);
}
