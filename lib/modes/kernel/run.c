/* Starts the launcher in a slot, reads its report, and names what went wrong. */
#include "modes/kernel/run.h"

#include "base/fs.h"
#include "base/helper.h"
#include "base/message.h"
#include "modes/kernel/kernel.h"
#include "modes/kernel/protocol.h"

#include <string.h>
#include <unistd.h>

#define REPORT ".whittle-report"
#define CACHE ".whittle-cache"

enum {
    /* A GPU hangs without using the processor, so patience has a limit on the clock too. It is
     * wide, so that a busy machine does not make a hang. */
    CLOCK_FACTOR = 4,
    CLOCK_MARGIN = 15,

    LONGEST_STORY = 2500
};

whittle_status whittle_launcher_find(whittle_arena *arena, const char *helper_folder,
                                     whittle_launcher *out, whittle_error *error)
{
    *out = (whittle_launcher){ 0 };
    if (whittle_helper_find(arena, helper_folder, "whittle-launcher", &out->path, error))
        return whittle_fail(error, WHITTLE_ERR_SYSTEM,
                            "this whittle was built without OpenCL; install its headers and loader "
                            "(Debian: apt-get install ocl-icd-opencl-dev pocl-opencl-icd oclgrind) "
                            "and build again with -Dopencl=enabled");
    out->rules = whittle_signature_rules_new(arena);
    out->error_line = whittle_pattern_of(arena, "(?i)\\berror\\b ?:(?: \\S+:\\d+(?::\\d+)?"
                                                "(?: <Spelling=\\S+)?:)? *(\\S.*)$");
    out->quoted = whittle_pattern_of(arena, "'[^']*'|\"[^\"]*\"|\\b0x[0-9a-f]+|\\b\\d+\\b");
    out->frame = whittle_pattern_of(arena, "^(.*?)([^/(\\n]+)\\((.*)\\)\\[0x[0-9a-f]+\\]$");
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
        WHITTLE_PUSH(arena, &entry.parameters, parameter);
    }
    return entry;
}

/* Returns whether the program was built. */
static bool read_report(whittle_arena *arena, whittle_text text, whittle_kernel_run *run)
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

/* The first error, without the names and numbers that change as the program shrinks. */
static const char *error_signature(const whittle_bench *bench, whittle_text log)
{
    whittle_match match;
    if (!whittle_pattern_find(bench->arena, bench->launcher->error_line, log, &match))
        return last_line(bench->arena, log);
    return whittle_pattern_replace(bench->arena, bench->launcher->quoted, match.groups[1], "...")
        .bytes;
}

/* The innermost frame of the driver; NULL if it is not known. */
static const char *faulting_frame(const whittle_bench *bench, whittle_text log)
{
    whittle_match match;
    const char *frames = strstr(log.bytes, WHITTLE_LAUNCHER_BACKTRACE);
    whittle_text rest = whittle_text_of(frames ? frames : "");
    while (whittle_pattern_next(bench->arena, bench->launcher->frame, &rest, &match)) {
        whittle_text module = match.groups[2];
        if (whittle_text_contains(match.groups[1], CACHE))
            return NULL; /* the kernel's own code, which moves */
        if (!whittle_text_is(module, "whittle-launcher") &&
            !whittle_text_contains(module, "libc.so") && !whittle_text_contains(module, "san.so"))
            return whittle_format(bench->arena, "%.*s(%.*s)", WHITTLE_SHOW(module),
                                  WHITTLE_SHOW(match.groups[3]));
    }
    return NULL;
}

