/* From the request to what the driver does with one file: {} becomes the file, whatever its name
 * holds. */
#include "batch/batch.h"

#include "base/fs.h"
#include "batch/fuzzers.h"
#include "batch/script.h"
#include "cmdline/words.h"
#include "input/load.h"
#include "tester/user_test.h"

#include <string.h>
#include <sys/stat.h>

static const char *put_in_word(whittle_arena *arena, const char *word, const char *file)
{
    return whittle_text_replace(arena, whittle_text_of(word), "{}", file).bytes;
}

static const char *put_in_line(whittle_arena *arena, const char *line, const char *file)
{
    return whittle_shell_substitute(arena, line, "{}", file);
}

/* Whether a shell will read this word of the command. */
static bool is_line(const whittle_strings *command, size_t index)
{
    if (command->count == 1)
        return true;
    const char *option = index >= 2 ? command->items[index - 1] : "";
    return *option == '-' && whittle_ends_with(option, "c") &&
           whittle_ends_with(command->items[index - 2], "sh");
}

static const char *find_launch(whittle_arena *arena, const char *given, const char *file)
{
    if (given)
        return whittle_path_absolute(arena, NULL, put_in_word(arena, given, file));
    const char *dot = strrchr(whittle_path_base(file), '.');
    int stem = (int)(dot ? (size_t)(dot - file) : strlen(file));
    const char *beside = whittle_format(arena, "%.*s.sim", stem, file);
    return whittle_path_is_file(beside) ? whittle_path_absolute(arena, NULL, beside) : NULL;
}

/* A nameless file comes from memory, under a plain name. Returns what stands for {}. */
static const char *add_input(const whittle_batch *batch, whittle_arena *arena, const char *file,
                             whittle_driver_request *job)
{
    whittle_file source = { .name = batch->request->options.file_name, .mode = 0644 };
    whittle_error ignored;
    struct stat about;

    if (whittle_path_is_nameless(file) && stat(file, &about) == 0 && S_ISREG(about.st_mode) &&
        about.st_size <= WHITTLE_MOST_BYTES &&
        whittle_file_read(arena, file, &source.text, &ignored) == WHITTLE_OK) {
        if (!source.name)
            source.name = whittle_plain_name(arena, &batch->model, file, source.text);
        WHITTLE_PUSH(arena, &job->sources, source);
        file = source.name;
    }
    if (*file == '-' || *file == '@')
        file = whittle_format(arena, "./%s", file);
    if (!job->sources.count)
        WHITTLE_PUSH(arena, &job->paths, file);
    return file;
}

whittle_driver_request whittle_batch_job(const whittle_batch *batch, whittle_arena *arena,
                                         const char *path)
{
    whittle_driver_request job = batch->model;
    const whittle_oracle_settings *model = &batch->model.oracle;
    const char *file = add_input(batch, arena, path, &job);

    job.oracle.command = (whittle_strings){ 0 };
    switch (job.kind) {
    case WHITTLE_ORACLE_CRASH:
        for (size_t i = 0; i < model->command.count; i++)
            WHITTLE_PUSH(arena, &job.oracle.command,
                         (is_line(&model->command, i) ? put_in_line : put_in_word)(
                             arena, model->command.items[i], file));
        break;
    case WHITTLE_ORACLE_RELEASE:
        job.oracle.debug = put_in_line(arena, model->debug, file);
        job.oracle.release = put_in_line(arena, model->release, file);
        break;
    case WHITTLE_ORACLE_KERNEL:
        job.oracle.launch = find_launch(arena, model->launch, path);
        break;
    case WHITTLE_ORACLE_OWN:
        job.oracle.command = whittle_batch_script_words(arena, batch, file);
        break;
    }
    return job;
}

static whittle_status model_crash(whittle_batch *batch)
{
    whittle_oracle_settings *settings = &batch->model.oracle;
    const whittle_pattern *unused;
    const whittle_strings given = settings->command;
    if (given.count == 0)
        return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT, "the command is empty");

    /* As with xargs, the file goes last unless a place is marked. */
    bool marked = false;
    settings->command = (whittle_strings){ 0 };
    WHITTLE_EACH (each, &given) {
        /* AFL's mark. */
        const char *word = strcmp(*each, "@@") == 0 ? "{}" : *each;
        marked |= strstr(word, "{}") != NULL;
        bool takes_it =
            !marked && each + 1 == given.items + given.count && is_line(&given, given.count - 1);
        WHITTLE_PUSH(batch->arena, &settings->command,
                     takes_it ? whittle_format(batch->arena, "%s {}", word) : word);
        marked |= takes_it;
    }
    if (!marked)
        WHITTLE_PUSH(batch->arena, &settings->command, "{}");

    whittle_buffer line = { .arena = batch->arena };
    WHITTLE_EACH (word, &settings->command)
        whittle_buffer_format(&line, "%s%s", line.size ? " " : "",
                              strcmp(*word, "{}") ? whittle_shell_quote(batch->arena, *word)
                                                  : "{}");
    batch->description = whittle_buffer_view(&line).bytes;
    return settings->match
               ? whittle_pattern_compile(batch->arena, settings->match, &unused, batch->error)
               : WHITTLE_OK;
}

whittle_status whittle_batch_model(whittle_batch *batch)
{
    const whittle_batch_request *request = batch->request;
    const char *debug = request->model.oracle.debug, *release = request->model.oracle.release;
    const char *name = request->options.file_name;
    if (name && (strchr(name, '/') || !name[strspn(name, ".")]))
        return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT, "'%s' is no plain name for a file",
                            name);
    batch->model = request->model;
    batch->model.folder = whittle_path_absolute(batch->arena, NULL, ".");
    batch->model.paths = (whittle_strings){ 0 };
    batch->model.exact_output = true;
    batch->model.oracle.rules = whittle_signature_rules_new(batch->arena);
    batch->description =
        whittle_format(batch->arena, "debug:   %s\nrelease: %s", debug ? debug : "(default)",
                       release ? release : "(default)");

    if (request->model.kind == WHITTLE_ORACLE_OWN) {
        const char *script = request->model.test.script;
        batch->model.test.open = whittle_batch_script_open;
        batch->description = script ? script : request->model.test.line;
        return script ? whittle_user_test_find(batch->arena, script, &batch->script, batch->error)
                      : WHITTLE_OK;
    }
    if (batch->model.kind == WHITTLE_ORACLE_RELEASE &&
        (!debug || !release || !strstr(debug, "{}") || !strstr(release, "{}")))
        return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT,
                            "the debug and the release command each need {} for the file");
    return batch->model.kind == WHITTLE_ORACLE_CRASH ? model_crash(batch) : WHITTLE_OK;
}
