/* Drops the build options that the result does not need, and writes what the output folder adds to
 * it: the launch, host.c and the scripts. */
#include "base/shell.h"
#include "diagnose/options.h"
#include "diagnose/script.h"
#include "modes/kernel/launch/data.h"
#include "modes/kernel/launch/shrink.h"
#include "modes/kernel/launcher/protocol.h"
#include "modes/kernel/probes/source.h"
#include "modes/kernel/report/host.h"
#include "modes/kernel/state.h"

#include <string.h>

static const whittle_failure *failure_of(const whittle_subject *subject)
{
    return &subject->diagnosis->evidence.failure;
}

static const whittle_call *options_of(const whittle_subject *subject, whittle_side side)
{
    return &((const whittle_cl_build *)subject->commands)[side].options;
}

typedef struct dropping {
    whittle_subject *result;
    whittle_call optional;
} dropping;

/* An option goes from both sides at once, so that they only become more alike. */
static whittle_status fails_with(void *context, const whittle_call *kept, bool *fails,
                                 whittle_error *error)
{
    const dropping *self = context;
    whittle_subject fewer = *self->result;
    whittle_call dropped = whittle_call_minus(fewer.arena, &self->optional, kept);
    whittle_cl_build *builds = whittle_arena_copy(fewer.arena, fewer.commands, 2, sizeof *builds);
    whittle_comparison comparison;

    for (whittle_side side = 0; side < 2; side++)
        builds[side].options = whittle_call_minus(fewer.arena, &builds[side].options, &dropped);
    fewer.commands = builds;
    WHITTLE_TRY(whittle_subject_shows(&fewer, &comparison, error));
    *fails = comparison == WHITTLE_SAME_FAILURE;
    if (*fails)
        *self->result = fewer;
    return WHITTLE_OK;
}

/* The level stays, since it is what the report is about. So does a macro that the source names:
 * without it, the source may say something that no check has seen. */
static whittle_status drop_options(whittle_subject *result, whittle_error *error)
{
    whittle_arena *arena = result->arena;
    dropping self = { .result = result };
    for (whittle_side side = 0; side < 2; side++) {
        WHITTLE_EACH (option, &options_of(result, side)->arguments) {
            const char *value = whittle_cl_option_value(arena, option);
            const char *name = whittle_format(arena, "%.*s", (int)strcspn(value, "=("), value);
            if (!whittle_call_has(&self.optional, option) &&
                !((option->roles & WHITTLE_ROLE_MACRO) &&
                  whittle_cl_mentions(arena, result->files, name)))
                WHITTLE_PUSH(arena, &self.optional.arguments, *option);
        }
    }
    whittle_call kept = self.optional;
    return whittle_options_drop(result, &kept, WHITTLE_ROLE_LEVEL, fails_with, &self, error);
}

static whittle_status survey_levels(whittle_subject *result, whittle_finding *finding,
                                    whittle_error *error)
{
    static const char *const names[] = { "default", WHITTLE_NO_OPTIMISATION };
    const whittle_call *own = options_of(result, WHITTLE_FAILING);
    bool disabled = whittle_call_find(own, WHITTLE_NO_OPTIMISATION) != NULL;
    whittle_call other = whittle_cl_options_other_level(result->arena, own);
    whittle_setup setup = whittle_kernel_setup(result, &other);

    WHITTLE_PUSH(result->arena, &finding->failing_levels, names[disabled]);
    return whittle_survey_setup(result, &setup, names[!disabled], &finding->failing_levels,
                                &finding->working_levels, error);
}

/* What the host program runs under, with a space after it. */
static const char *host_wrapper(const whittle_subject *subject)
{
    whittle_arena *arena = subject->arena;
    const whittle_cl_build *build = &((const whittle_cl_build *)subject->commands)[WHITTLE_FAILING];
    if (failure_of(subject)->kind == WHITTLE_FAILURE_FAULT)
        return whittle_format(
            arena, "oclgrind %s ",
            whittle_oclgrind_checks(arena, &whittle_kernel_of(subject)->oclgrind));
    if (whittle_oclgrind_is_device(build))
        return "oclgrind ";
    return build->environment.count
               ? whittle_format(arena, "env %s ", whittle_shell_join(arena, &build->environment))
               : "";
}

