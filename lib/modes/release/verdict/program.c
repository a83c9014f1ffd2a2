/* Rules that blame the program. It may hold several faults, and a flag may cure by accident, so
 * the earlier rules ask for two things that agree. */
#include "modes/release/verdict/grounds.h"

#include <string.h>

typedef bool defect_test(const whittle_evidence *evidence, const whittle_probe *checker,
                         const whittle_defect_kind *kind);

/* The first that passes the test, and its checker. */
static const whittle_defect *find_defect(const whittle_evidence *evidence, defect_test *test,
                                         const whittle_probe **checker)
{
    WHITTLE_EACH (probe, &evidence->probes)
        WHITTLE_EACH (defect, &(*probe)->seen.defects)
            if (whittle_is_proof(*probe) && test(evidence, *probe, defect->kind)) {
                *checker = *probe;
                return defect;
            }
    return NULL;
}

static bool is_cured(const whittle_evidence *evidence, const whittle_probe *checker,
                     const whittle_defect_kind *kind)
{
    (void)checker;
    return whittle_cure_by(evidence, kind->flag);
}

static bool wraps(const whittle_evidence *evidence, const whittle_probe *checker,
                  const whittle_defect_kind *kind)
{
    (void)evidence;
    (void)checker;
    return kind->flag && strcmp(kind->flag, whittle_defect_overflow.flag) == 0;
}

/* Some flags make their fault defined. If the failure stays, the fault is not its cause. */
static bool is_open(const whittle_evidence *evidence, const whittle_probe *checker,
                    const whittle_defect_kind *kind)
{
    const whittle_probe *flag = whittle_probe_named(evidence, kind->flag), *other;
    bool stays = flag && flag->result == WHITTLE_PROBE_NO_EFFECT &&
                 flag->seen.comparison == WHITTLE_SAME_FAILURE;

    if (wraps(evidence, checker, kind))
        return !stays || !whittle_probe_with(evidence, WHITTLE_TOPIC_WRAPPING, WHITTLE_PROBE_CLEAN);
    if (kind == &whittle_defect_trap)
        return !find_defect(evidence, wraps, &other);
    return !stays || checker->topic != WHITTLE_TOPIC_PROMISES;
}

static bool is_grave(const whittle_evidence *evidence, const whittle_probe *checker,
                     const whittle_defect_kind *kind)
{
    if (wraps(evidence, checker, kind))
        return whittle_probe_with(evidence, WHITTLE_TOPIC_WRAPPING, WHITTLE_PROBE_FOUND);
    /* A trap is all that a cross compiler can say. The host's sanitizers may say more. */
    if (kind == &whittle_defect_trap)
        return !whittle_probe_ran(evidence, WHITTLE_TOPIC_SANITIZERS);
    return !kind->mild && is_open(evidence, checker, kind);
}

const whittle_defect *whittle_open_defect(const whittle_evidence *evidence)
{
    const whittle_probe *checker;
    return find_defect(evidence, is_open, &checker);
}

static bool blame(const whittle_evidence *evidence, whittle_verdict *verdict, const char *location)
{
    verdict->location = location;
    if (verdict->report) {
        verdict->defect = verdict->report->kind;
        verdict->advice = whittle_defect_advice(verdict->arena, verdict->report);
    }
    return whittle_verdict_decide(evidence, verdict, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR);
}

static bool blame_defect(const whittle_evidence *evidence, defect_test *test,
                         whittle_verdict *verdict)
{
    const whittle_probe *checker;
    const whittle_defect *defect = verdict->report = find_defect(evidence, test, &checker);

    if (!defect)
        return false;
    verdict->basis = whittle_cure_by(evidence, defect->kind->flag);
    whittle_verdict_say(verdict, "The program has %s%s: \"%s\". Probe: %s.", defect->kind->name,
                        whittle_verdict_at(verdict, defect->location), defect->message,
                        checker->name);
    if (verdict->basis)
        whittle_verdict_say(verdict, "%s, which makes that fault harmless, cures the failure.",
                            verdict->basis->name);
    return blame(evidence, verdict, defect->location);
}

static bool never_ends(const whittle_evidence *evidence, const whittle_probe *checker,
                       const whittle_defect_kind *kind)
{
    (void)checker;
    return kind == &whittle_defect_endless_loop && evidence->failure.kind == WHITTLE_FAILURE_HANG;
}

bool whittle_rule_endless_loop(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    return blame_defect(evidence, never_ends, verdict);
}

bool whittle_rule_cured_defect(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    return blame_defect(evidence, is_cured, verdict);
}

bool whittle_rule_grave_defect(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    return blame_defect(evidence, is_grave, verdict);
}

/* Many programs that work have one, so it takes a signal or another compiler to show the harm. */
bool whittle_rule_mild_defect(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    whittle_opinions opinions = whittle_opinions_of(verdict->arena, evidence);

    return (evidence->failure.kind == WHITTLE_FAILURE_SIGNAL || opinions.right.count == 0 ||
            whittle_others_stumble(&opinions)) &&
           blame_defect(evidence, is_open, verdict);
}

