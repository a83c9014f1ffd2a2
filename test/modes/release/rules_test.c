/* Evidence in, verdict out. No compiler runs here. */
#include "modes/release/probes/opinions.h"
#include "modes/release/probes/probes.h"
#include "support/support.h"

#include <string.h>

static const whittle_defect_kind wide_shift = { .name = "a shift by too much" };
static const whittle_defect_kind misaligned = { .name = "a misaligned access", .mild = true };
static const whittle_defect_kind unsequenced = { .name = "sequence-point" };

typedef struct given {
    const char *name;
    int topic;
    whittle_probe_result result;
    const whittle_defect_kind *defect; /* at p.c:3 */
    whittle_comparison comparison;
    const char *location;
    bool kin, newer, differs; /* of a compiler */
    bool witnessed;           /* of a warning */
} given;

#define NAMED(text, subject, outcome, ...)                                                         \
    {                                                                                              \
        .name = (text), .topic = WHITTLE_TOPIC_##subject, .result = WHITTLE_PROBE_##outcome,       \
        __VA_ARGS__                                                                                \
    }
#define HAS(subject, outcome, ...) NAMED(#subject, subject, outcome, __VA_ARGS__)
#define REPORTS(subject, kind) HAS(subject, FOUND, .defect = &(kind))
#define WITNESSED HAS(WARNINGS, FOUND, .defect = &unsequenced, .witnessed = true)
#define OTHER(compiler, optimised, ...)                                                            \
    NAMED(compiler, REFERENCE, AGREES, .comparison = WHITTLE_##optimised, __VA_ARGS__)
#define NEWER_IS_RIGHT OTHER("gcc-16", WORKS, .kin = true, .newer = true)
#define OLDER_FAILS OTHER("gcc-9", SAME_FAILURE, .kin = true)
#define SANITIZED HAS(SANITIZERS, CLEAN, ), HAS(INITIALISATION, CLEAN, )
#define CHECKED SANITIZED, HAS(PROMISES, CLEAN, )
#define CLEAN_BILL CHECKED, OTHER("clang", WORKS, )
#define STAYS(flags, subject) NAMED(flags, subject, NO_EFFECT, .comparison = WHITTLE_SAME_FAILURE)
#define WRONG_UNOPTIMISED HAS(FAILING_COMPILER, DISAGREES, .comparison = WHITTLE_SAME_FAILURE)
#define ROW(text, verdict, words) .name = (text), .cause = WHITTLE_CAUSE_##verdict, .says = (words)

static const struct row {
    const char *name, *says, *location;
    whittle_cause cause;
    whittle_failure_kind failure; /* other output, if it is not given */
    unsigned features, passes;
    given probes[10];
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
                  HAS(PLACE, FOUND, .location = "p.c:9") } },
    { ROW("a setting that only cures", COMPILER_BUG, "no cause"),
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
    { ROW("a mild fault that other compilers survive", UNKNOWN, "may or may not"),
      .probes = { REPORTS(SANITIZERS, misaligned), CLEAN_BILL } },
    { ROW("an overflow that does not matter", COMPILER_BUG, "also has a signed overflow"),
      .probes = { REPORTS(SANITIZERS, whittle_defect_overflow), HAS(WRAPPING, CLEAN, ),
                  STAYS("-fwrapv", CHECKABLE), CLEAN_BILL } },
    { ROW("an overflow that both builds exploit", UNDEFINED_BEHAVIOUR, "signed overflow"),
      .location = "p.c:3",
      .probes = { REPORTS(SANITIZERS, whittle_defect_overflow), HAS(WRAPPING, FOUND, ) } },
    { ROW("garbage", UNDEFINED_BEHAVIOUR, "uninitialised"), .probes = { HAS(FILL, FOUND, ) } },
    { ROW("the sign of a NaN", FLOATING_POINT, "NaN"), .features = WHITTLE_SIGN_OF_NAN },

    { ROW("files that differ in a setting", CONFIGURATION, "cures"), .location = "p.h:2",
      .probes = { HAS(MIXED_SETTING, CURES, .location = "p.h:2") } },
    { ROW("rounding gets a place", FLOATING_POINT, "cures"), .location = "p.c:8",
      .probes = { HAS(FLOATING_POINT, CURES, ), HAS(PLACE, CURES, .location = "p.c:8") } },
    { ROW("_FORTIFY_SOURCE is no mere setting", UNDEFINED_BEHAVIOUR, "more room"),
      .location = "p.c:6", .features = WHITTLE_FORTIFY_ABORT,
      .probes = { HAS(SETTING, FOUND, ), HAS(PLACE, FOUND, .location = "p.c:6") } },

    { ROW("aliasing, seen and cured", UNDEFINED_BEHAVIOUR, "harmless"), .location = "p.c:3",
      .probes = { NAMED("-fno-strict-aliasing", PROMISE_FLAG, CURES, ),
                  REPORTS(PROMISES, whittle_defect_aliasing) } },
    { ROW("aliasing that is not the cause", COMPILER_BUG, "also has"),
      .probes = { STAYS("-fno-strict-aliasing", PROMISE_FLAG),
                  REPORTS(PROMISES, whittle_defect_aliasing), CLEAN_BILL } },
    { ROW("a cure without a fault", COMPILER_BUG, "only steers"),
      .probes = { HAS(PROMISE_FLAG, CURES, ), CLEAN_BILL } },
    { ROW("a cure that could not be followed", UNKNOWN, "could not run"),
      .probes = { HAS(PROMISE_FLAG, CURES, ), SANITIZED, OTHER("clang", WORKS, ),
                  NEWER_IS_RIGHT } },
    { ROW("a cure at one pointer", UNKNOWN, "no run shows"),
      .probes = { HAS(PROMISE_SITE, CURES, ), CLEAN_BILL } },
    { ROW("unless a later version is right", COMPILER_BUG, "no cause"),
      .probes = { HAS(PROMISE_SITE, CURES, ), CLEAN_BILL, NEWER_IS_RIGHT } },
    { ROW("a write to a constant", UNDEFINED_BEHAVIOUR, "write to a constant"), .location = "p.c:3",
      .probes = { REPORTS(PROMISES, whittle_defect_const_write), CLEAN_BILL } },
    { ROW("a race", UNDEFINED_BEHAVIOUR, "data race"), .location = "p.c:3",
      .probes = { REPORTS(RACES, whittle_defect_race) } },
    { ROW("a race under OpenMP is only a suspicion", UNKNOWN, "OpenMP's barriers"),
      .probes = { REPORTS(OPENMP_RACES, whittle_defect_race), CLEAN_BILL } },
    { ROW("until an edit cures it", UNDEFINED_BEHAVIOUR, "Putting that right"), .location = "p.c:2",
      .probes = { REPORTS(OPENMP_RACES, whittle_defect_race), CLEAN_BILL,
                  HAS(FAULT_SITE, CURES, .location = "p.c:2") } },
    { ROW("a warning, and a second compiler that stumbles", UNDEFINED_BEHAVIOUR, "warns"),
      .location = "p.c:3", .probes = { WITNESSED, CHECKED, OTHER("clang", OTHER_FAILURE, ) } },
    { ROW("one that no run bears out", UNKNOWN, "rule out the warning"),
      .probes = { REPORTS(WARNINGS, unsequenced), CHECKED, OTHER("clang", OTHER_FAILURE, ) } },
    { ROW("a warning alone", UNKNOWN, "rule out the warning"),
      .probes = { WITNESSED, CLEAN_BILL } },
    { ROW("two compilers fail", UNKNOWN, "seldom share"),
      .probes = { CHECKED, OTHER("clang", SAME_FAILURE, ) } },
    { ROW("and both have been fixed", COMPILER_BUG, "no cause"),
      .probes = { CLEAN_BILL, OTHER("clang-13", SAME_FAILURE, ), NEWER_IS_RIGHT } },
    { ROW("the order of evaluation", UNDEFINED_BEHAVIOUR, "Its meaning"), .location = "p.c:7",
      .probes = { CLEAN_BILL, WRONG_UNOPTIMISED, HAS(ORDER_SITE, FOUND, .location = "p.c:7") } },
    { ROW("an order on which all compilers agree", UNKNOWN, "Its meaning"),
      .probes = { CLEAN_BILL, HAS(ORDER_SITE, FOUND, .location = "p.c:7") } },
    { ROW("the order of static objects", UNDEFINED_BEHAVIOUR, "which comes first"),
      .location = "p.c:3",
      .probes = { CLEAN_BILL, REPORTS(STATIC_ORDER, wide_shift), HAS(LINK_ORDER, FOUND, ) } },
    { ROW("one that does no harm", COMPILER_BUG, "no cause"),
      .probes = { CLEAN_BILL, REPORTS(STATIC_ORDER, wide_shift), HAS(LINK_ORDER, CLEAN, ) } },

    { ROW("a clean program", COMPILER_BUG, "clang agrees with the debug build"),
      .probes = { CLEAN_BILL } },
    { ROW("-fwrapv cures without an overflow", COMPILER_BUG, "only steers"),
      .probes = { NAMED("-fwrapv", CHECKABLE, CURES, ), CLEAN_BILL } },
    { ROW("threads without a race", COMPILER_BUG, "no cause"), .features = WHITTLE_HAS_THREADS,
      .probes = { HAS(RACES, CLEAN, ), CLEAN_BILL } },
    { ROW("threads without TSan", UNKNOWN, "TSan could not run"), .features = WHITTLE_HAS_THREADS,
      .probes = { HAS(RACES, NOT_RUN, ), CLEAN_BILL } },
    { ROW("no sanitizers", UNKNOWN, "could not run"),
      .probes = { HAS(SANITIZERS, NOT_RUN, ), HAS(FILL, CLEAN, ), OTHER("clang", WORKS, ) } },
    { ROW("no check of initialisation", UNKNOWN, "uninitialised reads"),
      .probes = { HAS(SANITIZERS, CLEAN, ), OTHER("clang", WORKS, ) } },
    { ROW("no check of promises", UNKNOWN, "attributes could not run"),
      .probes = { SANITIZED, HAS(PROMISES, NOT_RUN, ), OTHER("clang", WORKS, ), NEWER_IS_RIGHT } },
    { ROW("no second compiler", UNKNOWN, "another family"), .probes = { CHECKED, NEWER_IS_RIGHT } },
    { ROW("compilers disagree", UNKNOWN, "Compilers disagree"),
      .probes = { CLEAN_BILL, WRONG_UNOPTIMISED } },
    { ROW("a compiler contradicts itself", COMPILER_BUG, "even without optimisation"),
      .probes = { CLEAN_BILL, WRONG_UNOPTIMISED,
                  HAS(TEMPORARY_SITE, CURES, .location = "p.c:2") } },
    { ROW("the other family differs", UNKNOWN, "Compilers disagree"),
      .probes = { CHECKED, NEWER_IS_RIGHT, OTHER("clang", OTHER_FAILURE, .differs = true) } },
    { ROW("an asm that may be the cause", UNKNOWN, "asm statement at p.c:4"),
      .probes = { CLEAN_BILL, HAS(ASM_SITE, CURES, .location = "p.c:4") } },
    { ROW("every version fails", UNKNOWN, "by design"),
      .probes = { CLEAN_BILL, OLDER_FAILS, OLDER_FAILS, OLDER_FAILS, OLDER_FAILS } },
    { ROW("a library's name", UNKNOWN, "Its meaning"),
      .probes = { CLEAN_BILL, HAS(RESERVED_SITE, CURES, ) } },
    { ROW("an unspecified choice", UNKNOWN, "Its meaning"),
      .probes = { CLEAN_BILL, HAS(PADDING, CURES, ) } },
    { ROW("an intermittent failure", UNKNOWN, "comes and goes"), .passes = 1,
      .probes = { CLEAN_BILL } },
};

