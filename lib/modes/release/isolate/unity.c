/* Each unit is preprocessed by its own call, so its macros and search paths need not be understood.
 * The merged file then gets the options of the guilty unit. */
#include "modes/release/isolate/isolate.h"

#include "base/fs.h"
#include "base/shell.h"
#include "syntax/cxx.h"

#include <string.h>

static const unsigned of_one_file = WHITTLE_ROLE_INPUT | WHITTLE_ROLE_OUTPUT |
                                    WHITTLE_ROLE_SIDE_OUTPUT | WHITTLE_ROLE_DEPENDENCY |
                                    WHITTLE_ROLE_STAGE | WHITTLE_ROLE_WARNING;

whittle_status whittle_unity_run(const whittle_unity *unity, whittle_slot *slot,
                                 const whittle_fileset *files, const char *script, bool *succeeded,
                                 whittle_error *error)
{
    enum {
        SLOWDOWN = 100 /* of a program under the recorder */
    };
    const whittle_release *release = unity->release;
    whittle_subject subject = release->diagnosis.original;
    const char *folder = whittle_slot_folder_for(slot, release->diagnosis.input);
    const char *restore = whittle_leftovers_restore(
        unity->arena, &unity->replay->sides[WHITTLE_FAILING].leftovers, folder);
    whittle_command command;
    whittle_outcome outcome;

    subject.arena = unity->arena;
    subject.slot = slot;
    subject.files = files;
    WHITTLE_TRY(whittle_long_command(
        &subject,
        whittle_text_of(whittle_format(unity->arena, "%s || exit\n%s\n", restore, script)),
        &command, error));
    command.environment = release->environment;
    command.time_limit = release->time_limit;
    command.built_cpu_limit = SLOWDOWN * release->cpu_limit;
    WHITTLE_TRY(whittle_subject_execute(&subject, &command, &outcome, error));
    *succeeded = whittle_outcome_succeeded(&outcome);
    return WHITTLE_OK;
}

static bool is_outside(const whittle_build *build, const char *path)
{
    return *path == '/' && !whittle_path_below(build->home, path) &&
           !whittle_strings_sorted_contain(&build->leftovers.products, path);
}

/* The project's macros have been expanded, but the system's headers will be read again. */
static whittle_call options_of(whittle_arena *arena, const whittle_build *build,
                               const whittle_build_unit *unit)
{
    whittle_call call = whittle_call_parse(arena, &unit->step.exec.arguments);
    whittle_call kept = { .program =
                              strchr(call.program, '/') ? unit->step.exec.program : call.program };

    WHITTLE_EACH (option, &call.arguments) {
        if ((option->roles & (of_one_file | WHITTLE_ROLE_INCLUDE)) ||
            ((option->roles & WHITTLE_ROLE_HEADERS) && !is_outside(build, option->value)) ||
            ((option->roles & WHITTLE_ROLE_MACRO) &&
             !whittle_starts_with(option->value, "_FORTIFY") &&
             !whittle_starts_with(option->value, "_GLIBCXX")))
            continue;
        WHITTLE_PUSH(arena, &kept.arguments, *option);
    }
    return kept;
}

static bool is_built_library(const whittle_build *build, const whittle_argument *option)
{
    WHITTLE_EACH (step, &build->links)
        if (whittle_argument_links(option, whittle_path_base(step->output)))
            return true;
    return false;
}

static whittle_call libraries_of(whittle_arena *arena, const whittle_build *build)
{
    whittle_call all = { 0 };

    WHITTLE_EACH (step, &build->links) {
        whittle_call call = step->exec.compiler ? whittle_call_parse(arena, &step->exec.arguments)
                                                : (whittle_call){ 0 };
        WHITTLE_EACH (each, &call.arguments) {
            bool wanted =
                strcmp(each->name, "-l") == 0
                    ? !is_built_library(build, each)
                    : strcmp(each->name, "-pthread") == 0 ||
                          ((strcmp(each->name, "-L") == 0 || (each->roles & WHITTLE_ROLE_INPUT)) &&
                           is_outside(build, each->value) && !whittle_ends_with(each->value, ".o"));
            if (wanted && !whittle_call_has(&all, each))
                WHITTLE_PUSH(arena, &all.arguments, *each);
        }
    }
    return all;
}

static const char *objects_of(whittle_arena *arena, const whittle_unit_list *rest)
{
    whittle_buffer words = { .arena = arena };
    bool cxx = false;

    WHITTLE_EACH (unit, rest) {
        if ((*unit)->object)
            whittle_buffer_format(&words, "%s ", whittle_shell_quote(arena, (*unit)->object));
        cxx |= whittle_unit_language(*unit) == WHITTLE_LANGUAGE_CXX;
    }
    whittle_buffer_string(&words, cxx ? "-lstdc++ -lm " : "");
    return whittle_buffer_view(&words).bytes;
}

