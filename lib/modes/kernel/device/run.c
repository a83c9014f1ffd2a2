/* Starts the launcher in a slot, reads its report, and names what went wrong. */
#include "modes/kernel/device/run.h"

#include "base/fs.h"
#include "base/helper.h"
#include "base/message.h"
#include "base/shell.h"
#include "modes/kernel/kernel.h"
#include "modes/kernel/launcher/protocol.h"

#include <string.h>
#include <unistd.h>

#define REPORT ".whittle-report"
#define CACHE ".whittle-cache"

enum {
    /* A GPU hangs without using the processor, so there is a limit on the clock too. It is
     * wide, so that a busy machine does not make a hang. */
    CLOCK_FACTOR = 4,
    CLOCK_MARGIN = 15,

    SIMULATED_REPEATS = 8, /* what one run of Oclgrind stands for, since it never varies */
    LISTING_SECONDS = 120,
    LONGEST_LOG = 2500
};

static const whittle_launcher_report no_report = { .versions = "", .device = "" };

bool whittle_cl_builds_meet(const whittle_cl_build *a, const whittle_cl_build *b)
{
    bool same = strcmp(a->device, b->device) == 0 && a->environment.count == b->environment.count;
    WHITTLE_EACH (variable, &a->environment)
        same &= whittle_strings_contain(&b->environment, *variable);
    return same;
}

whittle_status whittle_launcher_find(whittle_arena *arena, const char *helper_folder,
                                     whittle_launcher *out, whittle_error *error)
{
    *out = (whittle_launcher){ 0 };
    if (whittle_helper_find(arena, helper_folder, "whittle-launcher", &out->path, error))
        return whittle_fail(error, WHITTLE_ERR_SYSTEM,
                            "this whittle was built without OpenCL; install its headers and loader "
                            "(Debian: apt-get install ocl-icd-opencl-dev pocl-opencl-icd oclgrind) "
                            "and build again with -Dopencl=enabled");
    out->error_line = whittle_pattern_of(arena, "(?i)\\berror\\b ?:(?: \\S+:\\d+(?::\\d+)?"
                                                "(?: <Spelling=\\S+)?:)? *(\\S.*)$");
    out->quoted = whittle_pattern_of(arena, "'[^']*'|\"[^\"]*\"|\\b0x[0-9a-f]+|\\b\\d+\\b");
    return WHITTLE_OK;
}

static whittle_entry_point read_entry_point(whittle_arena *arena, whittle_reader *report)
{
    whittle_entry_point entry = { .name = whittle_message_text(report).bytes };
    for (int i = 0; i < WHITTLE_DIMENSIONS; i++)
        entry.required_group[i] = whittle_message_number(report);
    for (uint64_t left = whittle_message_number(report); left && !report->broken; left--) {
        whittle_parameter parameter = { .name = whittle_message_text(report).bytes };
        parameter.type = whittle_message_text(report).bytes;
        parameter.space = (whittle_space)whittle_message_number(report);
        parameter.is_const = whittle_message_number(report);
        size_t size = whittle_message_number(report);
        whittle_cl_type_read(arena, whittle_message_text(report).bytes, &parameter.layout);
        parameter.layout.size = size;
        WHITTLE_PUSH(arena, &entry.parameters, parameter);
    }
    return entry;
}

/* Returns whether the program was built. */
static bool read_report(whittle_arena *arena, whittle_text text, whittle_launcher_report *run,
                        unsigned *repeats)
{
    whittle_reader report = { .rest = text };
    if (!report.rest.size)
        return false;
    run->versions = whittle_message_text(&report).bytes;
    run->device = whittle_message_text(&report).bytes;
    if (!report.rest.size)
        return false;
    for (uint64_t left = whittle_message_number(&report); left && !report.broken; left--)
        WHITTLE_PUSH(arena, &run->entries, read_entry_point(arena, &report));
    run->checked_arithmetic = whittle_message_number(&report);
    *repeats = (unsigned)whittle_message_number(&report);
    while (report.rest.size && !report.broken) {
        whittle_dump dump = { .name = whittle_message_text(&report).bytes };
        dump.bytes = whittle_message_text(&report);
        WHITTLE_PUSH(arena, &run->dumps, dump);
    }
    return true;
}

