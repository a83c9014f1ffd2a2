/* Runs a setup, always watched: the execs tell the build from the program, so that the program
 * alone is held to a limit on processor time, and its output alone is compared. Flags that did not
 * reach every compiler call, or a sanitizer that is not in the program, are an obstacle and never a
 * clean bill. */
#include "modes/release/recipe.h"

#include "base/fs.h"
#include "cmdline/mapping.h"
#include "toolchain/symbols.h"

#include <signal.h>
#include <string.h>

static const char report_name[] = ".whittle-report";

/* Seconds that a checker needs to start, and to look up the lines of its reports. */
static const double start_allowance = 0.03, explain_allowance = 5;

/* A job's folder may be its own, which shows in __FILE__ and in argv[0]. */
static whittle_text without_folder(whittle_arena *arena, whittle_text text, size_t from,
                                   const char *folder)
{
    from = WHITTLE_MIN(from, text.size);
    return whittle_text_replace(arena, (whittle_text){ text.bytes + from, text.size - from },
                                folder, ".");
}

/* Reports go to files, so that they arrive even if the line throws standard error away. */
static void direct_reports(const whittle_subject *subject, const whittle_checker *checker,
                           whittle_strings *environment)
{
    static const char *const tools[] = { "ASAN", "UBSAN", "MSAN", "TSAN" };
    whittle_arena *arena = subject->arena;
    const char *path = whittle_path_join(arena, whittle_slot_outbox(subject->slot), report_name);

    WHITTLE_PUSH(arena, environment, whittle_format(arena, "WHITTLE_REPORT=%s", path));
    /* A file for each, since UBSan starts late and would empty the one that ASan has written. */
    for (size_t i = 0; i < WHITTLE_COUNT(tools); i++)
        WHITTLE_PUSH(
            arena, environment,
            whittle_format(
                arena,
                "%s_OPTIONS=log_path=\"%s.%s\":symbolize=%d:exitcode=%d:" WHITTLE_SANITIZER_OPTIONS
                ":%s",
                tools[i], path, tools[i], subject->explains, strcmp(tools[i], "TSAN") != 0,
                checker->options ? checker->options : ""));
}

static whittle_status read_reports(const whittle_subject *subject, const whittle_checker *checker,
                                   whittle_observation *seen, whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    const whittle_program_run *run = seen->details;
    const whittle_failure *failure = &seen->failure,
                          *original = &subject->diagnosis->evidence.failure;
    const char *outbox = whittle_slot_outbox(subject->slot);
    whittle_buffer reports = { .arena = arena };
    whittle_strings names;

    WHITTLE_TRY(whittle_folder_list(arena, outbox, &names, error));
    WHITTLE_EACH (name, &names) {
        whittle_text text;
        if (!whittle_starts_with(*name, report_name))
            continue;
        WHITTLE_TRY(
            whittle_file_read(arena, whittle_path_join(arena, outbox, *name), &text, error));
        whittle_buffer_text(&reports, without_folder(arena, text, 0, run->folder));
    }
    /* The line may set the sanitizers' options itself. */
    whittle_buffer_text(&reports, run->err);
    seen->defects = whittle_defects_read(arena, whittle_release_of(subject)->reader,
                                         whittle_buffer_view(&reports), subject->files);

    if (checker->traps && failure->kind == WHITTLE_FAILURE_SIGNAL &&
        (failure->code == SIGTRAP || failure->code == SIGILL) &&
        whittle_observation_compare(seen, original) != WHITTLE_SAME_FAILURE)
        WHITTLE_PUSH(
            arena, &seen->defects,
            (whittle_defect){ .kind = &whittle_defect_trap, .message = "a check trapped" });
    return WHITTLE_OK;
}

/* Reads every program of the run, since the first may be a generated script. Returns false if they
 * lack `symbol`, which may be NULL. A line may also have removed them, and then nothing is known.
 */
