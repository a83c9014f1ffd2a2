/* The output folder's side of a run: claiming it, keeping it up to date, and carrying on from what
 * an earlier run left there. */
#include "driver/state.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/shell.h"
#include "input/load.h"
#include "input/products.h"

#include <string.h>

/* The commands and the sources. Extras are left out, since a log that grows in the project's
 * folder is one; a resumed result is tested again in any case. */
static whittle_hash key_of(const whittle_driver *driver)
{
    const whittle_oracle_settings *settings = &driver->settings;
    const char *given[] = { whittle_shell_join(driver->arena, &settings->command),
                            settings->match,
                            settings->debug,
                            settings->release,
                            settings->debug_device,
                            settings->release_device,
                            whittle_format(driver->arena, "%d %d %a", driver->request->kind,
                                           settings->diagnose_only, settings->tolerance) };
    whittle_fileset all = { 0 };
    for (size_t i = 0; i < WHITTLE_COUNT(given); i++)
        WHITTLE_PUSH(
            driver->arena, &all,
            (whittle_file){ .name = "", .text = whittle_text_of(given[i] ? given[i] : "") });
    const whittle_strings *variables[] = { &settings->debug_environment,
                                           &settings->release_environment };
    for (size_t i = 0; i < WHITTLE_COUNT(variables); i++)
        WHITTLE_EACH (variable, variables[i])
            WHITTLE_PUSH(driver->arena, &all,
                         (whittle_file){ .name = i ? "release" : "debug",
                                         .text = whittle_text_of(*variable) });

    const char *recorded = driver->input.recorded;
    WHITTLE_EACH (file, &driver->input.files)
        if (!recorded || strcmp(file->name, recorded) != 0)
            WHITTLE_PUSH(driver->arena, &all, *file);

    return whittle_fileset_hash(&all);
}

whittle_status whittle_driver_claim(whittle_driver *driver)
{
    const whittle_driver_request *request = driver->request;
    whittle_output_request wanted = {
        .folder = whittle_path_absolute(driver->arena, request->folder, "."),
        .name = request->output ? request->output : WHITTLE_OUTPUT_NAME,
        .exact = request->exact_output,
        .key = key_of(driver),
    };
    if (request->no_output)
        wanted.name =
            whittle_path_join(driver->arena, whittle_runner_folder(request->runner), "output");
    const char *path = whittle_path_absolute(driver->arena, wanted.folder, wanted.name);
    if (wanted.exact && !request->sources.count && whittle_path_below(path, driver->input.root))
        return whittle_fail(driver->error, WHITTLE_ERR_ARGUMENT,
                            "the output folder %s holds the input", wanted.name);
    WHITTLE_TRY(whittle_output_claim(driver->arena, &wanted, &driver->output, driver->error));
    if (!request->no_output)
        driver->out->folder = whittle_format(driver->out->arena, "%s", driver->output.shown);
    driver->other_tests = driver->output.earlier.tests;
    driver->history = driver->output.earlier.history;
    return WHITTLE_OK;
}

whittle_status whittle_driver_leave_attachments(whittle_driver *driver)
{
    const whittle_fileset *files = &driver->finding.attachments;
    whittle_error *error = driver->error;
    const char *reason = whittle_format(driver->arena, "%s", error->message);
    whittle_result_set_report(driver->out, files, NULL, NULL);
    if (driver->request->no_output)
        return WHITTLE_ERR_UNINTERESTING;
    WHITTLE_TRY(whittle_driver_claim(driver));
    WHITTLE_TRY(whittle_output_update(driver->arena, &driver->output, NULL, files, error));
    WHITTLE_TRY(whittle_output_record(driver->arena, &driver->output,
                                      &(whittle_output_state){ .finished = true }, error));
    return whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "%s\nSee %s/%s.", reason,
                        driver->output.shown, files->items[0].name);
}

static whittle_output_state state_of(const whittle_driver *driver)
{
    return (whittle_output_state){
        .finished = driver->out->finished,
        .tests = driver->out->tests,
        .seconds = driver->output.earlier.seconds + whittle_now() - driver->started,
        .history = driver->history,
    };
}

whittle_status whittle_driver_report(whittle_driver *driver, whittle_error *error)
{
    const whittle_result *out = driver->out;
    whittle_arena *scratch = whittle_arena_new(driver->arena);
    whittle_driver_tell(driver);
    whittle_output_state state = state_of(driver);
    whittle_report report = {
        .finding = &driver->finding,
        .files = &out->best,
        .extras = &driver->input.extras,
        .root = driver->input.root,
        .scratch = whittle_path_folder(scratch, whittle_runner_folder(driver->request->runner)),
        .finished = state.finished,
        .tokens_before = out->tokens_before,
        .tokens_after = out->tokens,
        .bytes_before = out->bytes_before,
        .bytes_after = whittle_fileset_bytes(&out->best),
        .tests = state.tests,
        .seconds = state.seconds,
        .history = state.history,
    };
    whittle_result_set_report(driver->out, &driver->finding.attachments,
                              whittle_report_markdown(scratch, &report).bytes,
                              whittle_report_json(scratch, &report).bytes);
    WHITTLE_TRY(whittle_output_report(scratch, &driver->output, &driver->finding.attachments,
                                      out->report, out->json, error));
    WHITTLE_TRY(whittle_output_record(scratch, &driver->output, &state, error));
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}

whittle_status whittle_driver_publish(whittle_driver *driver, const whittle_fileset *written,
                                      const whittle_fileset *best)
{
    whittle_result *out = driver->out;
    whittle_arena *scratch = whittle_arena_new(driver->arena);
    WHITTLE_TRY(whittle_output_save(scratch, &driver->output, best, driver->error));
    WHITTLE_TRY(whittle_output_update(scratch, &driver->output, written, best, driver->error));
    whittle_result_set_best(out, best);
    whittle_driver_tell(driver);

    WHITTLE_PUSH(driver->arena, &driver->history,
                 (whittle_history_point){ .tests = out->tests, .tokens = out->tokens });
    whittle_output_state state = state_of(driver);
    WHITTLE_TRY(whittle_output_record(scratch, &driver->output, &state, driver->error));
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}

whittle_status whittle_driver_publish_extras(whittle_driver *driver)
{
    whittle_fileset before = driver->published_extras, *after = &driver->published_extras;
    whittle_input alone = whittle_input_standalone(driver->arena, &driver->input);
    WHITTLE_TRY(whittle_load_rest(driver->arena, &alone.extras, after, driver->error));
    return whittle_output_update(driver->arena, &driver->output, &before, after, driver->error);
}

whittle_status whittle_driver_resume(whittle_driver *driver)
{
    whittle_arena *scratch = whittle_arena_new(driver->arena);
    whittle_fileset saved, present;
    WHITTLE_TRY(whittle_output_load(scratch, &driver->output, &driver->input.files, &saved,
                                    &present, driver->error));
    const whittle_fileset *choices[] = { &present, &saved, &driver->input.files };
    size_t choice = 0;
    for (bool fails; choice < 2; choice++) {
        WHITTLE_TRY(whittle_driver_still_fails(driver, choices[choice], &fails));
        if (fails)
            break;
    }
    WHITTLE_TRY(whittle_driver_publish(driver, &present, choices[choice]));
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}
