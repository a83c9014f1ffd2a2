#include "modes/kernel/simulator.h"

#include "base/fs.h"
#include "modes/kernel/protocol.h"

#include <string.h>

/* A report of Oclgrind's is of the first kind that matches. The last two are compiler warnings. */
static const struct {
    const char *name, *pattern;
} kinds[WHITTLE_FLAWS] = {
    [WHITTLE_FLAW_OVERFLOW] = { "signed overflow", "(?s)\\AInvalid.*%" WHITTLE_MARK_OVERFLOW },
    [WHITTLE_FLAW_DIVISION] = { "a division by zero", "(?s)\\AInvalid.*%" WHITTLE_MARK_DIVISION },
    [WHITTLE_FLAW_CONVERSION] = { "a conversion to an integer that is out of range",
                                  "(?s)\\AInvalid.*%" WHITTLE_MARK_CONVERSION },
    [WHITTLE_FLAW_ACCESS] = { "an invalid memory access",
                              "^(Invalid (read|write)|Unaligned address|Index .* exceeds)" },
    [WHITTLE_FLAW_DIVERGENCE] = { "barrier divergence", "^Work-group divergence" },
    [WHITTLE_FLAW_RACE] = { "a data race", "data race at" },
    [WHITTLE_FLAW_UNINITIALISED] = { "the use of an uninitialised value",
                                     "^[A-Za-z ]*[Uu]ninitialized (value|address|index)" },
    [WHITTLE_FLAW_OTHER] = { "a misuse of a built-in function", "^[A-Z]" },
    [WHITTLE_FLAW_UNSEQUENCED] = { "an unsequenced modification",
                                   "^(.*):(\\d+):\\d+: warning: (?:multiple )?unsequenced" },
    [WHITTLE_FLAW_WARNING] = { "a warning of undefined behaviour",
                               "^(.*):(\\d+):\\d+: warning: (?:non-void function|incompatible|"
                               "implicit declaration|type specifier missing|overflow in expr|"
                               "address of stack|(?:division|remainder) by zero|array index|"
                               "implicit conversion of out of range|variable .* uninitialized)" },
};

const char *whittle_flaw_name(whittle_flaw flaw)
{
    return kinds[flaw].name;
}

const char *whittle_flaw_message(whittle_flaw flaw)
{
    return flaw >= WHITTLE_FLAW_ACCESS && flaw <= WHITTLE_FLAW_OTHER ? kinds[flaw].pattern : NULL;
}

whittle_simulator whittle_simulator_find(whittle_arena *arena)
{
    whittle_simulator simulator = {
        .path = whittle_path_search(arena, "oclgrind"),
        .report = whittle_pattern_of(arena, "^[A-Z].*\\n\\tKernel:.*\\n(?:\\t.*\\n)*"),
        .place = whittle_pattern_of(arena, "At line (\\d+)(?: \\(column \\d+\\))? of (.*):$"),

    };
    for (int flaw = 0; flaw < WHITTLE_FLAWS; flaw++)
        simulator.patterns[flaw] = whittle_pattern_of(arena, kinds[flaw].pattern);
    return simulator;
}

static void note_flaw(const whittle_bench *bench, whittle_simulation *simulation, whittle_flaw flaw,
                      whittle_text file, whittle_text line)
{
    if (!whittle_flaws_proven(simulation->flaws))
        simulation->first = flaw;
    simulation->flaws |= 1U << flaw;
    if (simulation->places[flaw] || !line.size)
        return;

    /* Oclgrind has one name for whatever source it is given. */
    const char *name = whittle_text_copy(bench->arena, file).bytes;
    name = strcmp(name, "input.cl") == 0 ? bench->launcher->source : name;
    name += whittle_starts_with(name, "./") ? 2 : 0;
    simulation->places[flaw] = whittle_format(bench->arena, "%s:%.*s", name, WHITTLE_SHOW(line));
}

