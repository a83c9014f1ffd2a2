/* A batch, between the public handle and lib/batch. */
#include "api/reducer.h"

static void on_progress(void *context, const whittle_batch_progress *progress)
{
    whittle_reducer *reducer = context;
    reducer->results.stage = progress->stage;
    whittle_reducer_tell_progress(reducer);
}

static void add_fact(whittle_results *results, whittle_fact fact, const char *text)
{
    whittle_arena *arena = results->summary_arena;
    WHITTLE_PUSH(arena, &results->facts,
                 (whittle_known_fact){ .fact = fact, .text = whittle_format(arena, "%s", text) });
}

static void on_summary(void *context, const whittle_batch_result *result)
{
    whittle_results *results = &((whittle_reducer *)context)->results;
    whittle_arena *fresh = whittle_arena_new(results->arena);
    whittle_arena_free(results->summary_arena);
    results->summary_arena = fresh;
    results->facts = (__typeof__(results->facts)){ 0 };
    add_fact(results, WHITTLE_FACT_OUTPUT, result->folder);
    WHITTLE_EACH (line, &result->tallies)
        add_fact(results, WHITTLE_FACT_TALLY, *line);
    WHITTLE_EACH (line, &result->bugs)
        add_fact(results, WHITTLE_FACT_BUG, *line);
}

static void on_note(void *reducer, const char *note)
{
    whittle_reducer_tell_note(reducer, note);
}

static whittle_status run_body(whittle_reducer *reducer, whittle_arena *arena, void *step)
{
    const whittle_request *asked = &reducer->request;
    reducer->results.arena = whittle_arena_new(reducer->arena);
    if (reducer->cancelled)
        return WHITTLE_ERR_CANCELLED;
    if (asked->sources.count || asked->in_place)
        return whittle_fail(&reducer->error, WHITTLE_ERR_ARGUMENT,
                            "a batch takes paths, and never works in place");

    whittle_batch_request *request = WHITTLE_NEW(arena, whittle_batch_request);
    *request = (whittle_batch_request){
        .step = *(whittle_batch_step *)step,
        .options = asked->batch,
        .model = whittle_reducer_investigation(reducer, arena),
        .script = asked->method == WHITTLE_METHOD_SCRIPT ? asked->test : NULL,
        .line = asked->method == WHITTLE_METHOD_COMMAND ? asked->test : NULL,
        .jobs_given = asked->jobs > 0,
        .on_progress = on_progress,
        .on_summary = on_summary,
        .on_note = on_note,
        .context = reducer,
    };
    if (request->step != WHITTLE_BATCH_MERGE) {
        if (asked->method < WHITTLE_METHOD_SCRIPT)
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