static const char *script_guards(const whittle_subject *subject)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    whittle_arena *arena = subject->arena;
    whittle_call options = whittle_cl_options_plain(arena, options_of(subject, WHITTLE_WORKING));
    whittle_buffer lines = { .arena = arena };

    options = whittle_oclgrind_options(arena, &options);
    options = whittle_call_append(arena, &options, "-w");
    whittle_buffer_format(&lines,
                          "timeout 60 oclgrind-kernel %s \\\n"
                          "    --build-options %s " WHITTLE_LAUNCH_NAME
                          " >/dev/null 2>\"$work/reports\" || exit 1\n",
                          whittle_oclgrind_checks(arena, &kernel->oclgrind),
                          whittle_shell_quote(arena, whittle_cl_options_line(arena, &options)));
    for (whittle_cl_defect kind = WHITTLE_CL_ACCESS; kind < WHITTLE_CL_BUILT_IN; kind++) {
        /* By its first line, a partial copy looks like any use of an uninitialised value. */
        bool is_ambiguous = kind == WHITTLE_CL_UNINITIALISED &&
                            whittle_oclgrind_saw(&kernel->reference, WHITTLE_CL_PARTIAL_COPY) &&
                            !whittle_oclgrind_saw(&kernel->reference, kind);
        if (!is_ambiguous)
            whittle_script_allow(&lines, &kernel->screen, &whittle_cl_defects[kind]);
    }
    return whittle_buffer_view(&lines).bytes;
}

/* A shell condition on what host.c printed and how it ended. */
static const char *script_condition(const whittle_subject *subject)
{
    whittle_arena *arena = subject->arena;
    const whittle_failure *failure = failure_of(subject);
    const whittle_defect *defect = whittle_oclgrind_proof(&whittle_kernel_of(subject)->reference);
    if (whittle_failure_is_hang(failure->kind))
        return "grep -q '^It does not end' \"$log\"";
    if (failure->kind == WHITTLE_FAILURE_FAULT)
        return whittle_format(arena, "grep -Eq %s \"$log\"",
                              whittle_shell_quote(arena, defect->kind->pattern));
    if (failure->kind == WHITTLE_FAILURE_NAN)
        return "grep -q '] = -\\{0,1\\}nan, expected' \"$log\"";
    if (failure->kind == WHITTLE_FAILURE_OUTPUT)
        return "grep -q '^The buffers differ' \"$log\"";
    if (failure->signature.patterns.count || failure->signature.signal)
        return whittle_signature_condition(arena, &failure->signature);
    if (failure->kind == WHITTLE_FAILURE_BUILD_ERROR ||
        subject->sides[WHITTLE_FAILING].outcome.code == WHITTLE_LAUNCHER_RUN_ERROR) {
        const char *text = failure->signature.text, *gap = strstr(text, "...");
        const char *start = gap ? whittle_format(arena, "%.*s", (int)(gap - text), text) : text;
        return whittle_format(arena, "[ \"$status\" -eq 1 ] && grep -Fq -e %s \"$log\"",
                              whittle_shell_quote(arena, start));
    }
    return "[ \"$status\" -ne 0 ]";
}

