/* The rules are tried in order, strongest evidence first, and the first that applies decides.
 *
 * A program may hold several faults, and a flag may cure by accident, so the early rules ask for
 * two things that agree. The compiler is blamed last, and only on evidence of its own. */
#include "modes/release/probes/probes.h"

#include "base/shell.h"
#include "modes/release/probes/opinions.h"

#include <string.h>

static const char *at(const whittle_verdict *verdict, const char *location)
{
    return location ? whittle_format(verdict->arena, " at %s", location) : "";
}

static const whittle_probe *cure_by(const whittle_evidence *evidence, const char *flags)
{
    const whittle_probe *probe = whittle_probe_named(evidence, flags);
    return probe && probe->result == WHITTLE_PROBE_CURES ? probe : NULL;
}

/* Defects that checkers have reported. */

typedef bool defect_test(const whittle_evidence *evidence, const whittle_defect_kind *kind);

static bool is_proof(const whittle_probe *probe)
{
    return whittle_is_checker(probe) && probe->result == WHITTLE_PROBE_FOUND &&
           probe->topic != WHITTLE_TOPIC_OPENMP_RACES;
}

/* The first that passes the test, which may be NULL, and its checker. */
static const whittle_defect *find_defect(const whittle_evidence *evidence, defect_test *test,
                                         const whittle_probe **checker)
{
    WHITTLE_EACH (probe, &evidence->probes)
        WHITTLE_EACH (defect, &(*probe)->seen.defects)
            if (is_proof(*probe) && (!test || test(evidence, defect->kind))) {
                *checker = *probe;
                return defect;
            }
    return NULL;
}

static bool is_cured(const whittle_evidence *evidence, const whittle_defect_kind *kind)
{
    return cure_by(evidence, kind->flag);
}

static bool is_grave(const whittle_evidence *evidence, const whittle_defect_kind *kind)
{
    /* A trap is all that a cross compiler can say. The host's sanitizers may say more. */
    return !kind->mild &&
           (kind != &whittle_defect_trap || !whittle_probe_ran(evidence, WHITTLE_TOPIC_SANITIZERS));
}

static bool wraps(const whittle_evidence *evidence, const whittle_defect_kind *kind)
{
    (void)evidence;
    return kind->flag && strcmp(kind->flag, "-fwrapv") == 0;
}

/* An overflow is a suspect only if the result depends on it. */
static bool may_matter(const whittle_evidence *evidence, const whittle_defect_kind *kind)
{
    const whittle_probe *checker;

    if (whittle_probe_with(evidence, WHITTLE_TOPIC_WRAPPING, WHITTLE_PROBE_FOUND))
        return wraps(evidence, kind);
    return !wraps(evidence, kind) &&
           (kind != &whittle_defect_trap || !find_defect(evidence, wraps, &checker));
}

static void mention_others(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    whittle_strings told = { 0 };

    WHITTLE_EACH (probe, &evidence->probes)
        WHITTLE_EACH (defect, &(*probe)->seen.defects) {
            const whittle_defect_kind *kind = defect->kind;
            /* Checkers have different names for what happens at one place. */
            if (!is_proof(*probe) || kind == verdict->defect || kind == &whittle_defect_trap ||
                whittle_strings_contain(&told, kind->name) ||
                (verdict->location && defect->location &&
                 strcmp(verdict->location, defect->location) == 0))
                continue;
            WHITTLE_PUSH(verdict->arena, &told, kind->name);
            whittle_verdict_say(verdict, "The program also has %s%s.", kind->name,
                                at(verdict, defect->location));
        }
}

/* How every rule that applies ends. */
static bool decide(const whittle_evidence *evidence, whittle_verdict *verdict, whittle_cause cause)
{
    verdict->cause = cause;
    mention_others(evidence, verdict);
    return true;
}