static bool read_programs(const whittle_subject *subject, const whittle_execs *execs,
                          const char *symbol, whittle_program_run *run)
{
    whittle_arena *scratch = whittle_arena_new(subject->arena);
    bool read = false, holds = false;

    for (const whittle_exec *exec = run->program; exec && exec < execs->items + execs->count;
         exec++) {
        whittle_text text;
        whittle_error ignored;
        if (!exec->built ||
            whittle_file_read(scratch, whittle_slot_locate(subject->slot, scratch, exec->program),
                              &text, &ignored) != WHITTLE_OK)
            continue;
        whittle_symbols_imported(subject->arena, text, &run->imports);
        read = true;
        holds |= symbol && whittle_text_contains(text, symbol);
    }
    whittle_arena_free(scratch);
    return holds || !read || !symbol;
}

static bool reached_compilers(const whittle_override *override, const whittle_observation *run)
{
    size_t kept = ((const whittle_program_run *)run->details)->kept_calls;
    const whittle_execs *execs = &(whittle_execs){ .items = run->outcome.execs.items + kept,
                                                   .count = run->outcome.execs.count - kept };
    bool seen = override->add.count == 0 && !override->compiler;

    WHITTLE_EACH (exec, execs) {
        seen |= exec->compiler;
        WHITTLE_EACH (flag, &override->add)
            if (exec->compiler && !whittle_strings_contain(&exec->arguments, *flag))
                return false;
    }
    return seen;
}

const whittle_fileset *whittle_release_compiled(const whittle_subject *subject)
{
    const whittle_replay *replay = ((const whittle_builds *)subject->commands)->replay;
    whittle_fileset *files = WHITTLE_NEW(subject->arena, whittle_fileset);
    whittle_strings names = { 0 };

    if (!replay)
        return subject->files;
    for (size_t side = 0; side < WHITTLE_COUNT(replay->sides); side++)
        WHITTLE_EACH (unit, &replay->sides[side].units)
            WHITTLE_APPEND(subject->arena, &names, &unit->inputs);
    names = whittle_strings_distinct(subject->arena, &names);
    WHITTLE_EACH (file, subject->files)
        if (whittle_strings_sorted_contain(&names, file->name))
            WHITTLE_PUSH(subject->arena, files, *file);
    return files;
}

whittle_command whittle_release_command(const whittle_subject *subject, whittle_side side)
{
    const whittle_builds *builds = subject->commands;

    return builds->typed[side] ? whittle_line_command(subject->diagnosis->input,
                                                      builds->typed[side], builds->lines[side])
                               : (whittle_command){ .shell = builds->lines[side] };
}

static void set_limits(const whittle_subject *subject, const whittle_setup *setup,
                       whittle_command *command)
{
    const whittle_release *release = whittle_release_of(subject);
    whittle_failure_kind kind = release->diagnosis.evidence.failure.kind;
    bool may_hang = subject->sides[WHITTLE_WORKING].comparison != 0;

    command->time_limit = release->time_limit;
    command->cpu_limit = release->build_cpu_limit;
    command->built_cpu_limit = release->cpu_limit;
    if (may_hang && kind == WHITTLE_FAILURE_BUILD_HANG)
        command->cpu_limit = whittle_subject_hang_limit(subject);

    if (setup->cpu_limit > 0)
        command->built_cpu_limit = setup->cpu_limit;
    else if (setup->checker)
        command->built_cpu_limit =
            setup->checker->slowdown * (release->cpu_limit + start_allowance) +
            (subject->explains ? explain_allowance : 0);
    else if (may_hang && kind == WHITTLE_FAILURE_HANG)
        command->built_cpu_limit = whittle_subject_hang_limit(subject);
    else if (may_hang && kind == WHITTLE_FAILURE_STALL)
        command->time_limit = whittle_subject_hang_limit(subject);
}

