/* The proof that a command builds the job's files. */
#include "cmdline/mapping.h"

#include "base/fs.h"
#include "cmdline/words.h"
#include "toolchain/signature/signature.h"

#include <string.h>

#define MARKER "whittle_checks_that_this_file_is_built"

whittle_fileset whittle_map_poison(whittle_arena *arena, const whittle_input *input)
{
    bool has_source = false;
    WHITTLE_EACH (file, &input->files)
        has_source |= whittle_path_is_source(file->name);

    /* The whole text goes, since a compiler may well carry on to its crash after an #error. */
    whittle_fileset poisoned = { 0 };
    WHITTLE_EACH (file, &input->files) {
        whittle_file copy = *file;
        if (!has_source || whittle_path_is_source(file->name))
            copy.text = whittle_text_of("#error " MARKER "\n");
        WHITTLE_PUSH(arena, &poisoned, copy);
    }
    return poisoned;
}

/* An original that a compiler was given, or NULL. */
static const char *escaped_path(whittle_arena *arena, const whittle_input *input,
                                const whittle_outcome *outcome)
{
    WHITTLE_EACH (exec, &outcome->execs) {
        WHITTLE_EACH (argument, &exec->arguments) {
            if (!exec->compiler || (**argument != '/' && *exec->folder != '/'))
                continue;
            const char *path = whittle_path_absolute(arena, exec->folder, *argument);
            const char *name = whittle_path_below(input->root, path);
            if (name && whittle_fileset_find(&input->files, name))
                return path;
        }
    }
    return NULL;
}

whittle_status whittle_map_check(whittle_arena *arena, const whittle_input *input,
                                 const whittle_outcome *outcome, bool unchanged,
                                 whittle_error *error)
{
    const char *path = input->overlaid ? NULL : escaped_path(arena, input, outcome);
    if (path)
        return whittle_fail(error, WHITTLE_ERR_VACUOUS,
                            "the command builds the original %s, and not whittle's copy of it; "
                            "make the script or makefile use a relative path",
                            path);
    if (!unchanged)
        return WHITTLE_OK;
    return whittle_fail(error, WHITTLE_ERR_VACUOUS,
                        "the command does not build whittle's copy of %s%s: with nothing but an "
                        "#error there, it still %s",
                        whittle_path_join(arena, input->root, input->files.items[0].name),
                        input->files.count > 1 ? " or of the other files" : "",
                        whittle_outcome_describe(arena, outcome));
}

whittle_status whittle_map_prove(whittle_arena *arena, whittle_runner *runner,
                                 const whittle_input *input, const whittle_command *command,
                                 whittle_error *error)
{
    whittle_fileset poisoned = whittle_map_poison(arena, input);
    whittle_command watched = *command;
    watched.watch = true;
    whittle_outcome outcome;
    WHITTLE_TRY(whittle_run_once(arena, runner, input, &poisoned, &watched, &outcome, error));

    /* A command that hides the compiler's messages can only be judged by how it ends. */
    whittle_signature crash;
    bool stumbled =
        whittle_text_contains(outcome.out, MARKER) || whittle_text_contains(outcome.err, MARKER) ||
        (outcome.ending == WHITTLE_EXITED && outcome.code != 0 &&
         !whittle_signature_extract(arena, whittle_signature_rules_new(arena), &outcome, &crash));
    return whittle_map_check(arena, input, &outcome, !stumbled, error);
}