static const char *last_line(whittle_arena *arena, whittle_text text)
{
    whittle_text line, last = whittle_text_of("");
    while (whittle_text_next_line(&text, &line))
        if (line.size)
            last = line;
    return whittle_text_copy(arena, last).bytes;
}

static whittle_signature last_words(whittle_arena *arena, whittle_text log)
{
    return whittle_signature_of_error(arena, whittle_text_of(last_line(arena, log)), NULL, NULL);
}

static whittle_signature error_signature(const whittle_launcher *launcher, whittle_arena *arena,
                                         whittle_text log)
{
    whittle_match match;
    if (!whittle_pattern_find(arena, launcher->error_line, log, &match))
        return last_words(arena, log);
    return whittle_signature_of_error(arena, match.groups[1], launcher->quoted, "...");
}

/* The innermost frame of the driver; NULL if it is not known. */
static const char *faulting_frame(const whittle_launcher *launcher, whittle_arena *arena,
                                  const char *backtrace)
{
    whittle_frames frames =
        whittle_signature_frames(arena, launcher->rules, whittle_text_of(backtrace), 0);

    WHITTLE_EACH (frame, &frames.all) {
        const char *module = whittle_path_base(frame->module);
        if (strstr(frame->module, CACHE))
            return NULL; /* the kernel's own code, which moves */
        if (strcmp(module, "whittle-launcher") != 0)
            return whittle_format(arena, "%s(%s)", module, frame->place);
    }
    return NULL;
}

static whittle_signature crash_signature(const whittle_launcher *launcher, whittle_arena *arena,
                                         const whittle_outcome *outcome)
{
    /* The shared rules know compilers' own last words, but not our frames. */
    whittle_outcome words = *outcome;
    const char *frames = strstr(words.err.bytes, WHITTLE_LAUNCHER_BACKTRACE);
    if (frames)
        words.err = whittle_text_copy(
            arena, (whittle_text){ words.err.bytes, (size_t)(frames - words.err.bytes) });

    whittle_signature signature;
    if (!whittle_signature_extract(arena, launcher->rules, &words, &signature))
        return (whittle_signature){
            .text = outcome->ending == WHITTLE_OUT_OF_ROOM
                        ? "it passes the limit on memory or output"
                        : whittle_format(arena, "the driver exits with status %d", outcome->code),
            .weak = true
        };
    const char *frame = signature.weak && frames ? faulting_frame(launcher, arena, frames) : NULL;
    if (frame) {
        signature.text = whittle_format(arena, "%s in %s", signature.text, frame);
        signature.weak = false;
    }
    return signature;
}

static whittle_status launcher_failed(whittle_arena *arena, const whittle_outcome *outcome,
                                      whittle_error *error)
{
    whittle_text message = outcome->err;
    while (message.size && message.bytes[message.size - 1] == '\n')
        message.size--;
    if (outcome->ending == WHITTLE_EXITED && outcome->code == WHITTLE_LAUNCHER_NO_DEVICE)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "%.*s", WHITTLE_SHOW(message));
    return whittle_fail(error, WHITTLE_ERR_SYSTEM, "cannot use OpenCL: %s",
                        whittle_launcher_log(arena, &(whittle_observation){ .outcome = *outcome }));
}

