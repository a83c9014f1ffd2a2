/* Drops the build options that the result does not need, and fills in the finding. */
#include "base/shell.h"
#include "diagnose/flags/options.h"
#include "modes/kernel/launcher/protocol.h"
#include "modes/kernel/probes/source.h"
#include "modes/kernel/report/scripts.h"

#include <string.h>

static const whittle_failure *failure_of(const whittle_subject *subject)
{
    return &subject->diagnosis->evidence.failure;
}

static const whittle_call *options_of(const whittle_subject *subject, whittle_side side)
{
    return &whittle_cl_builds_of(subject)[side].options;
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

static const char *describe_side(const whittle_subject *subject, whittle_side side)
{
    const whittle_strings *environment = &whittle_cl_builds_of(subject)[side].environment;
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
                       describe_side(subject, WHITTLE_FAILING), whittle_host_wrapper(subject));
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
    return whittle_kernel_attach(*subject, final, finding, error);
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