static whittle_signature crash_signature(const whittle_bench *bench, const whittle_outcome *outcome)
{
    /* The shared rules know compilers' own last words, but not our frames. */
    whittle_outcome words = *outcome;
    const char *frames = strstr(words.err.bytes, WHITTLE_LAUNCHER_BACKTRACE);
    if (frames)
        words.err = whittle_text_copy(
            bench->arena, (whittle_text){ words.err.bytes, (size_t)(frames - words.err.bytes) });

    whittle_signature signature;
    if (!whittle_signature_extract(bench->arena, bench->launcher->rules, &words, &signature))
        return (whittle_signature){ .text = outcome->ending == WHITTLE_OUT_OF_ROOM
                                                ? "it passes the limit on memory or output"
                                                : whittle_format(bench->arena,
                                                                 "the driver exits with status %d",
                                                                 outcome->code),
                                    .weak = true };
    const char *frame = signature.weak ? faulting_frame(bench, outcome->err) : NULL;
    if (frame) {
        signature.text = whittle_format(bench->arena, "%s in %s", signature.text, frame);
        signature.weak = false;
    }
    return signature;
}

static whittle_status launcher_failed(const whittle_outcome *outcome, whittle_error *error)
{
    whittle_text message = outcome->err;
    while (message.size && message.bytes[message.size - 1] == '\n')
        message.size--;
    if (outcome->ending == WHITTLE_INTERRUPTED)
        return whittle_fail(error, WHITTLE_ERR_CANCELLED, "cancelled");
    if (outcome->ending == WHITTLE_EXITED && outcome->code == WHITTLE_LAUNCHER_NO_DEVICE)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "%.*s", WHITTLE_SHOW(message));
    return whittle_fail(
        error, WHITTLE_ERR_SYSTEM, "cannot use OpenCL: %.*s",
        WHITTLE_SHOW(message.size ? message : whittle_text_of("the launcher died")));
}

static whittle_status classify(const whittle_bench *bench, bool built, whittle_kernel_run *run)
{
    const whittle_outcome *outcome = &run->outcome;
    int status = outcome->ending == WHITTLE_EXITED ? outcome->code : -1;
    if (outcome->ending == WHITTLE_OUT_OF_TIME || outcome->ending == WHITTLE_OUT_OF_CPU) {
        run->symptom = built ? WHITTLE_SYMPTOM_HANG : WHITTLE_SYMPTOM_BUILD_HANG;
        run->signature.text = built ? "the kernel does not end" : "the build does not end";
    } else if (outcome->ending == WHITTLE_INTERRUPTED || status == WHITTLE_LAUNCHER_BROKEN ||
               !*run->device) {
        return launcher_failed(outcome, bench->error);
    } else if (status == WHITTLE_LAUNCHER_BAD_OPTIONS || status == WHITTLE_LAUNCHER_BAD_LAUNCH) {
        run->symptom = WHITTLE_SYMPTOM_REFUSED;
        run->signature.text = last_line(bench->arena, outcome->err);
    } else if (status == WHITTLE_LAUNCHER_BUILD_ERROR) {
        run->symptom = WHITTLE_SYMPTOM_BUILD_ERROR;
        run->signature.text = error_signature(bench, outcome->err);
    } else if (status == WHITTLE_LAUNCHER_RUN_ERROR) {
        run->symptom = WHITTLE_SYMPTOM_CRASH;
        run->signature.text = last_line(bench->arena, outcome->err);
    } else if (status != 0 || !built) {
        run->symptom = built ? WHITTLE_SYMPTOM_CRASH : WHITTLE_SYMPTOM_BUILD_CRASH;
        run->signature = crash_signature(bench, outcome);
    }
    return WHITTLE_OK;
}

static whittle_command make_command(const whittle_bench *bench, const whittle_run_request *request)
{
    whittle_arena *arena = bench->arena;
    const whittle_launcher *launcher = bench->launcher;
    bool runs = launcher->launch && whittle_fileset_find(request->files, launcher->launch);
    whittle_command command = { .cpu_limit = request->patience,
                                .time_limit = request->patience * CLOCK_FACTOR + CLOCK_MARGIN };
    WHITTLE_EACH (word, &request->simulator)
        WHITTLE_PUSH(arena, &command.arguments, *word);
    const char *words[] = {
        launcher->path,        !runs ? "build" : request->simulator.count ? "check" : "run",
        request->side->device, whittle_options_line(arena, &request->side->options),
        launcher->source,      REPORT,
        launcher->launch,
    };
    for (size_t i = 0; i < WHITTLE_COUNT(words) - !runs; i++)
        WHITTLE_PUSH(arena, &command.arguments, words[i]);

    /* Thousands of candidates are not to fill the caches in the user's home folder. */
    const char *environment[] = {
        whittle_format(arena, "POCL_CACHE_DIR=%s/" CACHE,
                       bench->cache_folder ? bench->cache_folder
                                           : whittle_slot_folder(bench->slot)),
        "CUDA_CACHE_DISABLE=1",
        "MESA_SHADER_CACHE_DISABLE=true",
        "NEO_CACHE_PERSISTENT=0",
        "LC_ALL=C",
    };
    for (size_t i = 0; i < WHITTLE_COUNT(environment); i++)
        WHITTLE_PUSH(arena, &command.environment, environment[i]);
    return command;
}