static whittle_status classify(const whittle_launcher *launcher, whittle_arena *arena, bool built,
                               whittle_observation *seen, whittle_error *error)
{
    const whittle_outcome *outcome = &seen->outcome;
    whittle_failure *failure = &seen->failure;
    int status = outcome->ending == WHITTLE_EXITED ? outcome->code : -1;
    if (outcome->ending == WHITTLE_OUT_OF_TIME || outcome->ending == WHITTLE_OUT_OF_CPU) {
        failure->kind = built ? WHITTLE_FAILURE_HANG : WHITTLE_FAILURE_BUILD_HANG;
    } else if (status == WHITTLE_LAUNCHER_BROKEN || !*whittle_launcher_report_of(seen)->device) {
        return launcher_failed(arena, outcome, error);
    } else if (status == WHITTLE_LAUNCHER_BAD_OPTIONS || status == WHITTLE_LAUNCHER_BAD_LAUNCH) {
        seen->obstacle = last_line(arena, outcome->err);
    } else if (status == WHITTLE_LAUNCHER_BUILD_ERROR) {
        failure->kind = WHITTLE_FAILURE_BUILD_ERROR;
        failure->signature = error_signature(launcher, arena, outcome->err);
    } else if (status == WHITTLE_LAUNCHER_RUN_ERROR) {
        failure->kind = WHITTLE_FAILURE_SIGNAL;
        failure->signature = last_words(arena, outcome->err);
    } else if (status != 0 || !built) {
        failure->kind = built ? WHITTLE_FAILURE_SIGNAL : WHITTLE_FAILURE_BUILD_CRASH;
        failure->signature = crash_signature(launcher, arena, outcome);
    }
    return WHITTLE_OK;
}

whittle_strings whittle_driver_environment(whittle_arena *arena, const char *cache_folder)
{
    whittle_strings environment = whittle_shell_split(
        arena, "CUDA_CACHE_DISABLE=1 MESA_SHADER_CACHE_DISABLE=true NEO_CACHE_PERSISTENT=0");
    WHITTLE_PUSH(arena, &environment,
                 whittle_format(arena, "POCL_CACHE_DIR=%s/" CACHE, cache_folder));
    return environment;
}

void whittle_launcher_add_sources(const whittle_launcher *launcher, const whittle_subject *subject,
                                  whittle_strings *out)
{
    WHITTLE_PUSH(subject->arena, out, launcher->source);
    WHITTLE_EACH (unit, &launcher->units)
        if (whittle_fileset_find(subject->files, *unit))
            WHITTLE_PUSH(subject->arena, out, *unit);
}

static whittle_strings words_of(const whittle_launcher *launcher, const whittle_subject *subject,
                                const whittle_launcher_job *job, const char *report)
{
    whittle_arena *arena = subject->arena;
    const char steps[] = { launcher->links ? WHITTLE_STEP_LINK : '-',
                           job->measures ? WHITTLE_STEP_MEASURE : '-',
                           job->simulator.count ? WHITTLE_STEP_CHECK : '-',
                           subject->explains && !job->simulator.count ? WHITTLE_STEP_REPEAT : '-',
                           '\0' };
    const char *words[] = {
        whittle_format(arena, "-%s", steps),
        job->build.device,
        whittle_cl_options_line(arena, &job->build.options),
        report,
        whittle_fileset_find(subject->files, WHITTLE_LAUNCH_NAME) ? WHITTLE_LAUNCH_NAME : "",
    };
    whittle_strings arguments = { 0 };
    for (size_t i = 0; i < WHITTLE_COUNT(words); i++)
        WHITTLE_PUSH(arena, &arguments, words[i]);
    whittle_launcher_add_sources(launcher, subject, &arguments);
    return arguments;
}

/* A candidate is built by a driver that has built others. What is confirmed or reported comes from
 * a fresh one. Oclgrind starts quickly, and would take the driver's place. */
static whittle_status execute(const whittle_launcher *launcher, whittle_subject *subject,
                              const whittle_launcher_job *job, whittle_strings words,
                              whittle_command command, whittle_outcome *out, whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    whittle_subject ordered = *subject;

    WHITTLE_APPEND(arena, &command.arguments, &job->simulator);
    WHITTLE_PUSH(arena, &command.arguments, launcher->path);
    command.resident = !job->simulator.count && !subject->explains && !subject->confirming;
    if (command.resident) {
        whittle_buffer order = { .arena = arena };
        whittle_message_put_strings(&order, &words);
        whittle_fileset files = whittle_fileset_with(arena, subject->files, WHITTLE_LAUNCHER_ORDER,
                                                     whittle_buffer_view(&order));
        ordered.files = whittle_arena_copy(arena, &files, 1, sizeof files);
        WHITTLE_PUSH(arena, &command.arguments, "stay");
        WHITTLE_PUSH(arena, &command.arguments, job->build.device);
    } else {
        WHITTLE_APPEND(arena, &command.arguments, &words);
    }
    whittle_status status = whittle_subject_execute(&ordered, &command, out, error);
    subject->time_spent = ordered.time_spent;
    return status;
}

