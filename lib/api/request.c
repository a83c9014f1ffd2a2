/* The setters of the public API. Each makes its copies under a guard, and only then changes the
 * request, so a failure leaves the request as it was. */
#include "api/reducer.h"

#include <math.h>
#include <string.h>

typedef enum option_type {
    SWITCH,
    WHOLE,
    REAL,
    STRING,
    LIST
} option_type;

#define FIELD(name) offsetof(whittle_request, name)

static const struct option {
    whittle_option key;
    option_type type;
    size_t offset;
    double most;
} options[] = {
    { WHITTLE_OPTION_IN_PLACE, SWITCH, FIELD(run.in_place) },
    { WHITTLE_OPTION_NO_BACKUP, SWITCH, FIELD(run.no_backup) },
    { WHITTLE_OPTION_CONCURRENT, SWITCH, FIELD(run.test.concurrent) },
    { WHITTLE_OPTION_ALLOW_INVALID, SWITCH, FIELD(run.engine.allow_invalid) },
    { WHITTLE_OPTION_KEEP_NAMES, SWITCH, FIELD(run.engine.keep_names) },
    { WHITTLE_OPTION_NOT_C, SWITCH, FIELD(run.engine.not_c) },
    { WHITTLE_OPTION_THOROUGH, SWITCH, FIELD(run.engine.thorough) },
    { WHITTLE_OPTION_NO_CACHE, SWITCH, FIELD(run.engine.no_cache) },
    { WHITTLE_OPTION_SKIP_CHECKS, SWITCH, FIELD(run.test.skip_checks) },
    { WHITTLE_OPTION_KEEP_SCRATCH, SWITCH, FIELD(keep_scratch) },
    { WHITTLE_OPTION_DIAGNOSE_ONLY, SWITCH, FIELD(run.diagnose_only) },
    { WHITTLE_OPTION_NO_SANDBOX, SWITCH, FIELD(no_sandbox) },
    { WHITTLE_OPTION_NO_OUTPUT, SWITCH, FIELD(run.no_output) },
    { WHITTLE_OPTION_SHELL, STRING, FIELD(run.test.shell) },
    { WHITTLE_OPTION_ENOUGH, REAL, FIELD(run.enough), 1 },
    { WHITTLE_OPTION_WRITABLE, LIST, FIELD(writable) },
    { WHITTLE_OPTION_COMPILER, LIST, FIELD(run.oracle.compilers) },
    { WHITTLE_OPTION_JOBS, WHOLE, FIELD(jobs), 1024 },
    { WHITTLE_OPTION_TIMEOUT, REAL, FIELD(run.oracle.timeout), 1e9 },
    { WHITTLE_OPTION_MAX_SECONDS, REAL, FIELD(run.max_seconds), 1e9 },
    { WHITTLE_OPTION_MAX_TESTS, WHOLE, FIELD(max_tests), 4e9 },
    { WHITTLE_OPTION_TOLERANCE, REAL, FIELD(run.oracle.tolerance), 1e9 },
    { WHITTLE_OPTION_ALSO_INTERESTING, WHOLE, FIELD(also_interesting), 255 },
    { WHITTLE_OPTION_PARSE_FLAGS, STRING, FIELD(run.engine.parse_flags) },
    { WHITTLE_OPTION_HELPER_FOLDER, STRING, FIELD(run.engine.helper_folder) },
    { WHITTLE_OPTION_OUTPUT, STRING, FIELD(run.output) },
    { WHITTLE_OPTION_MATCH, STRING, FIELD(run.oracle.match) },
    { WHITTLE_OPTION_LAUNCH, STRING, FIELD(run.oracle.launch) },
    { WHITTLE_OPTION_LAUNCH_TEXT, STRING, FIELD(run.oracle.launch_text) },
    { WHITTLE_OPTION_DEBUG_ENVIRONMENT, LIST, FIELD(run.oracle.debug_environment) },
    { WHITTLE_OPTION_RELEASE_ENVIRONMENT, LIST, FIELD(run.oracle.release_environment) },
    { WHITTLE_OPTION_DEBUG_DEVICE, STRING, FIELD(run.oracle.debug_device) },
    { WHITTLE_OPTION_RELEASE_DEVICE, STRING, FIELD(run.oracle.release_device) },
    { WHITTLE_OPTION_REMOVE_PASS, LIST, FIELD(run.engine.removed_passes) },
    { WHITTLE_OPTION_ADD_PARSE_FLAG, LIST, FIELD(run.engine.more_parse_flags) },
    { WHITTLE_OPTION_REDUCE_ALL, SWITCH, FIELD(batch.reduce_all) },
    { WHITTLE_OPTION_SHARD, WHOLE, FIELD(batch.shard), 1e6 },
    { WHITTLE_OPTION_SHARDS, WHOLE, FIELD(batch.shards), 1e6 },
    { WHITTLE_OPTION_BASELINE, STRING, FIELD(batch.baseline) },
    { WHITTLE_OPTION_FILE_NAME, STRING, FIELD(batch.file_name) },
    { WHITTLE_OPTION_SLURM, STRING, FIELD(batch.slurm) },
    { WHITTLE_OPTION_SLURM_TASK, LIST, FIELD(batch.slurm_task) },
};