static void read_flaws(const whittle_bench *bench, const whittle_simulator *simulator,
                       whittle_simulation *simulation)
{
    whittle_arena *arena = bench->arena;
    whittle_text log = simulation->run.outcome.err, rest = log;
    whittle_match report, place;
    while (whittle_pattern_next(arena, simulator->report, &rest, &report)) {
        whittle_flaw flaw = 0;
        while (flaw < WHITTLE_FLAW_OTHER &&
               !whittle_pattern_find(arena, simulator->patterns[flaw], report.groups[0], NULL))
            flaw++;
        if (!whittle_pattern_find(arena, simulator->place, report.groups[0], &place))
            place = (whittle_match){ 0 };
        note_flaw(bench, simulation, flaw, place.groups[2], place.groups[1]);
    }
    for (whittle_flaw flaw = WHITTLE_FLAW_UNSEQUENCED; flaw < WHITTLE_FLAWS; flaw++)
        if (whittle_pattern_find(arena, simulator->patterns[flaw], log, &place))
            note_flaw(bench, simulation, flaw, place.groups[1], place.groups[2]);
}

/* What follows such an error is the work of a simulator that has given up. */
#define GAVE_UP "OCLGRIND FATAL ERROR"

static whittle_status run(whittle_bench *bench, const whittle_simulator *simulator,
                          const whittle_fileset *files, whittle_strings checks, const char *option,
                          whittle_kernel_run *out)
{
    whittle_side side = {
        "Oclgrind", "", whittle_options_pick(bench->arena, &simulator->options, WHITTLE_OPTION_ANY)
    };
    if (option)
        WHITTLE_PUSH(bench->arena, &side.options, option);
    whittle_run_request request = { files, &side, simulator->patience };
    const char *words[] = { simulator->path, "--num-threads", "1", "--max-errors", "200" };
    for (size_t i = 0; i < WHITTLE_COUNT(words); i++)
        WHITTLE_PUSH(bench->arena, &request.simulator, words[i]);
    WHITTLE_EACH (check, &checks)
        WHITTLE_PUSH(bench->arena, &request.simulator, *check);
    WHITTLE_TRY(whittle_bench_run(bench, &request, out));

    const char *fatal = out->outcome.err.size ? strstr(out->outcome.err.bytes, GAVE_UP) : NULL;
    if (fatal) {
        fatal += strcspn(fatal, "\n");
        fatal += *fatal != '\0';
        out->symptom = WHITTLE_SYMPTOM_REFUSED;
        out->signature.text =
            whittle_format(bench->arena, "%.*s", (int)strcspn(fatal, "\n"), fatal);
    }
    return WHITTLE_OK;
}

whittle_status whittle_simulate(whittle_bench *bench, const whittle_simulator *simulator,
                                const whittle_fileset *files, whittle_simulation *out)
{
    whittle_strings checks = { 0 };
    WHITTLE_PUSH(bench->arena, &checks, "--data-races");
    if (simulator->uniform_writes)
        WHITTLE_PUSH(bench->arena, &checks, "--uniform-writes");
    if (simulator->uninitialised)
        WHITTLE_PUSH(bench->arena, &checks, "--uninitialized");

    *out = (whittle_simulation){ 0 };
    WHITTLE_TRY(run(bench, simulator, files, checks, WHITTLE_NO_OPTIMISATION, &out->run));
    out->finished = out->run.symptom == WHITTLE_SYMPTOM_NONE;
    if (out->run.symptom != WHITTLE_SYMPTOM_REFUSED)
        read_flaws(bench, simulator, out);
    return WHITTLE_OK;
}

whittle_status whittle_simulate_optimised(whittle_bench *bench, const whittle_simulator *simulator,
                                          const whittle_fileset *files, const char *option,
                                          whittle_kernel_run *out)
{
    return run(bench, simulator, files, (whittle_strings){ 0 }, option, out);
}
