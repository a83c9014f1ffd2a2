#include "modes/kernel/device/oclgrind.h"
#include "modes/kernel/verdict/rules.h"
#include "support/support.h"

#include <string.h>

#define HAS(topic, result)                                                                         \
    {                                                                                              \
        WHITTLE_CL_##topic, WHITTLE_PROBE_##result                                                 \
    }
#define CLEAN HAS(SIMULATION, CLEAN), HAS(SECOND_RUN, AGREES), HAS(REFERENCE, AGREES)
#define ROW(title, kind, verdict, words)                                                           \
    .name = (title), .failure = WHITTLE_FAILURE_##kind, .cause = WHITTLE_CAUSE_##verdict,          \
    .says = (words)

static const struct row {
    const char *name, *says;
    whittle_failure_kind failure;
    whittle_cause cause;
    unsigned features;
    struct {
        int topic;
        whittle_probe_result result;
    } probes[6];
    const whittle_defect_kind *defect;
} rows[] = {
    { ROW("a crash in the build", BUILD_CRASH, COMPILER_BUG, "must not crash"),
      .probes = { HAS(CONFIGURATION, CURES) } },
    { ROW("an error from a macro", BUILD_ERROR, CONFIGURATION, "other side's macros"),
      .probes = { HAS(CONFIGURATION, CURES) } },
    { ROW("an error from the level", BUILD_ERROR, COMPILER_BUG, "same driver") },
    { ROW("an error on one device", BUILD_ERROR, UNKNOWN, "extension"),
      .features = WHITTLE_CL_TWO_DEVICES },
    { ROW("an error on both sides", BUILD_ERROR, UNKNOWN, "extension"),
      .features = WHITTLE_CL_ONE_SIDED },

    { ROW("a defect outranks a cure", OUTPUT, UNDEFINED_BEHAVIOUR, "a data race at k.cl:5"),
      .probes = { HAS(SIMULATION, FOUND), HAS(CONFIGURATION, CURES) },
      .defect = &whittle_cl_defects[WHITTLE_CL_RACE] },
    { ROW("a defect on a guessed launch", FAULT, UNDEFINED_BEHAVIOUR, "all the data"),
      .features = WHITTLE_CL_DERIVED, .probes = { HAS(SIMULATION, FOUND) },
      .defect = &whittle_cl_defects[WHITTLE_CL_DIVERGENCE] },
    { ROW("a defect on a cut launch", OUTPUT, UNKNOWN, "cut down"), .features = WHITTLE_CL_UNPROVEN,
      .probes = { HAS(SIMULATION, FOUND) }, .defect = &whittle_cl_defects[WHITTLE_CL_RACE] },
    { ROW("padding or a member", OUTPUT, UNKNOWN, "padding"), .probes = { CLEAN },
      .defect = &whittle_cl_defects[WHITTLE_CL_PARTIAL_COPY] },
    { ROW("a warning proves nothing", OUTPUT, COMPILER_BUG, "no fault"),
      .probes = { CLEAN, HAS(CHECK, FOUND) }, .defect = &whittle_cl_defects[WHITTLE_CL_WARNING] },
    { ROW("type punning", OUTPUT, UNDEFINED_BEHAVIOUR, "another type"),
      .probes = { CLEAN, HAS(OPTIMISER, DISAGREES), HAS(ALIASING, CURES) } },

    { ROW("other macros", OUTPUT, CONFIGURATION, "different programs"),
      .features = WHITTLE_CL_FLOATS,
      .probes = { CLEAN, HAS(CONFIGURATION, CURES), HAS(MATH, CURES) } },
    { ROW("other macros, unchecked", OUTPUT, CONFIGURATION, "not checked"),
      .probes = { HAS(SIMULATION, NOT_RUN), HAS(CONFIGURATION, CURES) } },
    { ROW("relaxed math", NAN, FLOATING_POINT, "rearrange"), .features = WHITTLE_CL_FLOATS,
      .probes = { CLEAN, HAS(MATH, CURES) } },
    { ROW("contraction", OUTPUT, FLOATING_POINT, "contract"), .features = WHITTLE_CL_FLOATS,
      .probes = { CLEAN, HAS(STRICT_MATH, CURES) } },
    { ROW("rounding", OUTPUT, FLOATING_POINT, "rounding"), .features = WHITTLE_CL_ONLY_ROUNDING,
      .probes = { CLEAN } },
    { ROW("a math option breaks integers", OUTPUT, COMPILER_BUG, "no fault"),
      .probes = { CLEAN, HAS(MATH, CURES) } },

    { ROW("no Oclgrind", OUTPUT, UNKNOWN, "not checked"), .probes = { HAS(SIMULATION, NOT_RUN) } },
    { ROW("a check that did not run", OUTPUT, UNKNOWN, "Not all"),
      .probes = { CLEAN, HAS(CHECK, NOT_RUN) } },
    { ROW("a working side that varies", OUTPUT, UNKNOWN, "Two runs"),
      .probes = { HAS(SIMULATION, CLEAN), HAS(SECOND_RUN, DISAGREES), HAS(REFERENCE, AGREES) } },
    { ROW("three answers", OUTPUT, UNKNOWN, "neither side"),
      .probes = { HAS(SIMULATION, CLEAN), HAS(SECOND_RUN, AGREES), HAS(REFERENCE, DISAGREES) } },
    { ROW("two optimisers", OUTPUT, UNKNOWN, "restrict"),
      .probes = { CLEAN, HAS(OPTIMISER, DISAGREES), HAS(ALIASING, NO_EFFECT) } },
    { ROW("a driver's macros", SIGNAL, UNKNOWN, "tests macros"),
      .features = WHITTLE_CL_ONE_SIDED | WHITTLE_CL_DEVICE_MACROS,
      .probes = { HAS(SIMULATION, CLEAN) } },
    { ROW("an order of atomics", OUTPUT, UNKNOWN, "atomics"), .features = WHITTLE_CL_ORDER,
      .probes = { CLEAN } },
    { ROW("a sine against Oclgrind alone", OUTPUT, UNKNOWN, "rounds"),
      .features = WHITTLE_CL_ONLY_OCLGRIND | WHITTLE_CL_INEXACT, .probes = { CLEAN } },
    { ROW("against Oclgrind alone", OUTPUT, COMPILER_BUG, "other results"),
      .features = WHITTLE_CL_ONLY_OCLGRIND, .probes = { CLEAN } },
    { ROW("native functions on two devices", OUTPUT, UNKNOWN, "unspecified"),
      .features = WHITTLE_CL_TWO_DEVICES | WHITTLE_CL_UNSPECIFIED, .probes = { CLEAN } },

    { ROW("wrong buffers on one device", OUTPUT, COMPILER_BUG, "as the debug side"),
      .features = WHITTLE_CL_DEVICE_MACROS | WHITTLE_CL_UNSPECIFIED,
      .probes = { CLEAN, HAS(OPTIMISER, AGREES) } },
    { ROW("a clean kernel that hangs", HANG, COMPILER_BUG, "to its end"),
      .probes = { HAS(SIMULATION, CLEAN), HAS(OPTIMISER, NOT_RUN) } },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    whittle_evidence evidence = { .failure.kind = row->failure,
                                  .side_names = { "release", "debug" },
                                  .features = row->features };
    for (size_t i = 0; row->probes[i].topic; i++) {
        whittle_probe *probe = WHITTLE_NEW(arena, whittle_probe);
        *probe = (whittle_probe){ .topic = row->probes[i].topic,
                                  .result = row->probes[i].result,
                                  .obstacle = "why" };
        if (row->defect)
            WHITTLE_PUSH(arena, &probe->seen.defects,
                         (whittle_defect){ .kind = row->defect, .location = "k.cl:5" });
        WHITTLE_PUSH(arena, &evidence.probes, probe);
    }

    /* Round by round, as in a diagnosis: no rule may speak before a better one has had its turn. */
    whittle_verdict verdict;
    for (unsigned round = 0;
         !whittle_rules_apply(arena, whittle_kernel_rules, round, &evidence, &verdict); round++)
        assert_true(round < 10);
    assert_int_equal(verdict.cause, row->cause);
    assert_ptr_equal(verdict.defect,
                     row->cause == WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR ? row->defect : NULL);
    bool said = false;
    WHITTLE_EACH (sentence, &verdict.sentences)
        said |= strstr(*sentence, row->says) != NULL;
    assert_true(said);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
