/* LLVM's IR goes to llvm-reduce, which knows its grammar. That runs the test by a script, and
 * what it leaves is taken only if the oracle confirms it. */
#include "driver/state.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "toolchain/llvm.h"

static const whittle_file *only_ir(const whittle_fileset *files)
{
    const whittle_file *found = NULL;
    size_t count = 0;

    WHITTLE_EACH (file, files) {
        if (whittle_ends_with(file->name, ".ll")) {
            found = file;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

/* The IR changes from version to version, so the one beside the tool under test is best. */
static const char *find_reducer(const whittle_driver *driver)
{
    whittle_arena *arena = driver->arena;
    const whittle_pattern *tool = whittle_pattern_of(arena, "^(?:opt|llc|lli|clang|llvm-)[^/]*$");

    WHITTLE_EACH (exec, &driver->first.outcome.execs) {
        if (!whittle_pattern_find(arena, tool, whittle_text_of(whittle_path_base(exec->program)),
                                  NULL))
            continue;
        const char *reducer = whittle_llvm_tool(arena, "llvm-reduce", exec->program, NULL);
        if (reducer)
            return reducer;
    }
    return whittle_path_search(arena, "llvm-reduce");
}

/* NULL for a test that no script can run, such as a callback. */
static const char *test_line(const whittle_driver *driver)
{
    whittle_arena *arena = driver->arena;
    const whittle_file *script = whittle_fileset_find(&driver->finding.attachments, "test.sh");

    if (driver->oracle->line)
        return driver->oracle->line;
    return script ? whittle_format(arena, "printf %%s %s >.whittle-test && sh ./.whittle-test",
                                   whittle_shell_quote(arena, script->text.bytes))
                  : NULL;
}

static bool within_budget(const whittle_driver *driver, whittle_ir_reduction *reduction)
{
    const whittle_driver_request *request = driver->request;
    size_t used = whittle_tester_tests(driver->tester);
    double left = request->max_seconds - (whittle_now() - driver->started);

    /* Half of it stays for the oracle and the other passes. */
    if (request->max_tests > 0)
        reduction->most_tests = (request->max_tests - WHITTLE_MIN(used, request->max_tests)) / 2;
    if (request->max_seconds > 0)
        reduction->seconds = WHITTLE_MIN(reduction->seconds, left / 2);
    return (!request->max_tests || reduction->most_tests > 1) && reduction->seconds > 1;
}

whittle_status whittle_driver_reduce_ir(whittle_driver *driver, const whittle_engine_job *job,
                                        whittle_fileset *best, bool *done)
{
    enum {
        FIRST_ROUND = 20 /* seconds; each round is twice as long, and saves its result */
    };
    whittle_arena *arena = driver->arena;
    *done = false;
    if (!only_ir(best) || !job->runner || job->settings->not_c ||
        whittle_text_contains(only_ir(best)->text, "whittle:keep"))
        return WHITTLE_OK;

    whittle_input alone = whittle_input_standalone(arena, &driver->input);
    whittle_ir_reduction reduction = {
        .reducer = find_reducer(driver),
        .input = &alone,
        .files = best,
        .name = only_ir(best)->name,
        .test = test_line(driver),
        .test_seconds = 1 + whittle_tester_repetition_limit(driver->tester),
    };
    reduction.seconds = FIRST_ROUND + reduction.test_seconds;
    for (bool more = reduction.reducer && reduction.test; more && within_budget(driver, &reduction);
         reduction.seconds *= 2) {
        bool stands = false;
        WHITTLE_TRY(whittle_ir_reduce(arena, job->runner, &reduction, driver->error));
        whittle_tester_charge(driver->tester, reduction.tests);

        whittle_fileset *files = WHITTLE_NEW(arena, whittle_fileset);
        *files = whittle_fileset_with(arena, best, reduction.name, reduction.result);
        if (reduction.result.size > 0 && whittle_fileset_bytes(files) < whittle_fileset_bytes(best))
            WHITTLE_TRY(whittle_driver_still_fails(driver, files, &stands));
        if (stands) {
            *best = *files;
            WHITTLE_TRY(job->on_best(job->context, best, driver->error));
        }
        more = reduction.timed_out;
        *done = stands && !more && best->count == 1 && !job->settings->thorough &&
                (!reduction.most_tests || reduction.tests < reduction.most_tests);
    }
    return WHITTLE_OK;
}