static whittle_caching caching_for(const whittle_subject *subject, const whittle_setup *setup)
{
    const whittle_release *release = whittle_release_of(subject);

    /* It may be the failing compiler whose bug comes and goes, so its repeats build anew where that
     * is cheap. Eight builds that all fail do not rule that out: one that is right in a quarter of
     * its builds gives them one time in eight. Once the failure has missed, so do those of others.
     */
    bool anew = subject->repeats && (!setup->override.compiler ||
                                     whittle_is_intermittent(&release->diagnosis.evidence.tally));
    if (release->reuses)
        return (subject->explains && !anew) || release->diagnosis.oracle.incremental
                   ? WHITTLE_CACHE_REUSE
                   : WHITTLE_CACHE_OFF;
    return release->diagnosis.triage_limit > 0 || release->diagnosis.evidence.failure.kind
               ? WHITTLE_CACHE_OFF
               : WHITTLE_CACHE_RECORD;
}

/* Leaves `*out` zeroed if the setup needs a recipe, and there is none. */
static whittle_status command_for(const whittle_subject *subject, const whittle_setup *setup,
                                  whittle_command *out, whittle_execs *kept, whittle_error *error)
{
    const whittle_replay *replay = ((const whittle_builds *)subject->commands)->replay;
    const whittle_override *override = &setup->override;
    const char *launcher = setup->checker ? setup->checker->launcher : NULL;

    if (setup->on_host || setup->by_one_call ||
        (launcher && (!replay || replay->sides[setup->side].run.by_script))) {
        whittle_recipe recipe = whittle_recipe_of(subject, setup->side);
        if (recipe.call.program && recipe.program) {
            recipe = whittle_recipe_with_setup(subject->arena, &recipe, setup);
            out->shell = whittle_recipe_line(subject->arena, &recipe, launcher);
        }
        return WHITTLE_OK;
    }
    *out = whittle_release_command(subject, setup->side);
    if (replay && !setup->by_line)
        WHITTLE_TRY(whittle_replay_command(subject, replay, setup, out, kept, error));
    if (override->compiler || override->add.count > 0 || override->drop.count > 0)
        out->override = override;
    return WHITTLE_OK;
}

/* Leaves `out->details` NULL if there is no way to run the setup. */
static whittle_status execute(whittle_subject *subject, const whittle_setup *setup,
                              whittle_observation *out, whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    whittle_program_run *run = WHITTLE_NEW(arena, whittle_program_run);
    whittle_command command = { 0 };
    whittle_execs execs = { 0 };

    WHITTLE_TRY(command_for(subject, setup, &command, &execs, error));
    if (!command.shell)
        return WHITTLE_OK;
    WHITTLE_APPEND(arena, &command.environment, &whittle_release_of(subject)->environment);
    if (setup->variable)
        WHITTLE_PUSH(arena, &command.environment, setup->variable);
    if (setup->checker)
        direct_reports(subject, setup->checker, &command.environment);
    set_limits(subject, setup, &command);
    command.watch = true;
    command.caching = caching_for(subject, setup);
    command.locate_faults = setup->locates_faults;
    command.tap_input = setup->taps_input;
    WHITTLE_TRY(whittle_subject_execute(subject, &command, &out->outcome, error));
    run->kept_calls = execs.count;
    WHITTLE_APPEND(arena, &execs, &out->outcome.execs);
    out->outcome.execs = execs;

    const whittle_exec *program = run->program =
        whittle_program_under_test(whittle_release_of(subject), &out->outcome.execs);
    run->folder = whittle_format(arena, "%s", whittle_slot_folder(subject->slot));
    run->out =
        without_folder(arena, out->outcome.out, program ? program->out_offset : 0, run->folder);
    run->err =
        without_folder(arena, out->outcome.err, program ? program->err_offset : 0, run->folder);
    out->details = run;
    out->failure = whittle_release_classify(subject, out);
    if (command.caching != WHITTLE_CACHE_RECORD || !program ||
        !whittle_build_is_project(arena, &execs, subject->files))
        return WHITTLE_OK;
    return whittle_leftovers_keep(arena, diagnosis->runner, subject->slot, diagnosis->input, &execs,
                                  program, &run->leftovers, error);
}