whittle_status whittle_bench_run(whittle_bench *bench, const whittle_run_request *request,
                                 whittle_kernel_run *out)
{
    *out = (whittle_kernel_run){ .signature.text = "", .versions = "", .device = "" };
    if (!whittle_fileset_find(request->files, bench->launcher->source)) {
        out->symptom = WHITTLE_SYMPTOM_REFUSED;
        return WHITTLE_OK;
    }
    whittle_command command = make_command(bench, request);
    bool hurried = bench->time_limit > 0 && bench->time_limit < command.time_limit;
    if (hurried)
        command.time_limit = bench->time_limit;
    WHITTLE_TRY(
        whittle_slot_fill(bench->slot, bench->launcher->input, request->files, bench->error));
    WHITTLE_TRY(whittle_slot_run(bench->slot, bench->arena, &command, &out->outcome, bench->error));
    bench->out_of_time |= hurried && out->outcome.ending == WHITTLE_OUT_OF_TIME;

    whittle_text report = { 0 };
    const char *path = whittle_path_join(bench->arena, whittle_slot_folder(bench->slot), REPORT);
    if (access(path, F_OK) == 0)
        WHITTLE_TRY(whittle_file_read(bench->arena, path, &report, bench->error));
    return classify(bench, read_report(bench->arena, report, out), out);
}

double whittle_run_effort(const whittle_kernel_run *run)
{
    return WHITTLE_MAX(run->outcome.cpu_seconds,
                       (run->outcome.seconds - CLOCK_MARGIN / 2.0) / CLOCK_FACTOR);
}

const char *whittle_run_story(whittle_arena *arena, const whittle_kernel_run *run)
{
    whittle_text log = run->outcome.err;
    if (!log.size)
        return run->signature.text;
    return whittle_format(arena, "%.*s", (int)WHITTLE_MIN(log.size - 1, LONGEST_STORY), log.bytes);
}

whittle_status whittle_kernel_devices(whittle_arena *arena, whittle_runner *runner,
                                      const char *helper_folder, whittle_strings *out,
                                      whittle_error *error)
{
    whittle_launcher launcher;
    WHITTLE_TRY(whittle_launcher_find(arena, helper_folder, &launcher, error));
    whittle_command command = { .time_limit = 120 };
    WHITTLE_PUSH(arena, &command.arguments, launcher.path);
    WHITTLE_PUSH(arena, &command.arguments, "list");
    WHITTLE_PUSH(arena, &command.environment,
                 whittle_format(arena, "POCL_CACHE_DIR=%s/" CACHE, whittle_runner_folder(runner)));

    whittle_outcome outcome;
    whittle_arena *holding = whittle_arena_new(arena);
    whittle_slot *slot = whittle_slot_hold(holding, runner);
    whittle_status status = whittle_slot_run(slot, arena, &command, &outcome, error);
    whittle_arena_free(holding);
    WHITTLE_TRY(status);
    if (outcome.ending != WHITTLE_EXITED || outcome.code != 0)
        return launcher_failed(&outcome, error);

    *out = (whittle_strings){ 0 };
    for (whittle_text line; whittle_text_next_line(&outcome.out, &line);)
        WHITTLE_PUSH(arena, out, whittle_text_copy(arena, line).bytes);
    return WHITTLE_OK;
}
