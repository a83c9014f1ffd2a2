/* The rules are tried in order, strongest evidence first, and the first that applies decides.
 *
 * A program may hold several faults, and a flag may cure by accident, so the early rules ask for
 * two things that agree. The compiler is blamed last, and only on evidence of its own. */
#include "modes/release/verdict.h"

#include "base/pattern.h"
#include "modes/release/mends.h"

#include <string.h>

typedef bool defect_test(const whittle_inquiry *inquiry, const whittle_defect_kind *kind);

/* The first defect that passes the test, and the checker that reported it. */
static const whittle_defect *find_defect(const whittle_inquiry *inquiry, defect_test *test,
                                         const char **checker)
{
    WHITTLE_EACH (lead, &inquiry->checks)
        WHITTLE_EACH (defect, &lead->sight.defects)
            if (!test || test(inquiry, defect->kind)) {
                *checker = lead->variant.name;
                return defect;
            }
    return NULL;
}

static bool is_cured(const whittle_inquiry *inquiry, const whittle_defect_kind *kind)
{
    return whittle_inquiry_remedy(inquiry, kind->flag);
}

static bool is_grave(const whittle_inquiry *inquiry, const whittle_defect_kind *kind)
{
    /* A trap is all that a cross compiler can say. The host's sanitizers may say more. */
    return !kind->mild && (kind != &whittle_defect_trap || !inquiry->sanitized);
}

static bool wraps(const whittle_inquiry *inquiry, const whittle_defect_kind *kind)
{
    (void)inquiry;
    return kind->flag && strcmp(kind->flag, "-fwrapv") == 0;
}

static bool survives_wrapping(const whittle_inquiry *inquiry, const whittle_defect_kind *kind)
{
    const char *checker;
    return !wraps(inquiry, kind) &&
           (kind != &whittle_defect_trap || !find_defect(inquiry, wraps, &checker));
}

static const char *at(whittle_arena *arena, const char *location)
{
    return location ? whittle_format(arena, " at %s", location) : "";
}

static bool blame_defect(whittle_inquiry *inquiry, defect_test *test, whittle_verdict *verdict)
{
    const char *checker;
    const whittle_defect *defect = find_defect(inquiry, test, &checker);
    if (!defect)
        return false;

    *verdict = (whittle_verdict){ WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR, defect->kind };
    inquiry->finding->location = defect->location;
    whittle_inquiry_say(inquiry, "The program has %s%s. %s: \"%s\".", defect->kind->name,
                        at(inquiry->arena, defect->location), checker, defect->message);
    if (is_cured(inquiry, defect->kind)) {
        verdict->remedy = defect->kind->flag;
        whittle_inquiry_say(inquiry, "%s, which makes that fault harmless, cures the failure.",
                            verdict->remedy);
    }
    return true;
}

static bool blame_remedy(whittle_inquiry *inquiry, whittle_hint hint, whittle_cause cause,
                         whittle_verdict *verdict)
{
    const whittle_remedy *remedy = whittle_inquiry_hinted(inquiry, hint);
    if (!remedy || !remedy->meaning)
        return false;

    *verdict = (whittle_verdict){ cause, .remedy = remedy->flags };
    whittle_inquiry_say(inquiry, "%s cures the failure. %s", remedy->flags, remedy->meaning);
    return true;
}

static whittle_behaviour reference(const whittle_inquiry *inquiry, whittle_side side)
{
    const whittle_lead *lead = &inquiry->references[side];
    return lead->variant.name ? lead->sight.behaviour : WHITTLE_UNBUILT;
}

static bool second_agrees(const whittle_inquiry *inquiry)
{
    return reference(inquiry, inquiry->pair->working) == WHITTLE_AGREES &&
           (reference(inquiry, inquiry->pair->failing) & (WHITTLE_AGREES | WHITTLE_UNBUILT));
}

static bool second_fails_too(const whittle_inquiry *inquiry)
{
    return reference(inquiry, inquiry->pair->working) == WHITTLE_AGREES &&
           reference(inquiry, inquiry->pair->failing) == WHITTLE_FAILS;
}

