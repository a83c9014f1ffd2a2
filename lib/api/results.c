/* How the caller hears of, and reads, what a run has made so far. */
#include "api/reducer.h"

#include "base/clock.h"

static const whittle_file *file_at(const whittle_files *files, size_t index)
{
    return index < whittle_files_count(files) ? &((const whittle_fileset *)files)->items[index]
                                              : NULL;
}

size_t whittle_files_count(const whittle_files *files)
{
    return files ? ((const whittle_fileset *)files)->count : 0;
}

const char *whittle_files_name(const whittle_files *files, size_t index)
{
    const whittle_file *file = file_at(files, index);
    return file ? file->name : NULL;
}

const char *whittle_files_text(const whittle_files *files, size_t index, size_t *size)
{
    const whittle_file *file = file_at(files, index);
    if (size)
        *size = file ? file->text.size : 0;
    return file ? file->text.bytes : NULL;
}

void whittle_reducer_tell_best(void *context)
{
    const whittle_reducer *reducer = context;
    locale_t own = uselocale(reducer->host_locale);
    if (reducer->request.on_best)
        reducer->request.on_best(reducer->request.best_context, whittle_reducer_best(reducer));
    uselocale(own);
}

void whittle_reducer_tell_progress(void *context)
{
    const whittle_reducer *reducer = context;
    locale_t own = uselocale(reducer->host_locale);
    if (reducer->request.on_progress)
        reducer->request.on_progress(reducer->request.progress_context, reducer);
    uselocale(own);
}

void whittle_reducer_tell_note(void *context, const char *note)
{
    const whittle_reducer *reducer = context;
    locale_t own = uselocale(reducer->host_locale);
    if (reducer->request.on_note)
        reducer->request.on_note(reducer->request.note_context, note);
    uselocale(own);
}

const whittle_files *whittle_reducer_best(const whittle_reducer *reducer)
{
    return reducer->results.run.best_arena ? whittle_files_of(&reducer->results.run.best) : NULL;
}

const whittle_files *whittle_reducer_attachments(const whittle_reducer *reducer)
{
    return whittle_files_of(&reducer->results.run.attachments);
}

double whittle_reducer_figure(const whittle_reducer *reducer, whittle_figure figure, size_t index)
{
    const whittle_results *results = &reducer->results;
    whittle_pass_record pass = { 0 };
    if (index < results->run.search.passes.count)
        pass = results->run.search.passes.items[index];

    switch (figure) {
    case WHITTLE_FIGURE_TOKENS_BEFORE:
        return (double)results->run.tokens_before;
    case WHITTLE_FIGURE_TOKENS:
        return (double)results->run.tokens;
    case WHITTLE_FIGURE_BYTES_BEFORE:
        return (double)results->run.bytes_before;
    case WHITTLE_FIGURE_BYTES:
        return (double)whittle_fileset_bytes(&results->run.best);
    case WHITTLE_FIGURE_TESTS:
        return (double)results->run.tests;
    case WHITTLE_FIGURE_REFUSED:
        return (double)results->run.search.refused;
    case WHITTLE_FIGURE_SECONDS:
        if (results->started == 0)
            return 0;
        return (results->ended > 0 ? results->ended : whittle_now()) - results->started;
    case WHITTLE_FIGURE_BUDGET_SPENT:
        return results->budget_spent;
    case WHITTLE_FIGURE_RATE_BEFORE:
        return results->run.rate_before;
    case WHITTLE_FIGURE_RATE:
        return results->run.rate;
    case WHITTLE_FIGURE_WEAK:
        return results->run.weak;
    case WHITTLE_FIGURE_PASS_TRIES:
        return (double)pass.tries;
    case WHITTLE_FIGURE_PASS_WINS:
        return (double)pass.wins;
    case WHITTLE_FIGURE_PASS_TOKENS:
        return (double)pass.tokens_removed;
    case WHITTLE_FIGURE_FILES:
        return (double)results->batch.files;
    case WHITTLE_FIGURE_FILES_SORTED:
        return (double)results->batch.files_sorted;
    case WHITTLE_FIGURE_FILES_FAILING:
        return (double)results->batch.files_failing;
    case WHITTLE_FIGURE_BUGS:
        return (double)results->batch.bugs;
    case WHITTLE_FIGURE_NEW_BUGS:
        return (double)results->batch.new_bugs;
    case WHITTLE_FIGURE_REDUCTIONS:
        return (double)results->batch.reductions;
    case WHITTLE_FIGURE_REDUCTIONS_DONE:
        return (double)results->batch.reductions_done;
    case WHITTLE_FIGURE_RUNNING:
        return (double)results->batch.running;
    default:
        return 0;
    }
}

const char *whittle_reducer_fact(const whittle_reducer *reducer, whittle_fact fact, size_t index)
{
    const whittle_results *results = &reducer->results;
    const whittle_engine_progress *progress = &results->run.search;

    if (fact == WHITTLE_FACT_STAGE)
        return index == 0 ? results->run.stage : NULL;
    if (fact == WHITTLE_FACT_PROBE)
        return index == 0 ? results->run.probe : NULL;
    if (fact == WHITTLE_FACT_REPORT)
        return index == 0 ? results->run.report : NULL;
    if (fact == WHITTLE_FACT_JSON)
        return index == 0 ? results->run.json : NULL;
    if (fact == WHITTLE_FACT_WINNING_PASS)
        return index == 0 ? progress->pass : NULL;
    if (fact == WHITTLE_FACT_PASS)
        return index < progress->passes.count ? progress->passes.items[index].name : NULL;
    WHITTLE_EACH (known, &results->run.facts)
        if (known->fact == fact && index-- == 0)
            return known->text;
    return NULL;
}
