#include "modes/kernel/device/oclgrind.h"

#include "base/fs.h"
#include "base/shell.h"
#include "modes/kernel/launcher/protocol.h"

#include <string.h>

#define KIND(what, report)                                                                         \
    {                                                                                              \
        .name = (what), .pattern = (report), .spreads = true                                       \
    }
#define MARKED "(?s)\\AInvalid.*%"
#define WARNED "^(.*):(\\d+):\\d+: warning: "

/* A report is of the first kind that matches, unless it is a partial copy. */
const whittle_defect_kind whittle_cl_defects[WHITTLE_CL_DEFECTS] = {
    [WHITTLE_CL_OVERFLOW] = KIND("signed overflow", MARKED WHITTLE_MARK_OVERFLOW),
    [WHITTLE_CL_DIVISION] = KIND("a division by zero", MARKED WHITTLE_MARK_DIVISION),
    [WHITTLE_CL_CONVERSION] =
        KIND("a conversion to an integer that is out of range", MARKED WHITTLE_MARK_CONVERSION),
    [WHITTLE_CL_ACCESS] = KIND("an invalid memory access",
                               "^(Invalid (read|write|memory)|Unaligned address|Index .* exceeds)"),
    [WHITTLE_CL_DIVERGENCE] = KIND("barrier divergence", "^Work-group divergence"),
    [WHITTLE_CL_RACE] = KIND("a data race", "data race at"),
    [WHITTLE_CL_UNINITIALISED] = KIND("the use of an uninitialised value",
                                      "^[A-Za-z ]*[Uu]ninitialized (value|address|index)"),
    [WHITTLE_CL_BUILT_IN] = KIND("a misuse of a built-in function", "^[A-Z]"),
    [WHITTLE_CL_PARTIAL_COPY] = { .name = "a copy of a struct that may not be wholly set",
                                  .pattern = "(?s)\\AUninitialized value written.*@llvm\\.memcpy",
                                  .mild = true,
                                  .spreads = true },
    [WHITTLE_CL_UNSEQUENCED] =
        KIND("an unsequenced modification", WARNED "(?:multiple )?unsequenced"),
    [WHITTLE_CL_WARNING] = { .name = "a warning of undefined behaviour",
                             .pattern = WARNED
                             "(?:non-void function|incompatible|"
                             "implicit declaration|type specifier missing|overflow in expr|"
                             "address of stack|(?:division|remainder) by zero|array index|"
                             "implicit conversion of out of range|variable .* uninitialized)",
                             .mild = true,
                             .spreads = true },
};

whittle_oclgrind whittle_oclgrind_find(whittle_arena *arena)
{
    whittle_oclgrind oclgrind = {
        .path = whittle_path_search(arena, "oclgrind"),
        .report = whittle_pattern_of(arena, "^[A-Z].*\\n\\tKernel:(?! " WHITTLE_MEASURE
                                            "$).*\\n(?:\\t.*\\n)*"),
        .place = whittle_pattern_of(arena, "At line (\\d+)(?: \\(column \\d+\\))? of (.*):$"),
    };
    for (int kind = 0; kind < WHITTLE_CL_DEFECTS; kind++)
        oclgrind.patterns[kind] = whittle_pattern_of(arena, whittle_cl_defects[kind].pattern);
    return oclgrind;
}

bool whittle_oclgrind_is_device(const whittle_cl_build *build)
{
    return strcasecmp(build->device, WHITTLE_OCLGRIND) == 0;
}

/* It has extensions on whose optional features are off, which OpenCL C 3.0 does not allow. */
whittle_call whittle_oclgrind_options(whittle_arena *arena, const whittle_call *options)
{
    return whittle_call_find(options, "-cl-std=CL3")
               ? whittle_call_append(arena, options, "-cl-ext=+all")
               : *options;
}

const char *whittle_oclgrind_checks(whittle_arena *arena, const whittle_oclgrind *oclgrind)
{
    return whittle_format(arena, "--num-threads 1 --data-races%s%s%s",
                          oclgrind->quick ? " --quick" : "",
                          oclgrind->uniform_writes ? " --uniform-writes" : "",
                          oclgrind->uninitialised ? " --uninitialized" : "");
}

bool whittle_oclgrind_saw(const whittle_observation *seen, whittle_cl_defect kind)
{
    return whittle_defects_count(&seen->defects, &whittle_cl_defects[kind]) > 0;
}

