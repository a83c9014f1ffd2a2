/* Many inputs, one output folder. The folder is the only channel between threads, shards, Slurm's
 * tasks and later runs: whoever does a piece of work writes it down there, and whoever plans or
 * summarises reads it back. So resuming, sharding and merging are all the ordinary path.
 *
 *     results.jsonl, index.html   the summary, made anew from the rest
 *     bugs/ID/                    the usual output folder of one reduction
 *     state/                      see state/store.h; not hidden, since CI uploads skip hidden files
 */
#ifndef WHITTLE_BATCH_BATCH_H
#define WHITTLE_BATCH_BATCH_H

#include "base/pattern.h"
#include "batch/request.h"
#include "batch/state/ledger.h"

/* Other threads read the request, the model and the store, and append to the ledger. */
typedef struct whittle_batch {
    const whittle_batch_request *request;
    whittle_batch_step step;
    whittle_batch_progress *progress;
    whittle_arena *arena;
    whittle_error *error;

    whittle_driver_request model; /* with {} where the file goes */
    const char *script;           /* the absolute path of the user's test, or NULL */
    const char *description;      /* the commands, for people */

    whittle_store store;
    whittle_ledger ledger;
    whittle_dictionary *baseline; /* the set of marks by which earlier bugs are known, or NULL */
    bool summarised;
} whittle_batch;

/* batch.c. Reads what has been added to the ledger, and tells the caller how things stand. */
whittle_status whittle_batch_tick(whittle_batch *batch);
void whittle_batch_note(const whittle_batch *batch, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* command.c. Sets the fields from `model` to `description`, from the request. */
whittle_status whittle_batch_model(whittle_batch *batch);

/* The model, for one file. Any thread. */
whittle_driver_request whittle_batch_job(const whittle_batch *batch, whittle_arena *arena,
                                         const char *file);

/* corpus.c. The files that the request's paths hold, sorted. */
whittle_status whittle_corpus_list(const whittle_batch *batch, whittle_strings *out);

/* work/schedule.c. Does this run's share of the work on this machine. With `only_check`, runs
 * nothing, and only marks the files that have changed as pending. */
whittle_status whittle_batch_work(whittle_batch *batch, bool only_check);

/* work/slurm.c. Has all of the work done by job arrays. */
whittle_status whittle_batch_slurm(whittle_batch *batch);

/* state/merge.c. Takes in the output folders that the request names, and opens the ledger. */
whittle_status whittle_batch_merge(whittle_batch *batch);

#endif