static whittle_status support_flag(whittle_inquiry *inquiry, const whittle_verdict *verdict,
                                   whittle_error *error)
{
    whittle_buffer places = { .arena = inquiry->arena };
    whittle_strings seen = { 0 };

    if (whittle_failure_in_build(&inquiry->pair->failure))
        return WHITTLE_OK;
    if (second_fails_too(inquiry))
        whittle_inquiry_say(inquiry, "%s fails in the same way.", inquiry->second);
    else
        whittle_inquiry_say(inquiry,
                            "No sanitizer checks this rule, so the flag is strong evidence "
                            "but no proof. Read the reduced program to be sure.");
    if (strcmp(verdict->remedy, "-fno-strict-aliasing") != 0)
        return WHITTLE_OK;

    WHITTLE_TRY(whittle_locate_pointer(inquiry, &inquiry->finding->location, error));
    if (inquiry->finding->location) {
        whittle_inquiry_say(inquiry, "Letting the pointer at %s alias other types cures it too.",
                            inquiry->finding->location);
        return WHITTLE_OK;
    }

    WHITTLE_TRY(whittle_probe_casts(inquiry, error));
    WHITTLE_EACH (warning, &inquiry->warnings) {
        if (strcmp(warning->option, "strict-aliasing") != 0 || !warning->location ||
            whittle_strings_contain(&seen, warning->location))
            continue;
        WHITTLE_PUSH(inquiry->arena, &seen, warning->location);
        if (seen.count <= 5)
            whittle_buffer_format(&places, "%s%s", seen.count > 1 ? ", " : "", warning->location);
    }
    if (seen.count == 1)
        inquiry->finding->location = seen.items[0];
    if (seen.count > 0)
        whittle_inquiry_say(inquiry, "-Wstrict-aliasing points at %s%s.",
                            whittle_buffer_view(&places).bytes,
                            seen.count > 5 ? " and other places" : "");
    return WHITTLE_OK;
}

static bool blame_garbage(whittle_inquiry *inquiry, whittle_verdict *verdict)
{
    if (!inquiry->filled.variant.name || inquiry->filled.sight.behaviour == WHITTLE_AGREES)
        return false;

    *verdict =
        (whittle_verdict){ WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR, &whittle_defect_uninitialised };
    whittle_inquiry_say(inquiry, "The program reads uninitialised memory: its result changes when "
                                 "fresh variables and heap blocks are filled with a pattern.");
    WHITTLE_EACH (warning, &inquiry->warnings)
        if (!inquiry->finding->location && strstr(warning->option, "uninitialized"))
            inquiry->finding->location = warning->location;
    return true;
}

/* gcc exploits some overflows even at -O0. Then -fwrapv cannot restore the working
 * result, but changes it. */
static whittle_status depends_on_overflow(whittle_inquiry *inquiry, bool *depends,
                                          whittle_error *error)
{
    const whittle_pair *pair = inquiry->pair;
    whittle_session session = *inquiry->session;
    whittle_variant variant = whittle_variant_of(inquiry->arena, "", pair->working, "-fwrapv");
    whittle_sight sight;

    WHITTLE_TRY(whittle_variant_try(&session, inquiry->reader, &variant, &sight, error));
    *depends = !sight.obstacle && sight.behaviour != WHITTLE_AGREES;
    if (*depends)
        whittle_inquiry_note(inquiry,
                             whittle_format(inquiry->arena, "%s build with -fwrapv",
                                            whittle_side_name(pair->working)),
                             WHITTLE_PROBE_FOUND, "its result depends on the overflow");
    return WHITTLE_OK;
}

static whittle_status blame_handler(whittle_inquiry *inquiry, whittle_verdict *verdict,
                                    whittle_error *error)
{
    WHITTLE_TRY(whittle_locate_shared(inquiry, &inquiry->finding->location, error));
    if (!inquiry->finding->location)
        return WHITTLE_OK;

    verdict->cause = WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR;
    whittle_inquiry_say(inquiry,
                        "A signal handler writes the variable at %s, which is not volatile, and "
                        "making it volatile cures the failure. Declare it volatile sig_atomic_t.",
                        inquiry->finding->location);
    return WHITTLE_OK;
}

static const whittle_warning *uncheckable_warning(const whittle_inquiry *inquiry)
{
    WHITTLE_EACH (warning, &inquiry->warnings)
        if (warning->uncheckable)
            return warning;
    return NULL;
}

/* A warning may be about code that never runs, so it needs a second compiler that stumbles too.
 * One about setjmp is about the very build that fails. */