static bool blame_defect(const whittle_evidence *evidence, defect_test *test,
                         whittle_verdict *verdict)
{
    const whittle_probe *checker;
    const whittle_defect *defect = find_defect(evidence, test, &checker);

    if (!defect)
        return false;
    verdict->defect = defect->kind;
    verdict->location = defect->location;
    verdict->basis = cure_by(evidence, defect->kind->flag);
    whittle_verdict_say(verdict, "The program has %s%s. %s: \"%s\".", defect->kind->name,
                        at(verdict, defect->location), checker->name, defect->message);
    if (verdict->basis)
        whittle_verdict_say(verdict, "%s, which makes that fault harmless, cures the failure.",
                            verdict->basis->name);
    return decide(evidence, verdict, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR);
}

static bool cured_defect(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    return blame_defect(evidence, is_cured, verdict);
}

static bool grave_defect(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    return blame_defect(evidence, is_grave, verdict);
}

static bool mild_defect(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    return blame_defect(evidence, may_matter, verdict);
}

/* Second compilers. */

/* The first of another family that gets the working side right, and on the failing side is one of
 * `comparisons`; or NULL. */
static const whittle_opinion *second_is(const whittle_evidence *evidence,
                                        const whittle_verdict *verdict, unsigned comparisons)
{
    whittle_opinions all = whittle_opinions_of(verdict->arena, evidence);
    return whittle_opinions_unrelated(comparisons & WHITTLE_WORKS ? &all.right : &all.fails_alike);
}

static bool second_stumbles(const whittle_evidence *evidence, const whittle_verdict *verdict)
{
    whittle_opinions all = whittle_opinions_of(verdict->arena, evidence);
    return whittle_opinions_unrelated(&all.fails_alike) || whittle_opinions_unrelated(&all.other) ||
           whittle_opinions_unrelated(&all.differs);
}

static bool second_fails_too(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (!second_is(evidence, verdict, WHITTLE_SAME_FAILURE))
        return false;
    verdict->basis = second_is(evidence, verdict, WHITTLE_SAME_FAILURE)->optimised;
    whittle_verdict_say(verdict,
                        "%s fails in the same way, and unrelated compilers seldom share a bug. No "
                        "checker names the fault: look for a missing volatile, a write to a "
                        "constant, a wrong attribute or wrong asm constraints.",
                        second_is(evidence, verdict, WHITTLE_SAME_FAILURE)->name);
    return decide(evidence, verdict, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR);
}

/* Builds. */

static bool no_compiler(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (!(evidence->features & WHITTLE_NO_COMPILER))
        return false;
    whittle_verdict_say(verdict,
                        "The commands call no compiler that whittle can see, so nothing was "
                        "probed, and nothing keeps the cause during reduction.");
    return true;
}

/* Adds what the search for a workaround has found. */
static bool blame_compiler(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    verdict->basis = whittle_probe_with(evidence, WHITTLE_TOPIC_OPTIMISATION, WHITTLE_PROBE_CURES);
    if (verdict->basis && verdict->basis->meaning)
        whittle_verdict_say(verdict, "%s", verdict->basis->meaning);
    return decide(evidence, verdict, WHITTLE_CAUSE_COMPILER_BUG);
}

static bool compiler_crash(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (evidence->failure.kind != WHITTLE_FAILURE_BUILD_CRASH &&
        evidence->failure.kind != WHITTLE_FAILURE_BUILD_HANG)
        return false;
    whittle_verdict_say(verdict, "A compiler has to finish without a crash, whatever its input.");
    return blame_compiler(evidence, verdict);
}