static whittle_status refuse(whittle_reducer *reducer, const char *why)
{
    return whittle_fail(&reducer->error, WHITTLE_ERR_ARGUMENT, "%s", why);
}

typedef struct appending {
    whittle_arena *arena;
    whittle_strings *list;
    const char *const *strings;
    size_t count;
} appending;

static whittle_status append_body(void *context)
{
    const appending *job = context;
    for (size_t i = 0; i < job->count; i++) {
        const char *string = job->strings[i];
        WHITTLE_PUSH(job->arena, job->list,
                     string ? whittle_format(job->arena, "%s", string) : NULL);
    }
    return WHITTLE_OK;
}

/* A NULL among the strings stays NULL. */
static whittle_status append(whittle_reducer *reducer, whittle_strings *list,
                             const char *const *strings, size_t count)
{
    appending job = { .arena = reducer->arena, .list = list, .strings = strings, .count = count };
    return whittle_arena_guard(reducer->arena, append_body, &job, &reducer->error);
}

static whittle_status assign(whittle_reducer *reducer, const char **field, const char *string)
{
    whittle_strings copy = { 0 };
    WHITTLE_TRY(append(reducer, &copy, &string, 1));
    *field = copy.items[0];
    return WHITTLE_OK;
}

static const struct option *find(whittle_option key, option_type first, option_type last)
{
    for (size_t i = 0; i < WHITTLE_COUNT(options); i++)
        if (options[i].key == key && options[i].type >= first && options[i].type <= last)
            return &options[i];
    return NULL;
}

static void *field_of(whittle_reducer *reducer, const struct option *option)
{
    return (char *)&reducer->request + option->offset;
}

whittle_status whittle_reducer_set_switch(whittle_reducer *reducer, whittle_option option, int on)
{
    const struct option *found = find(option, SWITCH, SWITCH);
    if (!found)
        return refuse(reducer, "that option is not a switch");
    *(bool *)field_of(reducer, found) = on != 0;
    return WHITTLE_OK;
}

whittle_status whittle_reducer_set_number(whittle_reducer *reducer, whittle_option option,
                                          double value)
{
    const struct option *found = find(option, WHOLE, REAL);
    if (!found)
        return refuse(reducer, "that option is not a number");
    if (!(value >= 0 && value <= found->most) || (found->type == WHOLE && value != floor(value)))
        return whittle_fail(&reducer->error, WHITTLE_ERR_ARGUMENT,
                            "%g is not a %snumber from 0 to %.0f", value,
                            found->type == WHOLE ? "whole " : "", found->most);
    *(double *)field_of(reducer, found) = value;
    return WHITTLE_OK;
}