static const char *find_obstacle(const whittle_subject *subject, const whittle_setup *setup,
                                 whittle_observation *seen)
{
    const whittle_release *release = whittle_release_of(subject);
    whittle_program_run *run = (whittle_program_run *)seen->details;
    whittle_failure_kind original = release->diagnosis.evidence.failure.kind;
    const char *symbol = setup->checker ? setup->checker->symbol : NULL;
    bool is_baseline = !whittle_run_of(subject, WHITTLE_WORKING);

    if (whittle_failure_in_build(seen->failure.kind))
        return NULL;
    if (release->runs_program && !run->program)
        return "no program was run";
    if (!reached_compilers(&setup->override, seen))
        return "the flags did not reach a compiler";
    if (subject->explains && (symbol || is_baseline) &&
        !read_programs(subject, &seen->outcome.execs, symbol, run))
        return "the compiler ignored the flags";

    /* Silence from a checker counts only if the program got to its end. */
    if (setup->checker && seen->defects.count == 0 && !whittle_outcome_succeeded(&seen->outcome))
        return whittle_format(subject->arena, "the program %s, without a report",
                              whittle_failure_describe(subject->arena, &seen->failure));

    /* A failure in the output needs output to fail in, which spares many a second build. */
    if (is_baseline && release->prints && run->out.size == 0 &&
        whittle_failure_in_results(original) && original != WHITTLE_FAILURE_STDERR)
        return "it prints nothing";
    return NULL;
}

/* With one working run before the failing one and one after, a clock that ticks during the three
 * has ticked between those two. A subject that is diagnosed or audited does this before other
 * threads share it.
 */
static whittle_status learn_noise(whittle_subject *subject, whittle_observation *seen,
                                  whittle_error *error)
{
    whittle_program_run *expected = (whittle_program_run *)whittle_run_of(subject, WHITTLE_WORKING);
    whittle_observation again = { 0 };

    if (!whittle_release_of(subject)->noisy || !expected || expected->again ||
        !(subject->explains || subject->confirming ||
          whittle_failure_in_results(seen->failure.kind)))
        return WHITTLE_OK;
    WHITTLE_TRY(execute(subject, &(whittle_setup){ .side = WHITTLE_WORKING }, &again, error));
    expected->again = again.details;
    seen->failure = whittle_release_classify(subject, seen);
    if (!whittle_outcome_succeeded(&again.outcome))
        seen->obstacle = "the working side fails now and then";
    return WHITTLE_OK;
}

static whittle_status run_setup(whittle_subject *subject, const whittle_setup *setup,
                                whittle_observation *out, whittle_error *error)
{
    WHITTLE_TRY(execute(subject, setup, out, error));
    if (!out->details) {
        out->obstacle = "the build could not be followed";
        return WHITTLE_OK;
    }
    if (setup->checker)
        WHITTLE_TRY(read_reports(subject, setup->checker, out, error));
    out->obstacle = find_obstacle(subject, setup, out);
    return learn_noise(subject, out, error);
}

/* Most flags change nothing, and most compilers are right. The spared source shows that as well as
 * the original does. A cure is the user's to apply, so it is tried on the original. */
whittle_status whittle_release_run(whittle_subject *subject, const whittle_setup *setup,
                                   whittle_observation *out, whittle_error *error)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    const whittle_replay *replay = ((const whittle_builds *)subject->commands)->replay;
    const whittle_override *override = &setup->override;

    if (replay && replay->spared.count > 0 && subject->files == diagnosis->original.files &&
        !subject->repeats && setup->side == WHITTLE_FAILING &&
        setup->reach == WHITTLE_REACH_USUAL && !setup->checker && !setup->locates_faults &&
        (override->compiler || override->add.count > 0)) {
        whittle_subject spared = *subject;
        whittle_setup quiet = *setup;
        spared.files = &replay->spared;
        whittle_setup_add(subject->arena, &quiet, "-w");
        WHITTLE_TRY(run_setup(&spared, &quiet, out, error));
        whittle_comparison seen = whittle_observation_compare(out, &diagnosis->evidence.failure);
        if (seen == WHITTLE_SAME_FAILURE || (seen == WHITTLE_WORKS && override->compiler))
            return WHITTLE_OK;
        *out = (whittle_observation){ 0 };
    }
    return run_setup(subject, setup, out, error);
}