static bool setting(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    const whittle_probe *trigger =
        whittle_probe_with(evidence, WHITTLE_TOPIC_SETTING, WHITTLE_PROBE_FOUND);
    const whittle_probe *site =
        whittle_probe_with(evidence, WHITTLE_TOPIC_ASSERT_SITE, WHITTLE_PROBE_FOUND);

    if (!trigger)
        return false;
    verdict->basis = whittle_probe_ran(evidence, WHITTLE_TOPIC_SETTING_CURE);
    verdict->location = site ? site->location : trigger->location;
    whittle_verdict_say(verdict,
                        "The two builds do not compile the same program: with %s and no other "
                        "change, the %s build fails in the same way.",
                        whittle_shell_join(verdict->arena, &trigger->setup.override.add),
                        evidence->side_names[WHITTLE_WORKING]);
    if (site)
        whittle_verdict_say(verdict,
                            "The assert at %s has a side effect that the program needs, and NDEBUG "
                            "removes it. Move the work out of the assert.",
                            site->location);
    else if (trigger->meaning)
        whittle_verdict_say(verdict, "%s", trigger->meaning);
    return decide(evidence, verdict, WHITTLE_CAUSE_CONFIGURATION);
}

/* Flags that cure. */

static bool cite_cure(const whittle_evidence *evidence, int topic, whittle_verdict *verdict)
{
    const whittle_probe *cure = verdict->basis =
        whittle_probe_with(evidence, topic, WHITTLE_PROBE_CURES);

    if (cure)
        whittle_verdict_say(verdict, "%s cures the failure. %s", cure->name, cure->meaning);
    return cure;
}

static bool build_error(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (evidence->failure.kind != WHITTLE_FAILURE_BUILD_ERROR)
        return false;
    if (cite_cure(evidence, WHITTLE_TOPIC_WERROR, verdict))
        return decide(evidence, verdict, WHITTLE_CAUSE_CONFIGURATION);
    if (cite_cure(evidence, WHITTLE_TOPIC_UNCHECKABLE, verdict))
        return decide(evidence, verdict, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR);
    whittle_verdict_say(verdict, "No difference in macros or warnings explains the error.");
    return true;
}

static bool floating_point(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    return cite_cure(evidence, WHITTLE_TOPIC_FLOATING_POINT, verdict) &&
           decide(evidence, verdict, WHITTLE_CAUSE_FLOATING_POINT);
}

static bool sign_of_nan(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (!(evidence->features & WHITTLE_SIGN_OF_NAN))
        return false;
    whittle_verdict_say(verdict, "The outputs differ only in the sign of a NaN, which IEEE 754 "
                                 "leaves open for arithmetic.");
    return decide(evidence, verdict, WHITTLE_CAUSE_FLOATING_POINT);
}

/* The places of the warnings whose option holds `word`. */
static whittle_strings warned_places(const whittle_evidence *evidence, whittle_arena *arena,
                                     const char *word)
{
    whittle_strings places = { 0 };

    WHITTLE_EACH (probe, &evidence->probes)
        WHITTLE_EACH (warning, &(*probe)->seen.defects)
            if (!whittle_is_checker(*probe) && warning->location &&
                strstr(warning->kind->name, word))
                whittle_strings_add_once(arena, &places, warning->location);
    return places;
}

static void locate_aliasing(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    enum {
        MOST_PLACES = 5
    };
    const whittle_probe *site =
        whittle_probe_with(evidence, WHITTLE_TOPIC_POINTER_SITE, WHITTLE_PROBE_CURES);
    whittle_strings places = warned_places(evidence, verdict->arena, "strict-aliasing");
    whittle_buffer list = { .arena = verdict->arena };

    if (site) {
        verdict->location = site->location;
        whittle_verdict_say(verdict, "Letting the pointer at %s alias other types cures it too.",
                            site->location);
        return;
    }
    for (size_t i = 0; i < places.count && i < MOST_PLACES; i++)
        whittle_buffer_format(&list, "%s%s", i > 0 ? ", " : "", places.items[i]);
    if (places.count == 1)
        verdict->location = places.items[0];
    if (places.count > 0)
        whittle_verdict_say(verdict, "-Wstrict-aliasing points at %s%s.",
                            whittle_buffer_view(&list).bytes,
                            places.count > MOST_PLACES ? " and other places" : "");
}

