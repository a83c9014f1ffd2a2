/* The whole program as one file: without the functions that never ran, or else with them. */
#include "modes/release/isolate/isolate.h"

#include "base/fs.h"
#include "base/shell.h"
#include "modes/release/isolate/coverage.h"
#include "modes/release/isolate/slice.h"

/* The run as it would be at the top, with the files that it names as data to reduce. */
static const char *with_data(const whittle_unity *unity, const char *text, whittle_reproducer *out)
{
    whittle_arena *arena = unity->release->diagnosis.arena;
    const whittle_build *build = &unity->replay->sides[WHITTLE_FAILING];
    whittle_shell_words words = whittle_shell_scan(arena, text);
    whittle_buffer line = { .arena = arena };
    size_t copied = 0;

    WHITTLE_EACH (word, &words) {
        const char *name = whittle_path_below(
            build->home, whittle_path_absolute(arena, build->run.folder, word->text));
        const whittle_file *file =
            name ? whittle_fileset_find(&unity->release->diagnosis.input->extras, name) : NULL;
        if (!file || word->is_operator)
            continue;
        if (!whittle_fileset_find(&out->data, name))
            WHITTLE_PUSH(arena, file->on_disk || (file->mode & 0111) ? &out->extras : &out->data,
                         *file);
        whittle_buffer_format(&line, "%.*s%s", (int)(word->begin - copied), text + copied,
                              whittle_shell_quote(arena, name));
        copied = word->end;
    }
    whittle_buffer_string(&line, text + copied);
    return whittle_buffer_view(&line).bytes;
}

/* Alone with the data that it is given, or else where it was and with all that lay there. */
static whittle_status try_program(const whittle_unity *unity, whittle_text source, bool any_failure,
                                  bool *done, whittle_error *error)
{
    whittle_arena *arena = unity->release->diagnosis.arena;
    const whittle_build *build = &unity->replay->sides[WHITTLE_FAILING];
    const whittle_invocation *run = &build->run;
    const char *folder = whittle_path_below(build->home, run->folder);
    whittle_reproducer alone = { .source = source, .any_failure = any_failure }, at_home = alone;

    alone.run = whittle_format(arena, "%s./a.out%s", with_data(unity, run->before, &alone),
                               with_data(unity, run->after, &alone));
    WHITTLE_TRY(whittle_reproducer_adopt(unity, &alone, done, error));
    if (*done || !folder)
        return WHITTLE_OK;
    const char *top = whittle_path_upward(arena, folder);
    folder = whittle_shell_quote(arena, *folder ? folder : ".");
    at_home.extras = unity->release->diagnosis.input->extras;
    at_home.run = whittle_format(
        arena, "mkdir -p %s && cd %s && %s", folder, folder,
        whittle_shell_substitute(
            arena,
            whittle_format(arena, "%s%s%s/a.out%s", run->setting, run->before, top, run->after),
            build->home, top));
    return whittle_reproducer_adopt(unity, &at_home, done, error);
}

/* The merged program takes the place of the real one, and is run in the same way. */
static whittle_status measure(const whittle_unity *unity, whittle_slot *slot, whittle_text *list,
                              whittle_error *error)
{
    whittle_arena *arena = unity->arena;
    const whittle_diagnosis *diagnosis = &unity->release->diagnosis;
    const whittle_build *build = &unity->replay->sides[WHITTLE_FAILING];
    const char *folder = whittle_slot_folder_for(slot, diagnosis->input);
    const char *program = whittle_shell_quote(
        arena, whittle_build_moved(arena, build, folder, build->run.exec->program));
    const char *path = whittle_path_join(arena, whittle_slot_outbox(slot), "coverage");
    const char *name = whittle_format(arena, ".whittle-%s", unity->name);
    whittle_fileset files =
        whittle_fileset_with(arena, diagnosis->original.files, name,
                             whittle_coverage_instrument(arena, unity->snapshot, path));
    const char *script = whittle_format(
        arena, "rm -f %s && %s -w %s %s -o %s || exit\n(%s\n) >/dev/null 2>&1", program,
        whittle_call_line(arena, &unity->options[WHITTLE_WORKING]), name, unity->linked_with,
        program, whittle_invocation_line(arena, build, folder, NULL));
    bool succeeded;

    WHITTLE_TRY(whittle_unity_run(unity, slot, &files, script, &succeeded, error));
    return succeeded && whittle_path_is_file(path) ? whittle_file_read(arena, path, list, error)
                                                   : WHITTLE_OK;
}

/* C++ is sliced by the reduction, which can ask a compiler what is used. */
static whittle_text reached(const whittle_unity *unity, whittle_text source)
{
    if (unity->cxx)
        return source;
    return whittle_slice(
        unity->arena, &(whittle_slice_request){ .snapshot = whittle_unity_parse(unity, source) });
}

whittle_status whittle_isolate_program(const whittle_unity *unity, bool *done, whittle_error *error)
{
    whittle_arena *holding = whittle_arena_new(unity->arena);
    const whittle_diagnosis *diagnosis = &unity->release->diagnosis;
    whittle_text list = { 0 };
    whittle_status status = WHITTLE_OK;

    whittle_diagnosis_tell(diagnosis, "the whole program in one file");
    if (unity->observable)
        status = measure(unity, whittle_slot_hold(holding, diagnosis->runner), &list, error);
    whittle_arena_free(holding);
    WHITTLE_TRY(status);
    if (list.size > 0)
        WHITTLE_TRY(try_program(
            unity, reached(unity, whittle_coverage_apply(unity->arena, unity->snapshot, list)),
            true, done, error));
    return *done ? WHITTLE_OK
                 : try_program(unity, reached(unity, unity->merged.text), false, done, error);
}