whittle_status whittle_launcher_observe(const whittle_launcher *launcher, whittle_subject *subject,
                                        const whittle_launcher_job *job, whittle_observation *out,
                                        whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    *out = (whittle_observation){ 0 };
    if (!whittle_fileset_find(subject->files, launcher->source)) {
        out->obstacle = "there is no program";
        return WHITTLE_OK;
    }

    /* A diagnosis runs few programs, each several times, so its runs share a cache. */
    const char *outbox = whittle_slot_outbox(subject->slot);
    const char *cache =
        subject->explains ? whittle_runner_folder(subject->diagnosis->runner) : outbox;
    const char *path = whittle_path_join(arena, outbox, REPORT);
    whittle_command command = { .environment = whittle_driver_environment(arena, cache),
                                .cpu_limit = job->cpu_limit,
                                .time_limit = job->cpu_limit * CLOCK_FACTOR + CLOCK_MARGIN };
    WHITTLE_PUSH(arena, &command.environment, "LC_ALL=C");
    WHITTLE_APPEND(arena, &command.environment, &job->build.environment);
    WHITTLE_TRY(execute(launcher, subject, job, words_of(launcher, subject, job, path), command,
                        &out->outcome, error));

    whittle_text text = { 0 };
    whittle_launcher_report *report = whittle_arena_copy(arena, &no_report, 1, sizeof no_report);
    if (access(path, F_OK) == 0)
        WHITTLE_TRY(whittle_file_read(arena, path, &text, error));
    out->details = report;
    bool built = read_report(arena, text, report, &out->runs_alike);
    if (job->simulator.count)
        out->runs_alike = SIMULATED_REPEATS;
    return classify(launcher, arena, built, out, error);
}

const whittle_launcher_report *whittle_launcher_report_of(const whittle_observation *seen)
{
    return seen->details ? seen->details : &no_report;
}

double whittle_launcher_seconds(const whittle_observation *seen)
{
    return WHITTLE_MAX(seen->outcome.cpu_seconds,
                       (seen->outcome.seconds - CLOCK_MARGIN / 2.0) / CLOCK_FACTOR);
}

const char *whittle_launcher_log(whittle_arena *arena, const whittle_observation *seen)
{
    whittle_text log = seen->outcome.err;
    const char *hint = whittle_outcome_hint(arena, &seen->outcome);
    if (!log.size)
        return whittle_outcome_describe(arena, &seen->outcome);
    return whittle_format(arena, "%.*s%s%s", (int)WHITTLE_MIN(log.size - 1, LONGEST_LOG), log.bytes,
                          hint ? "\n" : "", hint ? hint : "");
}

whittle_status whittle_kernel_devices(whittle_arena *arena, whittle_runner *runner,
                                      const char *helper_folder, whittle_strings *out,
                                      whittle_error *error)
{
    whittle_launcher launcher;
    WHITTLE_TRY(whittle_launcher_find(arena, helper_folder, &launcher, error));
    whittle_command command = { .environment = whittle_driver_environment(
                                    arena, whittle_runner_folder(runner)),
                                .time_limit = LISTING_SECONDS };
    WHITTLE_PUSH(arena, &command.arguments, launcher.path);
    WHITTLE_PUSH(arena, &command.arguments, "list");

    whittle_outcome outcome;
    WHITTLE_TRY(whittle_run_once(arena, runner, NULL, NULL, &command, &outcome, error));
    if (!whittle_outcome_succeeded(&outcome))
        return launcher_failed(arena, &outcome, error);

    *out = (whittle_strings){ 0 };
    for (whittle_text line; whittle_text_next_line(&outcome.out, &line);)
        WHITTLE_PUSH(arena, out, whittle_text_copy(arena, line).bytes);
    return WHITTLE_OK;
}
