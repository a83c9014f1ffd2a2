/* The first step: what one file does under the batch's command. */
#ifndef WHITTLE_BATCH_WORK_SORT_H
#define WHITTLE_BATCH_WORK_SORT_H

#include "batch/batch.h"

/* Runs the file, unless `earlier` is still true of it, and writes the result into the ledger. With
 * `only_check`, a file that would have to run is left pending. What is wrong with the file is its
 * status; a failure means that the batch cannot go on. Any thread; `arena` is its own. */
whittle_status whittle_sort_file(whittle_batch *batch, whittle_arena *arena,
                                 const whittle_record *earlier, bool only_check,
                                 whittle_error *error);

/* What the commands start when a trivial program stands in for one of `files`. A command that
 * cannot be started is WHITTLE_ERR_ARGUMENT. */
whittle_status whittle_sort_rehearse(const whittle_batch *batch, whittle_arena *arena,
                                     const whittle_strings *files, whittle_execs *out,
                                     whittle_error *error);

#endif