static bool is_pass(const char *name)
{
    for (size_t i = 0; whittle_engine_pass_name(i); i++)
        if (strcmp(whittle_engine_pass_name(i), name) == 0)
            return true;
    return false;
}

whittle_status whittle_reducer_set_string(whittle_reducer *reducer, whittle_option option,
                                          const char *value)
{
    const struct option *found = find(option, STRING, LIST);
    if (!found)
        return refuse(reducer, "that option is not a string");
    if (found->type == STRING)
        return assign(reducer, field_of(reducer, found), value);

    whittle_strings *list = field_of(reducer, found);
    if (!value) {
        list->count = 0;
        return WHITTLE_OK;
    }
    if (option == WHITTLE_OPTION_REMOVE_PASS && !is_pass(value))
        return whittle_fail(&reducer->error, WHITTLE_ERR_ARGUMENT, "there is no pass called '%s'",
                            value);
    return append(reducer, list, &value, 1);
}

typedef struct adding {
    whittle_reducer *reducer;
    const char *name;
    whittle_text text;
} adding;

static bool is_plain_name(const char *name)
{
    do {
        whittle_text part = { name, strcspn(name, "/") };
        if (part.size == 0 || whittle_text_is(part, ".") || whittle_text_is(part, ".."))
            return false;
        name += part.size;
    } while (*name++);
    return true;
}

static whittle_status add_source_body(void *context)
{
    const adding *job = context;
    whittle_arena *arena = job->reducer->arena;
    WHITTLE_PUSH(arena, &job->reducer->request.run.sources,
                 (whittle_file){ .name = whittle_format(arena, "%s", job->name),
                                 .text = whittle_text_copy(arena, job->text),
                                 .mode = 0644 });
    return WHITTLE_OK;
}

static const char both_kinds[] = "a reducer takes sources from memory or paths, not both";

whittle_status whittle_reducer_add_source(whittle_reducer *reducer, const char *name,
                                          const char *text, size_t size)
{
    if (!name || !is_plain_name(name) || (!text && size))
        return refuse(reducer, "a source needs a text, and a relative name without . or ..");
    if (reducer->request.run.paths.count)
        return refuse(reducer, both_kinds);
    if (whittle_fileset_find(&reducer->request.run.sources, name))
        return whittle_fail(&reducer->error, WHITTLE_ERR_ARGUMENT,
                            "there is a source called %s already", name);
    adding job = { .reducer = reducer, .name = name, .text = { text, size } };
    return whittle_arena_guard(reducer->arena, add_source_body, &job, &reducer->error);
}

whittle_status whittle_reducer_add_path(whittle_reducer *reducer, const char *path)
{
    if (!path || !*path)
        return refuse(reducer, "the path of the input is empty");
    if (reducer->request.run.sources.count)
        return refuse(reducer, both_kinds);
    return append(reducer, &reducer->request.run.paths, &path, 1);
}

whittle_status whittle_reducer_add_extra(whittle_reducer *reducer, const char *path)
{
    if (!path || !*path)
        return refuse(reducer, "the path of an extra file is empty");
    return append(reducer, &reducer->request.run.extras, &path, 1);
}

/* Forgets the test that was chosen before. */
static whittle_own_test *choose(whittle_reducer *reducer, whittle_oracle_kind kind)
{
    whittle_own_test *test = &reducer->request.run.test;
    reducer->request.has_oracle = true;
    reducer->request.run.kind = kind;
    test->script = test->line = NULL;
    test->judge = NULL;
    return test;
}

static whittle_answer ask_judge(void *context, whittle_arena *arena, const whittle_fileset *files)
{
    const whittle_reducer *reducer = context;
    const whittle_request *request = &reducer->request;
    (void)arena;
    locale_t own = uselocale(reducer->host_locale);
    whittle_judgement judgement = request->judge(request->judge_context, whittle_files_of(files));
    uselocale(own);
    if (judgement == WHITTLE_INTERESTING)
        return WHITTLE_ANSWER_YES;
    return judgement == WHITTLE_NOT_INTERESTING ? WHITTLE_ANSWER_NO : WHITTLE_ANSWER_UNKNOWN;
}

