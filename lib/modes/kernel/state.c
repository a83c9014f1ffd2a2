/* Small services for every part of the oracle. */
#include "modes/kernel/state.h"

#include "source/lexer.h"

#include <string.h>

whittle_status whittle_kernel_with_bench(whittle_kernel *kernel,
                                         whittle_status (*body)(whittle_kernel *, whittle_bench *,
                                                                void *),
                                         void *context, whittle_error *error)
{
    whittle_arena *loan = whittle_arena_new(kernel->arena);
    whittle_bench bench = { &kernel->launcher, kernel->arena,
                            whittle_slot_hold(loan, kernel->runner), error };

    /* These stages run few programs, each several times. */
    bench.cache_folder = whittle_runner_folder(kernel->runner);
    whittle_status status = body(kernel, &bench, context);
    whittle_arena_free(loan);
    return status;
}

whittle_launch whittle_kernel_launch_of(const whittle_kernel *kernel, whittle_arena *arena,
                                        const whittle_fileset *files)
{
    const char *name = kernel->launcher.launch;
    const whittle_file *file = name ? whittle_fileset_find(files, name) : NULL;
    whittle_launch launch;
    whittle_error ignored;
    if (!file || whittle_launch_read(arena, name, file->text, NULL, &launch, &ignored))
        return (whittle_launch){ 0 };
    return launch;
}

whittle_fileset whittle_files_with(whittle_arena *arena, const whittle_fileset *files,
                                   const char *name, whittle_text text)
{
    whittle_fileset copy = { 0 };
    WHITTLE_EACH (file, files) {
        bool replaced = strcmp(file->name, name) == 0;
        WHITTLE_PUSH(arena, &copy,
                     (whittle_file){ file->name, replaced ? text : file->text, file->mode });
    }
    if (!whittle_fileset_find(files, name))
        WHITTLE_PUSH(arena, &copy, (whittle_file){ name, text, 0644 });
    return copy;
}

bool whittle_files_mention(whittle_arena *arena, const whittle_fileset *files,
                           const char *const *prefixes)
{
    whittle_tokens tokens = { 0 };
    WHITTLE_EACH (file, files)
        if (whittle_language_is_source(whittle_file_language(file)))
            whittle_lex(arena, file->text, WHITTLE_LANGUAGE_OPENCL, &tokens);
    WHITTLE_EACH (token, &tokens)
        for (const char *const *prefix = prefixes; *prefix; prefix++)
            if (token->size >= strlen(*prefix) && !memcmp(token->at, *prefix, strlen(*prefix)))
                return true;
    return false;
}

void whittle_files_drop(whittle_arena *arena, whittle_fileset *files, const char *name)
{
    whittle_fileset kept = { 0 };
    WHITTLE_EACH (file, files)
        if (strcmp(file->name, name) != 0)
            WHITTLE_PUSH(arena, &kept, *file);
    *files = kept;
}

whittle_fileset whittle_kernel_with_launch(const whittle_kernel *kernel,
                                           const whittle_launch *launch)
{
    return whittle_files_with(kernel->arena, &kernel->input->files, WHITTLE_LAUNCH_NAME,
                              whittle_launch_write(kernel->arena, launch));
}