/* Without optimisation, under which the system's macros turn into one compiler's built-ins. */
static const char *preprocess_all(const whittle_unity *unity, const whittle_unit_list *all,
                                  const char *folder)
{
    whittle_arena *arena = unity->arena;
    whittle_buffer script = { .arena = arena };

    for (size_t i = 0; i < all->count; i++) {
        whittle_exec step = all->items[i]->step.exec;
        whittle_call call = whittle_call_parse(arena, &step.arguments);
        call = whittle_call_without(arena, &call,
                                    (of_one_file & ~WHITTLE_ROLE_INPUT) | WHITTLE_ROLE_LEVEL);
        step.arguments = whittle_call_words(arena, &call);
        whittle_buffer_format(
            &script, "%s || exit\n",
            whittle_step_line(arena, &unity->replay->sides[WHITTLE_FAILING], folder, &step,
                              whittle_format(arena, " -w -E -dD -dI -o \"$TMPDIR/%zu.i\"", i)));
    }
    return whittle_buffer_view(&script).bytes;
}

const whittle_snapshot *whittle_unity_parse(const whittle_unity *unity, whittle_text source)
{
    whittle_fileset file =
        whittle_fileset_with(unity->arena, &(whittle_fileset){ 0 }, unity->name, source);
    return whittle_snapshot_build(unity->arena, whittle_program_new(unity->arena, &file, false));
}

static whittle_status merge(whittle_unity *unity, whittle_slot *slot,
                            const whittle_unit_choice *choice, whittle_error *error)
{
    const whittle_unit_list *all = &choice->merged;
    size_t guilty = choice->guilty;
    whittle_arena *arena = unity->arena;
    const whittle_diagnosis *diagnosis = &unity->release->diagnosis;
    const char *folder = whittle_slot_folder_for(slot, diagnosis->input);
    whittle_merger merger = whittle_merger_new(arena, choice->language);
    bool preprocessed;

    WHITTLE_TRY(whittle_unity_run(unity, slot, diagnosis->original.files,
                                  preprocess_all(unity, all, folder), &preprocessed, error));
    if (!preprocessed)
        return WHITTLE_OK;
    for (size_t i = 0; i < all->count; i++) {
        whittle_arena *scratch = whittle_arena_new(arena);
        whittle_text text;
        WHITTLE_TRY(whittle_file_read(
            scratch, whittle_format(scratch, "%s/%zu.i", whittle_slot_outbox(slot), i), &text,
            error));
        whittle_merger_add(&merger, text,
                           whittle_build_moved(scratch, &unity->replay->sides[WHITTLE_FAILING],
                                               folder, all->items[i]->step.exec.folder),
                           folder);
        whittle_arena_free(scratch);
    }
    unity->name =
        merger.language == WHITTLE_LANGUAGE_C ? WHITTLE_REPRODUCER ".c" : WHITTLE_REPRODUCER ".cpp";
    unity->merged =
        whittle_merger_finish(&merger, guilty,
                              guilty > 0 && merger.language == WHITTLE_LANGUAGE_C &&
                                  !whittle_call_find(&unity->options[WHITTLE_FAILING], "-flto"));
    unity->snapshot = whittle_unity_parse(unity, unity->merged.text);
    if (merger.language != WHITTLE_LANGUAGE_C)
        unity->cxx = whittle_snapshot_build_cxx(arena, unity->snapshot->program);
    unity->observable = !whittle_is_intermittent(&diagnosis->evidence.tally) &&
                        unity->replay->sides[WHITTLE_FAILING].run.exec->built_argument == 0;
    return WHITTLE_OK;
}

whittle_status whittle_unity_make(whittle_unity *unity, const whittle_unit_choice *choice,
                                  whittle_error *error)
{
    whittle_arena *arena = unity->arena, *holding = whittle_arena_new(arena);
    const whittle_build *sides = unity->replay->sides;
    const whittle_build_unit *first = choice->merged.items[0];
    const whittle_build_unit *twin = whittle_replay_twin(unity->replay, first);

    if (!twin)
        return WHITTLE_OK;
    unity->options[WHITTLE_FAILING] = options_of(arena, &sides[WHITTLE_FAILING], first);
    unity->options[WHITTLE_WORKING] = options_of(arena, &sides[WHITTLE_WORKING], twin);
    unity->libraries = libraries_of(arena, &sides[WHITTLE_FAILING]);
    unity->linked_with = whittle_format(arena, "%s%s", objects_of(arena, &choice->linked),
                                        whittle_call_line(arena, &unity->libraries));
    whittle_status status =
        merge(unity, whittle_slot_hold(holding, unity->release->diagnosis.runner), choice, error);
    whittle_arena_free(holding);
    return status;
}