bool whittle_rule_garbage(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    static const whittle_defect garbage = { .kind = &whittle_defect_uninitialised };

    if (!whittle_probe_with(evidence, WHITTLE_TOPIC_FILL, WHITTLE_PROBE_FOUND))
        return false;
    verdict->report = &garbage;
    whittle_verdict_say(verdict, "The program reads uninitialised memory: its result changes when "
                                 "fresh variables and heap blocks are filled with a pattern.");
    return blame(evidence, verdict, NULL);
}

/* The sizes that the C library checks come from the compiler, which may have them wrong. */
bool whittle_rule_fortified(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    whittle_opinions opinions = whittle_opinions_of(verdict->arena, evidence);

    if (!(evidence->features & WHITTLE_FORTIFY_ABORT) || opinions.fixed_later)
        return false;
    verdict->basis = whittle_probe_with(evidence, WHITTLE_TOPIC_SETTING_CURE, WHITTLE_PROBE_CURES);
    verdict->advice = "give the call the size that is really left in the object, or the member, "
                      "that it writes to.";
    whittle_verdict_say(verdict, "A check of _FORTIFY_SOURCE stops the program: a call of the C "
                                 "library is told that it has more room than it has.");
    return blame(evidence, verdict, NULL);
}

/* The source showed what is wrong there, and putting just that right cures. */
bool whittle_rule_fault_site(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    const whittle_probe *site = verdict->basis =
        whittle_probe_with(evidence, WHITTLE_TOPIC_FAULT_SITE, WHITTLE_PROBE_CURES);

    if (!site)
        return false;
    whittle_verdict_say(verdict, "%s", site->meaning);
    whittle_verdict_say(verdict, "Putting that right at %s cures the failure.", site->location);
    return blame(evidence, verdict, site->location);
}

bool whittle_rule_order(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    whittle_opinions opinions = whittle_opinions_of(verdict->arena, evidence);
    const whittle_probe *site =
        whittle_probe_with(evidence, WHITTLE_TOPIC_ORDER_SITE, WHITTLE_PROBE_FOUND);
    const whittle_probe *linked =
        whittle_probe_with(evidence, WHITTLE_TOPIC_LINK_ORDER, WHITTLE_PROBE_FOUND);
    const whittle_probe *statics =
        whittle_probe_with(evidence, WHITTLE_TOPIC_STATIC_ORDER, WHITTLE_PROBE_FOUND);
    const whittle_probe *pairs =
        whittle_probe_with(evidence, WHITTLE_TOPIC_POINTER_PAIRS, WHITTLE_PROBE_FOUND);
    const whittle_probe *placed =
        whittle_probe_with(evidence, WHITTLE_TOPIC_PLACEMENT, WHITTLE_PROBE_FOUND);

    if (!placed)
        placed = whittle_probe_with(evidence, WHITTLE_TOPIC_PLACEMENT, WHITTLE_PROBE_CURES);
    if (site && (linked || whittle_others_stumble(&opinions))) {
        verdict->basis = site;
        whittle_verdict_say(verdict, "%s", site->meaning);
        return blame(evidence, verdict, site->location);
    }
    if (pairs && placed) {
        verdict->advice = "compare only pointers into one object.";
        whittle_verdict_say(verdict, "%s", pairs->meaning);
        whittle_verdict_say(verdict, "%s", placed->meaning);
        return blame(evidence, verdict, pairs->seen.defects.items[0].location);
    }
    if (!linked || !statics)
        return false;
    const char *location = statics->seen.defects.items[0].location;
    verdict->basis = linked;
    verdict->advice = "make that object a static local of a function that returns it, so that its "
                      "first use constructs it.";
    whittle_verdict_say(verdict,
                        "The initialiser of a static object uses one of another file%s, and C++ "
                        "leaves open which comes first. The result changes with the order in which "
                        "the files are linked.",
                        whittle_verdict_at(verdict, location));
    return blame(evidence, verdict, location);
}

const whittle_defect *whittle_grave_warning(const whittle_evidence *evidence, bool witnessed)
{
    WHITTLE_EACH (probe, &evidence->probes)
        WHITTLE_EACH (warning, &(*probe)->seen.defects)
            if ((*probe)->topic == WHITTLE_TOPIC_WARNINGS && !warning->kind->mild &&
                (warning->witnessed || !witnessed))
                return warning;
    return NULL;
}

/* The code has to run, and another family of compilers, or a sanitized build, to stumble too. */
bool whittle_rule_warned_fault(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    whittle_opinions opinions = whittle_opinions_of(verdict->arena, evidence);
    const whittle_defect *warning = whittle_grave_warning(evidence, true);
    bool stumbles = whittle_opinions_unrelated(&opinions.fails_alike) ||
                    whittle_opinions_unrelated(&opinions.other) ||
                    whittle_opinions_unrelated(&opinions.differs) ||
                    opinions.failing_unoptimised != WHITTLE_WORKS ||
                    whittle_depends_on_addresses(evidence);

    if (!warning || !stumbles)
        return false;
    whittle_verdict_say(verdict,
                        "The compiler warns%s of a fault that no sanitizer sees, and the program "
                        "gets there when it runs: \"%s\".",
                        whittle_verdict_at(verdict, warning->location), warning->message);
    return blame(evidence, verdict, warning->location);
}