static bool uncheckable_flag(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (!cite_cure(evidence, WHITTLE_TOPIC_UNCHECKABLE, verdict))
        return false;
    if (second_is(evidence, verdict, WHITTLE_SAME_FAILURE))
        whittle_verdict_say(verdict, "%s fails in the same way.",
                            second_is(evidence, verdict, WHITTLE_SAME_FAILURE)->name);
    else
        whittle_verdict_say(verdict,
                            "No sanitizer checks this rule, so the flag is strong evidence "
                            "but no proof. Read the reduced program to be sure.");
    if (strcmp(verdict->basis->name, "-fno-strict-aliasing") == 0)
        locate_aliasing(evidence, verdict);
    return decide(evidence, verdict, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR);
}

/* Faults that no checker reports. */

static bool garbage(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    if (!whittle_probe_with(evidence, WHITTLE_TOPIC_FILL, WHITTLE_PROBE_FOUND))
        return false;
    whittle_strings places = warned_places(evidence, verdict->arena, "uninitialized");
    verdict->defect = &whittle_defect_uninitialised;
    verdict->location = places.count > 0 ? places.items[0] : NULL;
    whittle_verdict_say(verdict, "The program reads uninitialised memory: its result changes when "
                                 "fresh variables and heap blocks are filled with a pattern.");
    return decide(evidence, verdict, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR);
}

static bool missing_volatile(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    const whittle_probe *site =
        whittle_probe_with(evidence, WHITTLE_TOPIC_VOLATILE_SITE, WHITTLE_PROBE_CURES);

    if (!site)
        return false;
    verdict->location = site->location;
    whittle_verdict_say(verdict, "Making the variable at %s volatile cures the failure. %s",
                        site->location, site->meaning);
    return decide(evidence, verdict, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR);
}

static const whittle_defect *grave_warning(const whittle_evidence *evidence)
{
    const whittle_probe *probe = whittle_probe_ran(evidence, WHITTLE_TOPIC_WARNINGS);

    for (size_t i = 0; probe && i < probe->seen.defects.count; i++)
        if (!probe->seen.defects.items[i].kind->mild)
            return &probe->seen.defects.items[i];
    return NULL;
}

/* A warning may be about code that never runs, so it needs a second compiler that stumbles too.
 * One about setjmp is about the very build that fails. */
static bool warned_fault(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    const whittle_defect *warning = grave_warning(evidence);
    bool stumbles = second_stumbles(evidence, verdict);

    if (!warning || (!stumbles && strcmp(warning->kind->name, "clobbered") != 0))
        return false;
    verdict->location = warning->location;
    whittle_verdict_say(verdict, "The compiler warns%s of a fault that no sanitizer sees: \"%s\".",
                        at(verdict, warning->location), warning->message);
    return decide(evidence, verdict, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR);
}

/* The compiler. */

static const char *missing_check(const whittle_evidence *evidence)
{
    if (!whittle_probe_ran(evidence, WHITTLE_TOPIC_SANITIZERS))
        return "The sanitizers could not run, so a fault of the program is not ruled out.";
    if (!whittle_probe_ran(evidence, WHITTLE_TOPIC_INITIALISATION) &&
        !whittle_probe_ran(evidence, WHITTLE_TOPIC_FILL))
        return "No check for uninitialised reads could run. Install clang or Valgrind.";
    if (whittle_probe_with(evidence, WHITTLE_TOPIC_OPENMP_RACES, WHITTLE_PROBE_FOUND))
        return "TSan reports a data race, but cannot see OpenMP's barriers, so there may be none.";
    if ((evidence->features & WHITTLE_HAS_THREADS) &&
        !whittle_probe_ran(evidence, WHITTLE_TOPIC_RACES) &&
        !whittle_probe_ran(evidence, WHITTLE_TOPIC_OPENMP_RACES))
        return "The program has threads, and TSan could not run.";
    if (whittle_is_intermittent(&evidence->tally))
        return "The failure comes and goes, so the checkers may have missed a fault by chance.";
    return NULL;
}