static whittle_host host_of(const whittle_subject *subject)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    whittle_arena *arena = subject->arena;
    whittle_cl_build *builds = whittle_arena_copy(arena, subject->commands, 2, sizeof *builds);
    whittle_launch launch = whittle_kernel_launch(arena, subject->files);
    whittle_side measured = diagnosis->one_sided ? WHITTLE_FAILING : WHITTLE_WORKING;
    whittle_host host = {
        .files = subject->files,
        .extras = &diagnosis->input->extras,
        .links = kernel->launcher.links,
        .failure = failure_of(subject)->kind,
        .tolerance = kernel->tolerance,
        .hang_seconds = 2 * diagnosis->hang.most + 2,
        .entry = whittle_kernel_measured(subject, &launch, &subject->sides[measured]),
        .builds = builds,
        .two_drivers = !diagnosis->one_sided && whittle_kernel_has_two_drivers(subject),
    };

    WHITTLE_PUSH(arena, &host.sources, kernel->launcher.source);
    WHITTLE_EACH (unit, &kernel->launcher.units)
        if (whittle_fileset_find(subject->files, *unit))
            WHITTLE_PUSH(arena, &host.sources, *unit);
    for (whittle_side side = 0; side < (diagnosis->one_sided ? 1 : 2); side++) {
        host.reports[side] = whittle_launcher_report_of(&subject->sides[side]);
        if (host.failure == WHITTLE_FAILURE_FAULT || whittle_oclgrind_is_device(&builds[side]))
            builds[side].options = whittle_oclgrind_options(arena, &builds[side].options);
    }
    whittle_cl_build other = builds[WHITTLE_WORKING];
    other.device = builds[WHITTLE_FAILING].device;
    host.out_of_reach = host.two_drivers && (!whittle_cl_builds_meet(&other, builds) ||
                                             whittle_oclgrind_is_device(&builds[0]) ||
                                             whittle_oclgrind_is_device(&builds[1]));
    if (host.entry) {
        host.launch = whittle_launch_fit(arena, &launch, host.entry);
        whittle_launch_attach(&host.launch, host.extras);
        whittle_launch_settle(arena, &host.launch, host.extras);
    }
    return host;
}

/* Until the end, host.c passes the original's arguments, so it can only run its own copy of the
 * source. A test made of it would accept anything. So would one that has to compare a changed
 * kernel with recorded results. */
static whittle_status attach_files(whittle_subject subject, bool final, whittle_finding *finding,
                                   whittle_error *error)
{
    const whittle_kernel *kernel = whittle_kernel_of(&subject);
    whittle_arena *arena = subject.arena;
    whittle_fileset *attachments = &finding->attachments, fitted;
    const whittle_host host = host_of(&subject);
    if (host.entry && final) {
        *attachments = whittle_kernel_with_launch(arena, attachments, &host.launch);
        fitted = whittle_kernel_with_launch(arena, subject.files, &host.launch);
        subject.files = &fitted;
    }
    *attachments =
        whittle_fileset_with(arena, attachments, "host.c", whittle_host_write(arena, &host));

    bool guarded = kernel->screen.probe && host.entry && !host.links &&
                   strcmp(host.launch.program, kernel->launcher.source) == 0;
    whittle_script script = {
        .compiler = "cc",
        .body = whittle_format(
            arena,
            "$CC host.c -o host.bin -lOpenCL >\"$log\" 2>&1 || exit 1\n"
            "export POCL_CACHE_DIR=\"${POCL_CACHE_DIR:-$PWD/pocl-cache}\"\n"
            "timeout 600 %s./host.bin %s >\"$log\" 2>&1\n"
            "status=$?\n"
            "grep -q '^%s' \"$log\" || exit 1\n"
            "%s || exit 1\n",
            host_wrapper(&subject), final ? whittle_shell_join(arena, &host.sources) : "",
            host.entry ? WHITTLE_HOST_RUNNING : WHITTLE_HOST_BUILDING, script_condition(&subject)),
        .guards = guarded ? script_guards(&subject) : NULL,
        .without_test = !final || (host.out_of_reach && whittle_failure_in_results(host.failure)),
        .environment =
            whittle_driver_environment(arena, whittle_runner_folder(subject.diagnosis->runner)),
    };
    return whittle_scripts_publish(&subject, &script, finding, error);
}

static const char *describe_side(const whittle_subject *subject, whittle_side side)
{
    const whittle_strings *environment =
        &((const whittle_cl_build *)subject->commands)[side].environment;
    return whittle_format(subject->arena, "# clBuildProgram with \"%s\" on %s%s%s",
                          whittle_cl_options_line(subject->arena, options_of(subject, side)),
                          whittle_launcher_report_of(&subject->sides[side])->device,
                          environment->count ? ", with " : "",
                          whittle_shell_join(subject->arena, environment));
}

