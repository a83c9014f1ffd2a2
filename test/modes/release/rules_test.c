/* Evidence in, verdict out. No compiler runs here. */
#include "modes/release/probes/opinions.h"
#include "modes/release/probes/probes.h"
#include "support/support.h"

#include <string.h>

static const whittle_defect_kind wide_shift = { .name = "a shift by too much" };
static const whittle_defect_kind misaligned = { .name = "a misaligned access", .mild = true };
static const whittle_defect_kind unsequenced = { .name = "sequence-point" };
static const whittle_defect_kind clobbered = { .name = "clobbered" };
static const whittle_defect_kind cast = { .name = "strict-aliasing", .mild = true };

typedef struct given {
    const char *name;
    int topic;
    whittle_probe_result result;
    const whittle_defect_kind *defect; /* at p.c:3 */
    whittle_comparison comparison;
    const char *location;
} given;

#define NAMED(text, subject, outcome, ...)                                                         \
    {                                                                                              \
        .name = (text), .topic = WHITTLE_TOPIC_##subject, .result = WHITTLE_PROBE_##outcome,       \
        __VA_ARGS__                                                                                \
    }
#define HAS(subject, outcome, ...) NAMED(#subject, subject, outcome, __VA_ARGS__)
#define REPORTS(subject, kind) HAS(subject, FOUND, .defect = &(kind))
#define SECOND(on_failing) HAS(REFERENCE, AGREES, .comparison = (on_failing))
#define CHECKED HAS(SANITIZERS, CLEAN, ), HAS(INITIALISATION, CLEAN, )
#define CLEAN_BILL CHECKED, SECOND(WHITTLE_WORKS)
#define ROW(text, verdict, words) .name = (text), .cause = WHITTLE_CAUSE_##verdict, .says = (words)

static const struct row {
    const char *name, *says, *location;
    whittle_cause cause;
    whittle_failure_kind failure; /* other output, if it is not given */
    unsigned features, passes;
    given probes[8];
} rows[] = {
    { ROW("no compiler", UNKNOWN, "no compiler"), .features = WHITTLE_NO_COMPILER },
    { ROW("a compiler's crash", COMPILER_BUG, "without a crash"),
      .failure = WHITTLE_FAILURE_BUILD_CRASH },
    { ROW("-Werror", CONFIGURATION, "-Wno-error cures"), .failure = WHITTLE_FAILURE_BUILD_ERROR,
      .probes = { NAMED("-Wno-error", WERROR, CURES, ) } },
    { ROW("an unexplained error", UNKNOWN, "explains the error"),
      .failure = WHITTLE_FAILURE_BUILD_ERROR },

    { ROW("a setting goes before a fault", CONFIGURATION, "also has a shift"), .location = "p.c:9",
      .probes = { HAS(SETTING, FOUND, ), REPORTS(SANITIZERS, wide_shift),
                  HAS(ASSERT_SITE, FOUND, .location = "p.c:9") } },
    { ROW("a setting that only cures", COMPILER_BUG, "find nothing"),
      .probes = { HAS(SETTING, NO_EFFECT, ), HAS(SETTING_CURE, CURES, ), CLEAN_BILL } },

    { ROW("a fault whose flag cures goes before rounding", UNDEFINED_BEHAVIOUR, "harmless"),
      .location = "p.c:3",
      .probes = { HAS(FLOATING_POINT, CURES, ), REPORTS(SANITIZERS, whittle_defect_overflow),
                  NAMED("-fwrapv", CHECKABLE, CURES, ) } },
    { ROW("rounding goes before any other fault", FLOATING_POINT, "also has"),
      .probes = { HAS(FLOATING_POINT, CURES, ), REPORTS(SANITIZERS, wide_shift) } },
    { ROW("a grave fault goes before a mild one", UNDEFINED_BEHAVIOUR, "program has a shift"),
      .location = "p.c:3",
      .probes = { REPORTS(SANITIZERS, misaligned), REPORTS(SANITIZERS, wide_shift) } },
    { ROW("a mild fault alone", UNDEFINED_BEHAVIOUR, "misaligned"), .location = "p.c:3",
      .probes = { REPORTS(SANITIZERS, misaligned) } },
    { ROW("an overflow that does not matter", UNKNOWN, "fails with -fwrapv too"),
      .probes = { REPORTS(SANITIZERS, whittle_defect_overflow), HAS(WRAPPING, CLEAN, ) } },
    { ROW("an overflow that both builds exploit", UNDEFINED_BEHAVIOUR, "signed overflow"),
      .location = "p.c:3",
      .probes = { REPORTS(SANITIZERS, whittle_defect_overflow), HAS(WRAPPING, FOUND, ) } },
    { ROW("garbage", UNDEFINED_BEHAVIOUR, "uninitialised"), .probes = { HAS(FILL, FOUND, ) } },
    { ROW("the sign of a NaN", FLOATING_POINT, "NaN"), .features = WHITTLE_SIGN_OF_NAN },

    { ROW("aliasing, placed by an edit", UNDEFINED_BEHAVIOUR, "no proof"), .location = "p.c:7",
      .probes = { NAMED("-fno-strict-aliasing", UNCHECKABLE, CURES, ), REPORTS(WARNINGS, cast),
                  HAS(POINTER_SITE, CURES, .location = "p.c:7") } },
    { ROW("aliasing, placed by a warning", UNDEFINED_BEHAVIOUR, "clang fails in the same way"),
      .location = "p.c:3",
      .probes = { NAMED("-fno-strict-aliasing", UNCHECKABLE, CURES, ), REPORTS(CASTS, cast),
                  SECOND(WHITTLE_SAME_FAILURE) } },
    { ROW("a race", UNDEFINED_BEHAVIOUR, "data race"), .location = "p.c:3",
      .probes = { REPORTS(RACES, whittle_defect_race) } },
    { ROW("a race under OpenMP is only a suspicion", UNKNOWN, "OpenMP's barriers"),
      .probes = { REPORTS(OPENMP_RACES, whittle_defect_race), CLEAN_BILL } },
    { ROW("until volatile cures it", UNDEFINED_BEHAVIOUR, "volatile cures"), .location = "p.c:2",
      .probes = { REPORTS(OPENMP_RACES, whittle_defect_race), CLEAN_BILL,
                  HAS(VOLATILE_SITE, CURES, .location = "p.c:2") } },
    { ROW("a warning, and a second compiler that stumbles", UNDEFINED_BEHAVIOUR, "warns"),
      .location = "p.c:3",
      .probes = { REPORTS(WARNINGS, unsequenced), CHECKED, SECOND(WHITTLE_OTHER_FAILURE) } },
    { ROW("a warning alone", UNKNOWN, "rule out the warning"),
      .probes = { REPORTS(WARNINGS, unsequenced), CLEAN_BILL } },
    { ROW("a warning about setjmp", UNDEFINED_BEHAVIOUR, "warns"), .location = "p.c:3",
      .probes = { REPORTS(WARNINGS, clobbered), CLEAN_BILL } },
    { ROW("two compilers fail", UNDEFINED_BEHAVIOUR, "seldom share"),
      .probes = { CHECKED, SECOND(WHITTLE_SAME_FAILURE) } },

    { ROW("a clean program", COMPILER_BUG, "clang agrees with the debug build"),
      .probes = { CLEAN_BILL } },
    { ROW("-fwrapv cures without an overflow", COMPILER_BUG, "only steers"),
      .probes = { NAMED("-fwrapv", CHECKABLE, CURES, ), CLEAN_BILL } },
    { ROW("threads without a race", COMPILER_BUG, "find nothing"), .features = WHITTLE_HAS_THREADS,
      .probes = { HAS(RACES, CLEAN, ), CLEAN_BILL } },
    { ROW("threads without TSan", UNKNOWN, "TSan could not run"), .features = WHITTLE_HAS_THREADS,
      .probes = { HAS(RACES, NOT_RUN, ), CLEAN_BILL } },
    { ROW("no sanitizers", UNKNOWN, "could not run"),
      .probes = { HAS(SANITIZERS, NOT_RUN, ), HAS(FILL, CLEAN, ), SECOND(WHITTLE_WORKS) } },
    { ROW("no check of initialisation", UNKNOWN, "uninitialised reads"),
      .probes = { HAS(SANITIZERS, CLEAN, ), SECOND(WHITTLE_WORKS) } },
    { ROW("no second compiler", UNKNOWN, "No second compiler"),
      .probes = { CHECKED, HAS(REFERENCE, NOT_RUN, ) } },
    { ROW("compilers disagree", UNKNOWN, "Compilers disagree"),
      .probes = { CLEAN_BILL, HAS(FAILING_COMPILER, DISAGREES, ) } },
    { ROW("inline assembly", UNKNOWN, "inline assembly"), .features = WHITTLE_HAS_ASM,
      .probes = { CLEAN_BILL } },
    { ROW("a signal handler", UNKNOWN, "signal handlers"), .features = WHITTLE_HAS_HIDDEN_FLOW,
      .probes = { CLEAN_BILL } },
    { ROW("an unspecified choice", UNKNOWN, "Its meaning"),
      .probes = { CLEAN_BILL, HAS(UNSPECIFIED, CURES, ) } },
    { ROW("an intermittent failure", UNKNOWN, "comes and goes"), .passes = 1,
      .probes = { CLEAN_BILL } },
};