whittle_status whittle_reducer_use_callback(whittle_reducer *reducer, whittle_judge_callback *judge,
                                            void *context)
{
    if (!judge)
        return refuse(reducer, "the callback is NULL");
    whittle_own_test *test = choose(reducer, WHITTLE_ORACLE_OWN);
    test->judge = ask_judge;
    test->context = reducer;
    reducer->request.judge = judge;
    reducer->request.judge_context = context;
    return WHITTLE_OK;
}

static whittle_status use_test(whittle_reducer *reducer, const char **field, const char *test)
{
    if (!test || !*test)
        return refuse(reducer, "the test is empty");
    WHITTLE_TRY(assign(reducer, &test, test));
    choose(reducer, WHITTLE_ORACLE_OWN);
    *field = test;
    return WHITTLE_OK;
}

whittle_status whittle_reducer_use_script(whittle_reducer *reducer, const char *path)
{
    return use_test(reducer, &reducer->request.run.test.script, path);
}

whittle_status whittle_reducer_use_command(whittle_reducer *reducer, const char *line)
{
    return use_test(reducer, &reducer->request.run.test.line, line);
}

static whittle_status use_builtin(whittle_reducer *reducer, whittle_oracle_kind kind,
                                  const char *const *words, size_t count, const char *debug,
                                  const char *release)
{
    whittle_strings command = { 0 }, sides = { 0 };
    for (size_t i = 0; i < count; i++)
        if (!words || !words[i])
            return refuse(reducer, "a word of the command is NULL");
    WHITTLE_TRY(append(reducer, &command, words, count));
    WHITTLE_TRY(append(reducer, &sides, (const char *[]){ debug, release }, 2));
    choose(reducer, kind);
    reducer->request.run.oracle.command = command;
    reducer->request.run.oracle.debug = sides.items[0];
    reducer->request.run.oracle.release = sides.items[1];
    return WHITTLE_OK;
}

whittle_status whittle_reducer_use_crash(whittle_reducer *reducer, const char *const *words,
                                         size_t count)
{
    return use_builtin(reducer, WHITTLE_ORACLE_CRASH, words, count, NULL, NULL);
}

whittle_status whittle_reducer_use_release(whittle_reducer *reducer, const char *debug,
                                           const char *release)
{
    if (!debug || !*debug || !release || !*release)
        return refuse(reducer, "both a debug and a release command are needed");
    return use_builtin(reducer, WHITTLE_ORACLE_RELEASE, NULL, 0, debug, release);
}

whittle_status whittle_reducer_use_kernel(whittle_reducer *reducer, const char *debug,
                                          const char *release)
{
    return use_builtin(reducer, WHITTLE_ORACLE_KERNEL, NULL, 0, debug, release);
}

whittle_status whittle_reducer_use_application(whittle_reducer *reducer, const char *const *words,
                                               size_t count, const char *debug, const char *release)
{
    if (!count)
        return refuse(reducer, "the application's command is empty");
    return use_builtin(reducer, WHITTLE_ORACLE_KERNEL, words, count, debug, release);
}

void whittle_reducer_on_progress(whittle_reducer *reducer, whittle_progress_callback *callback,
                                 void *context)
{
    reducer->request.on_progress = callback;
    reducer->request.progress_context = context;
}

void whittle_reducer_on_best(whittle_reducer *reducer, whittle_best_callback *callback,
                             void *context)
{
    reducer->request.on_best = callback;
    reducer->request.best_context = context;
}

void whittle_reducer_on_note(whittle_reducer *reducer, whittle_note_callback *callback,
                             void *context)
{
    reducer->request.on_note = callback;
    reducer->request.note_context = context;
}