static void describe_commands(const whittle_subject *subject, whittle_finding *finding)
{
    whittle_arena *arena = subject->arena;
    const whittle_launcher_report *failing =
        whittle_launcher_report_of(&subject->sides[WHITTLE_FAILING]);
    const whittle_launcher_report *working =
        whittle_launcher_report_of(&subject->sides[WHITTLE_WORKING]);
    const char *options = whittle_cl_options_line(arena, options_of(subject, WHITTLE_FAILING));

    finding->title = whittle_format(arena, "OpenCL, built with %s: %s",
                                    *options ? options : "the default options", finding->signature);
    finding->target = failing->device;
    finding->tool_version = failing->versions;
    finding->failing_command =
        whittle_format(arena, "%s\ncc host.c -lOpenCL && %s./a.out",
                       describe_side(subject, WHITTLE_FAILING), host_wrapper(subject));
    if (subject->diagnosis->one_sided)
        return;
    finding->working_command = describe_side(subject, WHITTLE_WORKING);
    if (whittle_kernel_has_two_drivers(subject))
        finding->tool_version = whittle_format(arena, "Fails on:\n%s\nWorks on:\n%s",
                                               failing->versions, working->versions);
}

static void describe_results(const whittle_subject *subject, whittle_finding *finding)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    whittle_arena *arena = subject->arena;
    const whittle_observation *failing = &subject->sides[WHITTLE_FAILING];
    whittle_failure_kind kind = failure_of(subject)->kind;

    if (whittle_failure_in_results(kind)) {
        whittle_mismatch mismatch = whittle_kernel_compare(
            subject, &subject->sides[WHITTLE_WORKING], failing, kernel->tolerance);
        finding->expected = mismatch.expected;
        finding->actual = mismatch.actual;
        return;
    }
    if (kind == WHITTLE_FAILURE_FAULT) {
        whittle_match first;
        if (whittle_pattern_find(arena, kernel->oclgrind.report, failing->outcome.err, &first))
            finding->actual = whittle_text_copy(arena, first.groups[0]);
        finding->expected = whittle_text_of("Oclgrind reports nothing.\n");
        return;
    }
    finding->expected = whittle_text_of(
        whittle_failure_in_build(kind) ? "The program builds.\n" : "The kernel runs to its end.\n");
    const whittle_pattern *folders = whittle_pattern_of(arena, "(?<![\\w.])(?:/[^/\\s(:]+)+/");
    whittle_text log = whittle_pattern_replace(arena, folders, failing->outcome.err, "");
    const char *frames = strstr(log.bytes, WHITTLE_LAUNCHER_BACKTRACE);
    if (frames) {
        finding->backtrace = whittle_text_of(frames + strlen(WHITTLE_LAUNCHER_BACKTRACE));
        log.size = (size_t)(frames - log.bytes);
    }
    finding->actual = log.size ? whittle_text_copy(arena, log)
                               : whittle_text_of(whittle_format(arena, "%s\n", finding->signature));
}

static whittle_status describe(const whittle_subject *subject, bool final, whittle_finding *finding,
                               whittle_error *error)
{
    describe_commands(subject, finding);
    if (subject->sides[WHITTLE_FAILING].comparison == WHITTLE_SAME_FAILURE)
        describe_results(subject, finding);
    return attach_files(*subject, final, finding, error);
}

whittle_status whittle_kernel_describe(whittle_subject *original, whittle_finding *finding,
                                       whittle_error *error)
{
    return describe(original, false, finding, error);
}

whittle_status whittle_kernel_conclude(whittle_subject *result, whittle_finding *finding,
                                       whittle_error *error)
{
    whittle_comparison comparison = result->sides[WHITTLE_FAILING].comparison;
    if (!comparison)
        WHITTLE_TRY(whittle_subject_shows(result, &comparison, error));

    /* A race need not show in every run. Both sides have then run, which is all that host.c needs.
     */
    if (!result->sides[WHITTLE_FAILING].comparison)
        WHITTLE_TRY(whittle_subject_run_side(result, WHITTLE_FAILING, error));

    /* The scripts come first, since the time may not last for the searches. */
    WHITTLE_TRY(describe(result, true, finding, error));
    if (comparison != WHITTLE_SAME_FAILURE || failure_of(result)->kind == WHITTLE_FAILURE_FAULT)
        return WHITTLE_OK;
    const void *given = result->commands;
    WHITTLE_TRY(drop_options(result, error));
    if (result->commands != given)
        WHITTLE_TRY(describe(result, true, finding, error));
    return survey_levels(result, finding, error);
}
