/* A file that is named is always an input. From a folder come its source files and what a fuzzer
 * has found, so that the logs, headers and launches beside them are not run; from a folder with
 * neither come all files. */
#include "batch/batch.h"

#include "base/fs.h"
#include "batch/fuzzers.h"
#include "cmdline/words.h"
#include "input/load.h"
#include "input/products.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct walk {
    const whittle_batch *batch;
    whittle_arena *arena;
    whittle_strings sources, others;
} walk;

static bool is_input(const walk *self, const char *path)
{
    const whittle_file file = { .name = path };
    if (whittle_path_is_finding(path))
        return true;
    if (self->batch->model.kind == WHITTLE_ORACLE_KERNEL &&
        whittle_file_language(&file) != WHITTLE_LANGUAGE_OPENCL)
        return false;
    return whittle_path_is_source(path) && !whittle_file_is_header(&file);
}

static bool is_companion(const char *path)
{
    return whittle_file_is_header(&(whittle_file){ .name = path }) ||
           whittle_ends_with(path, ".sim");
}

static bool is_output(whittle_arena *arena, const char *folder)
{
    return whittle_store_is_at(arena, folder) ||
           access(whittle_path_join(arena, folder, WHITTLE_OUTPUT_STATE), F_OK) == 0;
}

/* `in_afl`: the folder is where AFL keeps its crashes or hangs. */
static void visit(walk *self, const char *folder, bool in_afl)
{
    whittle_arena *scratch = whittle_arena_new(self->arena);
    whittle_strings names;
    whittle_error ignored;

    /* As an input, a folder that cannot be listed gets a status like any other. */
    if (whittle_folder_list(scratch, folder, &names, &ignored) != WHITTLE_OK)
        WHITTLE_PUSH(self->arena, &self->sources, folder);
    bool afl = whittle_names_are_afl(&names);
    WHITTLE_EACH (name, &names) {
        if (**name == '.' || (afl && !whittle_afl_keeps_findings(*name)) ||
            (in_afl && strcmp(*name, "README.txt") == 0))
            continue;
        const char *path = strcmp(folder, ".") == 0 ? whittle_format(self->arena, "%s", *name)
                                                    : whittle_path_join(self->arena, folder, *name);
        struct stat about;
        if (lstat(path, &about) == 0 && S_ISDIR(about.st_mode)) {
            if (!is_output(scratch, path))
                visit(self, path, afl);
        } else if (is_input(self, path) || in_afl) {
            WHITTLE_PUSH(self->arena, &self->sources, path);
        } else if (!is_companion(path) && whittle_path_is_file(path)) {
            WHITTLE_PUSH(self->arena, &self->others, path);
        }
    }
    whittle_arena_free(scratch);
}

/* One spelling for ./a, a/ and $PWD/a, so that a later run knows the files again. */
static const char *plain_spelling(whittle_arena *arena, const char *here, const char *path)
{
    const char *below = whittle_path_below(here, whittle_path_absolute(arena, here, path));
    if (!below || strcmp(here, "/") == 0)
        return path;
    return *below ? below : ".";
}

static whittle_status add_folder(const whittle_batch *batch, const char *path, whittle_strings *out)
{
    if (whittle_store_is_at(batch->arena, path))
        return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT,
                            "%s is the output folder of a batch, and no corpus", path);
    walk self = { .batch = batch, .arena = batch->arena };
    visit(&self, path, false);
    bool all = !self.sources.count && batch->model.kind != WHITTLE_ORACLE_KERNEL;
    const whittle_strings *found = all ? &self.others : &self.sources;
    if (self.sources.count && self.others.count)
        whittle_batch_note(batch,
                           "taking the source files and findings in %s, and leaving out %zu more, "
                           "such as %s",
                           path, self.others.count, self.others.items[0]);
    WHITTLE_APPEND(batch->arena, out, found);
    return WHITTLE_OK;
}

whittle_status whittle_corpus_list(const whittle_batch *batch, whittle_strings *out)
{
    whittle_arena *arena = batch->arena;
    const whittle_strings *paths = &batch->request->model.paths;
    const char *here = whittle_path_absolute(arena, NULL, ".");
    const char *output = whittle_path_real(arena, batch->store.path);

    *out = (whittle_strings){ 0 };
    WHITTLE_EACH (given, paths) {
        struct stat about;
        if (lstat(*given, &about) != 0) {
            whittle_fail_errno(batch->error, "cannot read %s", *given);
            return WHITTLE_ERR_ARGUMENT;
        }

        /* A wildcard of the shell's takes in what the last run wrote. */
        const char *real = whittle_path_real(arena, *given);
        if (output && real && whittle_path_below(output, real))
            continue;
        const char *path = plain_spelling(arena, here, *given);
        if (whittle_path_is_folder(path))
            WHITTLE_TRY(add_folder(batch, path, out));
        else
            WHITTLE_PUSH(arena, out, path);
    }
    *out = whittle_strings_distinct(arena, out);
    if (out->count)
        return WHITTLE_OK;
    if (!paths->count)
        return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT,
                            "name the corpus: files, or folders that hold them");
    return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT,
                        batch->model.kind == WHITTLE_ORACLE_KERNEL
                            ? "there is no kernel (.cl) in %s; other files need a command with {} "
                              "in it, or a test"
                            : "there is no input in %s, the output folder aside",
                        paths->items[0]);
}