static bool blame_warning(whittle_inquiry *inquiry, whittle_verdict *verdict)
{
    const whittle_warning *warning = uncheckable_warning(inquiry);
    bool stumbles =
        reference(inquiry, inquiry->pair->working) != WHITTLE_UNBUILT && !second_agrees(inquiry);

    if (!warning || (!stumbles && strcmp(warning->option, "clobbered") != 0))
        return false;
    *verdict = (whittle_verdict){ WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR };
    inquiry->finding->location = warning->location;
    whittle_inquiry_say(inquiry, "The compiler warns%s of a fault that no sanitizer sees: \"%s\".",
                        at(inquiry->arena, warning->location), warning->message);
    return true;
}

static bool blame_nan_sign(whittle_inquiry *inquiry, whittle_verdict *verdict)
{
    whittle_arena *arena = inquiry->arena;
    const whittle_session *session = inquiry->session;
    const whittle_pattern *signed_nan = whittle_pattern_of(arena, "(?i)[-+ ]*\\bnan\\b");

    if (inquiry->pair->failure.kind != WHITTLE_FAILURE_OUTPUT ||
        !whittle_output_has_nan(session->actual.out) ||
        !whittle_text_equal(
            whittle_pattern_replace(arena, signed_nan, session->expected.out, "nan"),
            whittle_pattern_replace(arena, signed_nan, session->actual.out, "nan")))
        return false;
    *verdict = (whittle_verdict){ WHITTLE_CAUSE_FLOATING_POINT };
    whittle_inquiry_say(inquiry, "The outputs differ only in the sign of a NaN, which IEEE 754 "
                                 "leaves open for arithmetic.");
    return true;
}

static bool blame_both(whittle_inquiry *inquiry, whittle_verdict *verdict)
{
    if (!second_fails_too(inquiry))
        return false;

    *verdict = (whittle_verdict){ WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR, .by_second_failure = true };
    whittle_inquiry_say(inquiry,
                        "%s fails in the same way, and unrelated compilers seldom share a bug. No "
                        "checker names the fault: look for a missing volatile, a write to a "
                        "constant, a wrong attribute or wrong asm constraints.",
                        inquiry->second);
    return true;
}

/* Why the compiler cannot be blamed, or NULL. */
static const char *doubt(const whittle_inquiry *inquiry)
{
    const whittle_warning *warning = uncheckable_warning(inquiry);
    const char *checker;

    if (find_defect(inquiry, NULL, &checker))
        return "The program overflows, though it fails with -fwrapv too. Remove the overflow, or "
               "add -fwrapv to both commands, and diagnose again.";
    if (!inquiry->sanitized)
        return "The sanitizers could not run, so a fault of the program is not ruled out.";
    if (!inquiry->initialisation_checked)
        return "No check for uninitialised reads could run. Install clang or Valgrind.";
    if (!inquiry->races_checked)
        return "The program has threads, and TSan could not run.";
    if (warning)
        return whittle_format(inquiry->arena, "No checker can rule out the warning%s: \"%s\".",
                              at(inquiry->arena, warning->location), warning->message);
    if (whittle_sources_mention(inquiry->arena, inquiry->session->files,
                                "\\b_*asm_*[\\s\\w]*\\(\\s*\"[^\"][^;]*?\"\\s*:"))
        return "The program has inline assembly, whose constraints no checker can verify.";
    if (whittle_sources_mention(inquiry->arena, inquiry->session->files,
                                "\\b(signal|sigaction)\\s*\\(\\s*(SIG|\\d)|\\bMAP_SHARED\\s*[|,]|"
                                "longjmp\\s*\\([^,]*,\\s*\\w+\\s*\\)\\s*;"))
        return "The program uses signal handlers, longjmp or shared memory, and no checker can "
               "tell whether every variable that needs volatile has it.";
    if (reference(inquiry, inquiry->pair->working) == WHITTLE_UNBUILT)
        return "No second compiler could confirm which result is right.";
    if (!second_agrees(inquiry) || inquiry->blame_unclear)
        return "Compilers disagree on this program, so it may depend on something that C leaves to "
               "each, such as the order in which arguments are evaluated.";
    return NULL;
}

