/* Takes the flags from a compiler call of the test, with their paths as they are from the root. */
#include "engine/dialect/learner.h"

#include "base/fs.h"
#include "engine/dialect/cuda.h"
#include "toolchain/standard.h"

#include <string.h>

/* A path as the call gave it, made relative to the root unless it is absolute. */
static const char *from_root(const whittle_learner *l, const whittle_exec *call, const char *path)
{
    if (*path == '/' || *call->folder == '/')
        return whittle_path_absolute(l->arena, *path == '/' ? "/" : call->folder, path);
    return whittle_path_join(l->arena, *call->folder ? call->folder : ".", path);
}

bool whittle_learner_names_file(const whittle_learner *l, const whittle_exec *call,
                                const char *name)
{
    const char *tail = whittle_format(l->arena, "/%s", name);
    WHITTLE_EACH (word, &call->arguments)
        if (**word != '-' &&
            whittle_ends_with(whittle_path_absolute(l->arena, "/", from_root(l, call, *word)),
                              tail))
            return true;
    return false;
}

/* A job's folder has a new name each time, so a path into it is recognised by its end. */
static const char *into_root(const whittle_learner *l, const whittle_exec *call, const char *path)
{
    const char *scratch = l->job->runner
                              ? whittle_path_folder(l->arena, whittle_runner_folder(l->job->runner))
                              : NULL;
    path = from_root(l, call, path);
    const char *name =
        l->job->input->overlaid ? whittle_path_below(l->job->input->overlaid, path) : NULL;
    if (name)
        return *name ? name : ".";
    if (!scratch || *path != '/' || !whittle_path_below(scratch, path))
        return path;
    for (const char *tail = path; (tail = strchr(tail, '/'));) {
        tail++;
        if (whittle_fileset_holds(&l->program->files, tail))
            return tail;
    }
    return ".";
}

whittle_strings whittle_learner_language_flags(const whittle_learner *l, const whittle_exec *exec,
                                               unsigned roles)
{
    whittle_call call = whittle_call_parse(l->arena, &exec->arguments);
    whittle_strings flags = { 0 };
    WHITTLE_EACH (option, &call.arguments) {
        if (!(option->roles & WHITTLE_ROLE_LANGUAGE) || (option->roles & roles) != roles ||
            (strcmp(option->name, "-x") == 0 && whittle_compiler_is_nvcc(exec->program)))
            continue;
        const char *value = option->roles & WHITTLE_NAMES_HEADERS
                                ? into_root(l, exec, option->value)
                            : strcmp(option->name, "-std=") == 0
                                ? whittle_standard_working_name(l->arena, option->value)
                                : option->value;
        WHITTLE_PUSH(l->arena, &flags, whittle_format(l->arena, "%s%s", option->name, value));
    }
    return flags;
}

/* Nearly any option may bear on CUDA, and nvcc takes few of them in one word. */
whittle_strings whittle_learner_cuda_flags(const whittle_learner *l, const whittle_exec *exec)
{
    whittle_call call = whittle_cuda_options(l->arena, &exec->arguments);
    whittle_strings flags = { 0 };
    WHITTLE_EACH (option, &call.arguments) {
        if (option->roles & WHITTLE_NAMES_HEADERS) {
            WHITTLE_PUSH(l->arena, &flags, option->name);
            WHITTLE_PUSH(l->arena, &flags,
                         into_root(l, exec, option->value + (*option->value == '=')));
        } else {
            WHITTLE_APPEND(l->arena, &flags, &option->words);
        }
    }
    return flags;
}
