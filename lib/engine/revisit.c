#include "engine/revisit.h"

whittle_status whittle_revisit(whittle_arena *arena, const whittle_engine_job *job,
                               const whittle_fileset *result, whittle_error *error)
{
    if (!job->frozen.count || whittle_tester_spent(job->tester))
        return WHITTLE_OK;
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_engine_settings settings = *job->settings;
    settings.removed_passes = (whittle_strings){ 0 };
    WHITTLE_APPEND(scratch, &settings.removed_passes, &job->settings->removed_passes);
    for (size_t i = 0; whittle_engine_pass_name(i); i++)
        WHITTLE_PUSH(scratch, &settings.removed_passes, whittle_engine_pass_name(i));

    /* The first new best takes the place of `result`. */
    whittle_fileset start = whittle_fileset_copy(scratch, result);
    whittle_engine_job round = *job;
    round.settings = &settings;
    round.files = &start;
    round.on_progress = NULL;
    whittle_engine_progress progress;
    whittle_status status = whittle_engine_run(scratch, &round, &progress, error);
    whittle_arena_free(scratch);
    return status;
}