static whittle_status blame_compiler(whittle_inquiry *inquiry, whittle_verdict *verdict,
                                     whittle_error *error)
{
    const char *reason = doubt(inquiry);
    const whittle_remedy *hiding = whittle_inquiry_hinted(inquiry, WHITTLE_HINT_CHECKABLE);

    WHITTLE_TRY(whittle_probe_liberties(inquiry, &reason, error));
    *verdict = (whittle_verdict){ reason ? WHITTLE_CAUSE_UNKNOWN : WHITTLE_CAUSE_COMPILER_BUG };
    if (reason)
        whittle_inquiry_say(inquiry, "%s", reason);
    else
        whittle_inquiry_say(inquiry,
                            "The sanitizers and the checks for uninitialised reads find nothing, "
                            "and %s agrees with the %s build.",
                            inquiry->second, whittle_side_name(inquiry->pair->working));

    if (hiding && inquiry->sanitized)
        whittle_inquiry_say(
            inquiry,
            "%s hides the failure, but UBSan checks what that flag allows and finds "
            "nothing. So the flag only steers the compiler another way.",
            hiding->flags);
    else if (hiding)
        whittle_inquiry_say(inquiry, "%s hides the failure, which hints at undefined behaviour.",
                            hiding->flags);
    return WHITTLE_OK;
}

static void mention_others(whittle_inquiry *inquiry, const whittle_verdict *verdict)
{
    WHITTLE_LIST(const whittle_defect_kind *) told = { 0 };

    WHITTLE_PUSH(inquiry->arena, &told, verdict->defect);
    WHITTLE_PUSH(inquiry->arena, &told, &whittle_defect_trap);
    WHITTLE_EACH (lead, &inquiry->checks)
        WHITTLE_EACH (defect, &lead->sight.defects) {
            bool known = false;
            WHITTLE_EACH (kind, &told)
                known |= *kind == defect->kind;

            /* Checkers have different names for what happens at one place. */
            const char *location = inquiry->finding->location;
            if (known || (location && defect->location && strcmp(location, defect->location) == 0))
                continue;
            WHITTLE_PUSH(inquiry->arena, &told, defect->kind);
            whittle_inquiry_say(inquiry, "The program also has %s%s.", defect->kind->name,
                                at(inquiry->arena, defect->location));
        }
}

static whittle_status weigh_program(whittle_inquiry *inquiry, whittle_verdict *verdict,
                                    whittle_error *error)
{
    const whittle_cause undefined = WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR;
    const char *checker;
    bool depends = false;

    if (blame_defect(inquiry, is_cured, verdict) ||
        blame_remedy(inquiry, WHITTLE_HINT_FLOATING_POINT, WHITTLE_CAUSE_FLOATING_POINT, verdict) ||
        blame_defect(inquiry, is_grave, verdict) || blame_garbage(inquiry, verdict) ||
        blame_nan_sign(inquiry, verdict))
        return WHITTLE_OK;
    if (blame_remedy(inquiry, WHITTLE_HINT_UNCHECKABLE, undefined, verdict))
        return support_flag(inquiry, verdict, error);

    if (find_defect(inquiry, wraps, &checker))
        WHITTLE_TRY(depends_on_overflow(inquiry, &depends, error));
    if (blame_defect(inquiry, depends ? wraps : survives_wrapping, verdict))
        return WHITTLE_OK;

    WHITTLE_TRY(blame_handler(inquiry, verdict, error));
    if (verdict->cause != undefined && !blame_warning(inquiry, verdict) &&
        !blame_both(inquiry, verdict))
        return blame_compiler(inquiry, verdict, error);
    return WHITTLE_OK;
}

static void weigh_build(whittle_inquiry *inquiry, whittle_verdict *verdict)
{
    if (inquiry->pair->failure.kind != WHITTLE_FAILURE_BUILD_ERROR) {
        verdict->cause = WHITTLE_CAUSE_COMPILER_BUG;
        whittle_inquiry_say(inquiry,
                            "A compiler has to finish without a crash, whatever its input.");
    } else if (!blame_remedy(inquiry, WHITTLE_HINT_CONFIGURATION, WHITTLE_CAUSE_CONFIGURATION,
                             verdict) &&
               !blame_remedy(inquiry, WHITTLE_HINT_UNCHECKABLE, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR,
                             verdict)) {
        whittle_inquiry_say(inquiry, "No difference in macros or warnings explains the error.");
    }
}

whittle_status whittle_verdict_weigh(whittle_inquiry *inquiry, whittle_verdict *out,
                                     whittle_error *error)
{
    *out = (whittle_verdict){ WHITTLE_CAUSE_UNKNOWN };
    if (inquiry->converse.variant.name)
        out->cause = WHITTLE_CAUSE_CONFIGURATION;
    else if (whittle_failure_in_build(&inquiry->pair->failure))
        weigh_build(inquiry, out);
    else
        WHITTLE_TRY(weigh_program(inquiry, out, error));
    mention_others(inquiry, out);
    return WHITTLE_OK;
}