static void add_defect(whittle_arena *arena, const char *source, whittle_cl_defect kind,
                       whittle_text file, whittle_text line, whittle_observation *seen)
{
    if (whittle_oclgrind_saw(seen, kind))
        return;
    /* Oclgrind has one name for whatever source it is given. */
    const char *name =
        whittle_text_is(file, "input.cl") ? source : whittle_text_copy(arena, file).bytes;
    name += whittle_starts_with(name, "./") ? 2 : 0;
    whittle_defect defect = { .kind = &whittle_cl_defects[kind],
                              .message = whittle_cl_defects[kind].name };
    if (line.size)
        defect.location = whittle_format(arena, "%s:%.*s", name, WHITTLE_SHOW(line));
    WHITTLE_PUSH(arena, &seen->defects, defect);
}

static void read_defects(whittle_arena *arena, const whittle_oclgrind *oclgrind, const char *source,
                         whittle_observation *seen)
{
    whittle_text log = seen->outcome.err, rest = log;
    whittle_match report, place, copy = { 0 };
    bool copies = false;
    while (whittle_pattern_next(arena, oclgrind->report, &rest, &report)) {
        whittle_cl_defect kind = 0;
        while (kind < WHITTLE_CL_BUILT_IN &&
               !whittle_pattern_find(arena, oclgrind->patterns[kind], report.groups[0], NULL))
            kind++;
        if (!whittle_pattern_find(arena, oclgrind->place, report.groups[0], &place))
            place = (whittle_match){ 0 };
        if (!whittle_pattern_find(arena, oclgrind->patterns[WHITTLE_CL_PARTIAL_COPY],
                                  report.groups[0], NULL)) {
            add_defect(arena, source, kind, place.groups[2], place.groups[1], seen);
        } else if (!copies) {
            copies = true;
            copy = place;
        }
    }
    for (whittle_cl_defect kind = WHITTLE_CL_UNSEQUENCED; kind < WHITTLE_CL_DEFECTS; kind++)
        if (whittle_pattern_find(arena, oclgrind->patterns[kind], log, &place))
            add_defect(arena, source, kind, place.groups[1], place.groups[2], seen);
    if (copies)
        add_defect(arena, source, WHITTLE_CL_PARTIAL_COPY, copy.groups[2], copy.groups[1], seen);
}

whittle_status whittle_oclgrind_observe(const whittle_oclgrind *oclgrind,
                                        const whittle_launcher *launcher, whittle_subject *subject,
                                        whittle_launcher_job job, whittle_observation *out,
                                        whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    if (!oclgrind->path) {
        *out = (whittle_observation){ .obstacle = "Oclgrind is not installed" };
        return WHITTLE_OK;
    }
    job.build =
        (whittle_cl_build){ .device = "",
                            .options = whittle_oclgrind_options(arena, &job.build.options) };
    job.simulator = whittle_shell_split(
        arena,
        whittle_format(arena, "%s --max-errors 200 %s", whittle_shell_quote(arena, oclgrind->path),
                       job.checks ? whittle_oclgrind_checks(arena, oclgrind) : "--num-threads 1"));
    WHITTLE_TRY(whittle_launcher_observe(launcher, subject, &job, out, error));

    /* What follows this error is the work of a simulator that has given up. */
    const char *fatal =
        out->outcome.err.size ? strstr(out->outcome.err.bytes, "OCLGRIND FATAL ERROR") : NULL;
    if (fatal) {
        fatal += strcspn(fatal, "\n");
        fatal += *fatal != '\0';
        out->obstacle = whittle_format(arena, "%.*s", (int)strcspn(fatal, "\n"), fatal);
    }
    if (job.checks && !out->obstacle)
        read_defects(arena, oclgrind, launcher->source, out);
    if (!fatal && whittle_failure_is_hang(out->failure.kind))
        out->obstacle = "Oclgrind does not finish this launch in time";
    else if (out->obstacle || out->failure.kind)
        out->obstacle = whittle_format(arena, "Oclgrind cannot run this kernel: %s",
                                       out->obstacle ? out->obstacle : out->failure.signature.text);
    return WHITTLE_OK;
}

const whittle_defect *whittle_oclgrind_proof(const whittle_observation *seen)
{
    return seen->defects.count && !seen->defects.items->kind->mild ? seen->defects.items : NULL;
}

bool whittle_oclgrind_is_clean(const whittle_observation *seen)
{
    return !seen->obstacle && !whittle_oclgrind_proof(seen);
}

const char *whittle_oclgrind_phrase(whittle_arena *arena, const whittle_defect *defect)
{
    return whittle_format(arena, "%s at %s", defect->kind->name,
                          defect->location ? defect->location : "an unknown line");
}
