/* The rules are tried in order, strongest evidence first, and the first that applies decides.
 *
 * The program is blamed only for a fault that a run has shown. A flag that cures, or another
 * compiler that fails too, says where to look, and keeps the compiler from being blamed until the
 * search has been made. The compiler is blamed last. */
#include "modes/release/verdict/grounds.h"

#include <string.h>

const whittle_rule whittle_release_rules[] = {
    { .round = 0, .apply = whittle_rule_no_compiler },
    { .round = 0, .apply = whittle_rule_compiler_crash },
    { .round = 1, .apply = whittle_rule_setting },
    { .round = 1, .apply = whittle_rule_endless_loop },
    { .round = 2, .apply = whittle_rule_mixed_setting },
    { .round = 2, .apply = whittle_rule_build_error },
    { .round = 2, .apply = whittle_rule_cured_defect },
    { .round = 3, .apply = whittle_rule_floating_point },
    { .round = 3, .apply = whittle_rule_grave_defect },
    { .round = 3, .apply = whittle_rule_garbage },
    { .round = 4, .apply = whittle_rule_sign_of_nan },
    { .round = 4, .apply = whittle_rule_fortified },
    { .round = 5, .apply = whittle_rule_fault_site },
    { .round = 5, .apply = whittle_rule_order },
    { .round = 5, .apply = whittle_rule_warned_fault },
    { .round = 5, .apply = whittle_rule_mild_defect },
    { .round = 5, .apply = whittle_rule_clean_program },
    { 0 },
};

const char *whittle_verdict_at(const whittle_verdict *verdict, const char *location)
{
    return location ? whittle_format(verdict->arena, " at %s", location) : "";
}

bool whittle_is_proof(const whittle_probe *probe)
{
    return whittle_is_sure_checker(probe) && probe->result == WHITTLE_PROBE_FOUND;
}

bool whittle_others_stumble(const whittle_opinions *opinions)
{
    return opinions->fails_alike.count + opinions->other.count + opinions->differs.count > 0 ||
           opinions->failing_unoptimised != WHITTLE_WORKS;
}

static void mention_others(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    whittle_strings told = { 0 };

    WHITTLE_EACH (probe, &evidence->probes)
        WHITTLE_EACH (defect, &(*probe)->seen.defects) {
            const whittle_defect_kind *kind = defect->kind;
            /* Checkers have different names for what happens at one place. */
            if (!whittle_is_proof(*probe) || kind == &whittle_defect_trap ||
                kind == verdict->defect || whittle_strings_contain(&told, kind->name) ||
                (verdict->location && defect->location &&
                 strcmp(verdict->location, defect->location) == 0))
                continue;
            WHITTLE_PUSH(verdict->arena, &told, kind->name);
            whittle_verdict_say(verdict, "The program also has %s%s.", kind->name,
                                whittle_verdict_at(verdict, defect->location));
        }
}

/* A checker notices these where they take effect, which may be far away. */
static bool lies_in_declaration(const whittle_defect_kind *kind)
{
    return kind == &whittle_defect_uninitialised || kind == &whittle_defect_impure ||
           kind == &whittle_defect_false_attribute;
}

static void add_place_and_fix(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    WHITTLE_EACH (each, &evidence->probes) {
        const whittle_probe *probe = *each;
        bool fixes = probe->topic == WHITTLE_TOPIC_FIX && probe->result == WHITTLE_PROBE_CURES;
        bool places = probe->topic == WHITTLE_TOPIC_PLACE && probe->location &&
                      probe->result != WHITTLE_PROBE_NO_EFFECT && !verdict->location;
        if ((fixes || places) && probe->meaning)
            whittle_verdict_say(verdict, "%s", probe->meaning);
        if ((fixes || places) && (!verdict->location || lies_in_declaration(verdict->defect)))
            verdict->location = probe->location;
        if ((fixes || probe == verdict->basis) && probe->fixes && !verdict->fix)
            verdict->fix = probe;
    }
}

bool whittle_verdict_decide(const whittle_evidence *evidence, whittle_verdict *verdict,
                            whittle_cause cause)
{
    const whittle_probe *workaround =
        whittle_probe_with(evidence, WHITTLE_TOPIC_OPTIMISATION, WHITTLE_PROBE_CURES);

    verdict->cause = cause;
    if (cause == WHITTLE_CAUSE_COMPILER_BUG) {
        verdict->basis = workaround;
        if (workaround && workaround->meaning)
            whittle_verdict_say(verdict, "%s", workaround->meaning);
    }
    add_place_and_fix(evidence, verdict);
    mention_others(evidence, verdict);
    return true;
}