static whittle_probe *probe_of(whittle_arena *arena, const given *from)
{
    static const whittle_probe agrees = { .seen.comparison = WHITTLE_WORKS };
    static const whittle_opinion clang = { .name = "clang", .unoptimised = &agrees };
    whittle_probe *probe = WHITTLE_NEW(arena, whittle_probe);

    *probe = (whittle_probe){ .name = from->name,
                              .topic = from->topic,
                              .context = &clang,
                              .meaning = "Its meaning.",
                              .result = from->result,
                              .seen.comparison = from->comparison,
                              .location = from->location };
    if (from->defect)
        WHITTLE_PUSH(arena, &probe->seen.defects,
                     (whittle_defect){ .kind = from->defect, .message = "", .location = "p.c:3" });
    return probe;
}

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    whittle_evidence evidence = {
        .failure.kind = row->failure ? row->failure : WHITTLE_FAILURE_OUTPUT,
        .tally = { .runs = 8, .failures = 8 - row->passes, .passes = row->passes },
        .side_names = { "release", "debug" },
        .features = row->features
    };
    whittle_verdict verdict;
    bool said = false;

    for (const given *each = row->probes; each->name; each++)
        WHITTLE_PUSH(arena, &evidence.probes, probe_of(arena, each));

    /* Round by round, as in a diagnosis: no rule may speak before a better one has had its turn. */
    for (unsigned round = 0;
         !whittle_rules_apply(arena, whittle_release_rules, round, &evidence, &verdict); round++)
        assert_true(round < 10);
    assert_int_equal(verdict.cause, row->cause);
    assert_string_equal(verdict.location ? verdict.location : "",
                        row->location ? row->location : "");
    WHITTLE_EACH (sentence, &verdict.sentences)
        said |= strstr(*sentence, row->says) != NULL;
    assert_true(said);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