/* Why the compiler cannot be blamed, or NULL. */
static const char *doubt(const whittle_evidence *evidence, const whittle_verdict *verdict)
{
    const whittle_defect *warning = grave_warning(evidence);
    const char *missing = missing_check(evidence);
    const whittle_probe *checker;

    if (find_defect(evidence, NULL, &checker))
        return "The program overflows, though it fails with -fwrapv too. Remove the overflow, or "
               "add -fwrapv to both commands, and diagnose again.";
    if (missing)
        return missing;
    if (warning)
        return whittle_format(verdict->arena, "No checker can rule out the warning%s: \"%s\".",
                              at(verdict, warning->location), warning->message);
    if (evidence->features & WHITTLE_HAS_ASM)
        return "The program has inline assembly, whose constraints no checker can verify.";
    if (evidence->features & WHITTLE_HAS_HIDDEN_FLOW)
        return "The program uses signal handlers, longjmp or shared memory, and no checker can "
               "tell whether every variable that needs volatile has it.";
    if (!second_is(evidence, verdict, WHITTLE_WORKS) && !second_stumbles(evidence, verdict))
        return "No second compiler could confirm which result is right.";

    bool disagree = second_stumbles(evidence, verdict);
    WHITTLE_EACH (probe, &evidence->probes)
        disagree |= (*probe)->topic == WHITTLE_TOPIC_FAILING_COMPILER &&
                    (*probe)->result != WHITTLE_PROBE_AGREES;
    if (disagree)
        return "Compilers disagree on this program, so it may depend on something that C leaves to "
               "each, such as the order in which arguments are evaluated.";
    WHITTLE_EACH (probe, &evidence->probes)
        if ((*probe)->topic == WHITTLE_TOPIC_UNSPECIFIED &&
            ((*probe)->result == WHITTLE_PROBE_FOUND || (*probe)->result == WHITTLE_PROBE_CURES))
            return (*probe)->meaning;
    return NULL;
}

static bool clean_program(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    const char *reason = doubt(evidence, verdict);
    const whittle_probe *hiding =
        whittle_probe_with(evidence, WHITTLE_TOPIC_CHECKABLE, WHITTLE_PROBE_CURES);

    if (reason)
        whittle_verdict_say(verdict, "%s", reason);
    else
        whittle_verdict_say(
            verdict,
            "The sanitizers and the checks for uninitialised reads find nothing, and "
            "%s agrees with the %s build.",
            second_is(evidence, verdict, WHITTLE_WORKS)->name,
            evidence->side_names[WHITTLE_WORKING]);
    if (hiding && whittle_probe_ran(evidence, WHITTLE_TOPIC_SANITIZERS))
        whittle_verdict_say(
            verdict,
            "%s hides the failure, but UBSan checks what that flag allows and finds "
            "nothing. So the flag only steers the compiler another way.",
            hiding->name);
    else if (hiding)
        whittle_verdict_say(verdict, "%s hides the failure, which hints at undefined behaviour.",
                            hiding->name);
    return reason ? decide(evidence, verdict, WHITTLE_CAUSE_UNKNOWN)
                  : blame_compiler(evidence, verdict);
}

const whittle_rule whittle_release_rules[] = {
    { .round = 0, .apply = no_compiler },   { .round = 0, .apply = compiler_crash },
    { .round = 1, .apply = setting },       { .round = 2, .apply = build_error },
    { .round = 2, .apply = cured_defect },  { .round = 4, .apply = floating_point },
    { .round = 4, .apply = grave_defect },  { .round = 4, .apply = garbage },
    { .round = 4, .apply = sign_of_nan },   { .round = 4, .apply = uncheckable_flag },
    { .round = 4, .apply = mild_defect },   { .round = 5, .apply = missing_volatile },
    { .round = 5, .apply = warned_fault },  { .round = 5, .apply = second_fails_too },
    { .round = 5, .apply = clean_program }, { 0 },
};
