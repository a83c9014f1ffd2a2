/* A batch, between the public handle and lib/batch. */
#include "api/reducer.h"

static void on_progress(void *context, const whittle_batch_progress *progress)
{
    whittle_reducer *reducer = context;
    reducer->results.run.stage = progress->stage;
    whittle_reducer_tell_progress(reducer);
}

static void on_summary(void *context, const whittle_batch_result *summary)
{
    whittle_result *result = &((whittle_reducer *)context)->results.run;
    result->folder = whittle_format(result->arena, "%s", summary->folder);
    whittle_result_set_facts(result, &(whittle_finding){ 0 });
    whittle_result_add_facts(result, WHITTLE_FACT_TALLY, &summary->tallies);
    whittle_result_add_facts(result, WHITTLE_FACT_BUG, &summary->bugs);
}

static whittle_status run_body(whittle_reducer *reducer, whittle_arena *arena, void *step)
{
    const whittle_request *asked = &reducer->request;
    reducer->results.run.arena = whittle_arena_new(reducer->arena);
    if (reducer->cancelled)
        return WHITTLE_ERR_CANCELLED;
    if (asked->run.sources.count || asked->run.in_place || asked->run.no_output)
        return whittle_fail(
            &reducer->error, WHITTLE_ERR_ARGUMENT,
            "a batch takes paths, writes an output folder, and never works in place");

    whittle_batch_request *request = WHITTLE_NEW(arena, whittle_batch_request);
    *request = (whittle_batch_request){
        .step = *(whittle_batch_step *)step,
        .options = asked->batch,
        .model = whittle_reducer_request(reducer, arena),
        .jobs_given = asked->jobs > 0,
        .on_progress = on_progress,
        .on_summary = on_summary,
        .on_note = whittle_reducer_tell_note,
        .context = reducer,
    };
    if (request->step != WHITTLE_BATCH_MERGE) {
        if (!asked->has_oracle || asked->run.test.judge)
            return whittle_fail(&reducer->error, WHITTLE_ERR_ARGUMENT,
                                "a batch needs a command, a script or a built-in oracle");
        WHITTLE_TRY(whittle_reducer_start_runner(reducer, arena, &request->model.runner));
    }
    return whittle_batch_run(arena, request, &reducer->results.batch, &reducer->error);
}

whittle_status whittle_reducer_run_batch(whittle_reducer *reducer, whittle_batch_step step)
{
    return whittle_reducer_conduct(reducer, run_body, &step);
}