static whittle_probe *probe_of(whittle_arena *arena, const given *from)
{
    whittle_probe *probe = WHITTLE_NEW(arena, whittle_probe);

    *probe = (whittle_probe){ .name = from->name,
                              .topic = from->topic,
                              .setup.override.compiler = "clang",
                              .meaning = "Its meaning.",
                              .result = from->result,
                              .seen.comparison = from->comparison,
                              .location = from->location };
    if (from->topic == WHITTLE_TOPIC_REFERENCE) {
        whittle_probe *unoptimised = WHITTLE_NEW(arena, whittle_probe);
        whittle_opinion *opinion = WHITTLE_NEW(arena, whittle_opinion);
        unoptimised->result = from->differs ? WHITTLE_PROBE_DISAGREES : WHITTLE_PROBE_AGREES;
        unoptimised->seen.comparison = from->differs ? WHITTLE_OTHER_FAILURE : WHITTLE_WORKS;
        *opinion = (whittle_opinion){
            .name = from->name, .kin = from->kin, .newer = from->newer, .unoptimised = unoptimised
        };
        probe->context = opinion;
    }
    if (from->defect)
        WHITTLE_PUSH(arena, &probe->seen.defects,
                     (whittle_defect){ .kind = from->defect,
                                       .message = "",
                                       .location = "p.c:3",
                                       .witnessed = from->witnessed });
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
