/* The course of a diagnosis: probe, weigh, find a workaround, and turn the probes into guards. */
#include "modes/release/verdict.h"

#include "base/shell.h"
#include "modes/release/observe.h"

#include <string.h>

static const unsigned any_run = WHITTLE_AGREES | WHITTLE_FAILS | WHITTLE_DIFFERS | WHITTLE_BREAKS;

static whittle_status meet_compilers(whittle_inquiry *inquiry, whittle_error *error)
{
    const whittle_pair *pair = inquiry->pair;
    const whittle_session *session = inquiry->session;

    for (whittle_side side = WHITTLE_SIDE_DEBUG; side <= WHITTLE_SIDE_RELEASE; side++) {
        const whittle_run *run = side == pair->working ? &session->expected : &session->actual;
        whittle_recipe *recipe = &inquiry->recipes[side];

        *recipe = whittle_recipe_of(session, pair->lines[side], run);
        if (!recipe->compiler)
            return WHITTLE_OK;

        whittle_strings call = whittle_recipe_call(inquiry->arena, recipe);
        WHITTLE_TRY(whittle_compiler_describe(inquiry->arena, pair->runner, &call,
                                              &inquiry->compilers[side], error));
    }

    const whittle_compiler *failing = &inquiry->compilers[pair->failing];
    const whittle_exec *program = session->expected.program;
    inquiry->emulated =
        program && program->built_argument > 0 && !strstr(program->arguments.items[0], "valgrind");
    if (failing->family != WHITTLE_FAMILY_CLANG)
        inquiry->second =
            whittle_host_compiler(inquiry->arena, WHITTLE_FAMILY_CLANG, failing->program);
    if (failing->family != WHITTLE_FAMILY_GCC && !inquiry->second)
        inquiry->second =
            whittle_host_compiler(inquiry->arena, WHITTLE_FAMILY_GCC, failing->program);
    return WHITTLE_OK;
}

static bool was_probed(const whittle_finding *finding, const char *name)
{
    WHITTLE_EACH (probe, &finding->probes)
        if (strcmp(probe->name, name) == 0)
            return true;
    return false;
}

/* Some flags are worth a build only once a checker has found the fault that they tame. */
static whittle_status probe_defect_flags(whittle_inquiry *inquiry, whittle_error *error)
{
    if (inquiry->compilers[inquiry->pair->failing].family == WHITTLE_FAMILY_OTHER)
        return WHITTLE_OK;

    WHITTLE_EACH (lead, &inquiry->checks)
        WHITTLE_EACH (defect, &lead->sight.defects) {
            whittle_remedy remedy = { defect->kind->flag, WHITTLE_HINT_CHECKABLE };
            bool cures;
            if (remedy.flags && !was_probed(inquiry->finding, remedy.flags))
                WHITTLE_TRY(whittle_inquiry_try_remedy(inquiry, &remedy, &cures, error));
        }
    return WHITTLE_OK;
}

static whittle_status probe(whittle_inquiry *inquiry, whittle_error *error)
{
    const whittle_failure *failure = &inquiry->pair->failure;
    bool runs = !whittle_failure_in_build(failure);

    if (!runs && failure->kind != WHITTLE_FAILURE_BUILD_ERROR)
        return WHITTLE_OK;

    WHITTLE_TRY(whittle_probe_configuration(inquiry, error));
    bool explained = inquiry->converse.variant.name;
    if (!explained)
        WHITTLE_TRY(whittle_probe_flags(inquiry, error));
    if (!runs)
        return WHITTLE_OK;

    WHITTLE_TRY(whittle_probe_warnings(inquiry, error));
    WHITTLE_TRY(whittle_probe_checkers(inquiry, error));
    if (explained)
        return WHITTLE_OK;
    WHITTLE_TRY(probe_defect_flags(inquiry, error));
    return whittle_probe_references(inquiry, error);
}

/* Both sides exit with 0, and the second compiler prints what the release side does on both. */
static bool sides_with_failing(const whittle_inquiry *inquiry)
{
    const whittle_pair *pair = inquiry->pair;
    const whittle_session *session = inquiry->session;
    bool messages = pair->failure.kind == WHITTLE_FAILURE_MESSAGES;

    if (pair->failure.kind < WHITTLE_FAILURE_NAN)
        return false;
    for (size_t side = 0; side < 2; side++) {
        const whittle_lead *lead = &inquiry->references[side];
        if (!lead->variant.name || lead->sight.behaviour != WHITTLE_FAILS)
            return false;
    }

    const whittle_run *a = &inquiry->references[0].sight.run,
                      *b = &inquiry->references[1].sight.run;
    if (!pair->noisy && !whittle_text_equal(a->out, b->out) &&
        whittle_outputs_differ(inquiry->arena, &pair->leeway, a->out, a->out, b->out, NULL))
        return false;
    return !whittle_outputs_differ(inquiry->arena, &pair->leeway, messages ? a->err : a->out,
                                   messages ? b->err : b->out,
                                   messages ? session->actual.err : session->actual.out, NULL);
}

/* Returns the remedy that the reduction keeps working, which is listed first. */
static const whittle_remedy *list_workarounds(whittle_inquiry *inquiry,
                                              const whittle_verdict *verdict)
{
    const whittle_remedy *chief = whittle_inquiry_remedy(inquiry, verdict->remedy);

    if (!chief && verdict->cause == WHITTLE_CAUSE_COMPILER_BUG)
        chief = whittle_inquiry_hinted(inquiry, WHITTLE_HINT_OPTIMISATION);
    if (!chief && inquiry->remedies.count > 0)
        chief = &inquiry->remedies.items[0];
    if (!chief)
        return NULL;

    WHITTLE_PUSH(inquiry->arena, &inquiry->finding->workarounds, chief->flags);
    WHITTLE_EACH (remedy, &inquiry->remedies)
        if (remedy != chief)
            WHITTLE_PUSH(inquiry->arena, &inquiry->finding->workarounds, remedy->flags);
    if (chief->hint == WHITTLE_HINT_OPTIMISATION && chief->meaning &&
        verdict->cause == WHITTLE_CAUSE_COMPILER_BUG)
        whittle_inquiry_say(inquiry, "%s", chief->meaning);
    return chief;
}

static void guard(whittle_guards *guards, const whittle_lead *lead, unsigned behaviours,
                  bool costly)
{
    if (lead->variant.name && (lead->sight.behaviour & behaviours))
        whittle_guards_add(guards, &(whittle_guard){ lead->variant, behaviours, .costly = costly });
}

/* Each checker may report no more than it did, and the first that saw the blamed fault no less. */
static void guard_checks(const whittle_inquiry *inquiry, const whittle_verdict *verdict,
                         whittle_guards *guards)
{
    const whittle_defect_kind *unclaimed = verdict->defect;
    bool garbage_shows = unclaimed == &whittle_defect_uninitialised &&
                         inquiry->filled.variant.name &&
                         inquiry->filled.sight.behaviour != WHITTLE_AGREES;

    WHITTLE_EACH (lead, &inquiry->checks) {
        const whittle_sight *sight = &lead->sight;
        whittle_guard check = { lead->variant, any_run, sight->defects, .costly = lead->costly };

        /* What a faulty program prints under a checker may be luck. */
        if (sight->behaviour == WHITTLE_AGREES && !inquiry->pair->unreliable &&
            verdict->defect != &whittle_defect_uninitialised)
            check.behaviours = WHITTLE_AGREES;
        if (unclaimed && whittle_defects_count(&sight->defects, unclaimed) > 0) {
            check.required = unclaimed;
            check.costly &= garbage_shows;
            unclaimed = NULL;
        }
        whittle_guards_add(guards, &check);
    }
    if (garbage_shows)
        guard(guards, &inquiry->filled, any_run & ~WHITTLE_AGREES, false);
    else if (verdict->defect != &whittle_defect_uninitialised)
        guard(guards, &inquiry->filled, WHITTLE_AGREES, false);
}

/* A rewrite can bring in a fault that no checker sees. The flag that hides it would then cure. One
 * build tries all such flags, or as many as leave the original failing. */
static whittle_status guard_idle_flags(whittle_inquiry *inquiry, whittle_guards *guards,
                                       whittle_error *error)
{
    whittle_strings flags = inquiry->idle_flags;

    for (; flags.count > 0 && !inquiry->pair->unreliable; flags.count--) {
        const char *line = whittle_shell_join(inquiry->arena, &flags);
        whittle_variant variant =
            whittle_variant_of(inquiry->arena, line, inquiry->pair->failing, line);
        whittle_lead lead;

        WHITTLE_TRY(whittle_inquiry_try(inquiry, &variant, &lead, error));
        if (!lead.sight.obstacle && lead.sight.behaviour == WHITTLE_FAILS) {
            guard(guards, &lead, WHITTLE_FAILS, true);
            break;
        }
    }
    return WHITTLE_OK;
}

static whittle_status set_guards(whittle_inquiry *inquiry, const whittle_verdict *verdict,
                                 const whittle_remedy *chief, whittle_guards *guards,
                                 whittle_error *error)
{
    const whittle_pair *pair = inquiry->pair;
    bool blamed = verdict->cause == WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR;

    guard_checks(inquiry, verdict, guards);

    /* A lower level says little that the working side has not said. */
    if (chief && !chief->fragile)
        guard(guards, &chief->lead, chief->lead.sight.behaviour | WHITTLE_AGREES,
              whittle_starts_with(chief->flags, "-O") && chief->hint == WHITTLE_HINT_OPTIMISATION);
    guard(guards, &inquiry->converse, WHITTLE_FAILS, chief != NULL);
    WHITTLE_TRY(guard_idle_flags(inquiry, guards, error));

    if (!verdict->defect)
        guard(guards, &inquiry->references[pair->working], WHITTLE_AGREES, true);
    if (verdict->by_second_failure)
        guard(guards, &inquiry->references[pair->failing], WHITTLE_FAILS, false);
    else if (verdict->cause == WHITTLE_CAUSE_COMPILER_BUG ||
             verdict->cause == WHITTLE_CAUSE_UNKNOWN)
        guard(guards, &inquiry->references[pair->failing], WHITTLE_AGREES, true);
    return whittle_warnings_strict(inquiry, blamed, &guards->strict, error);
}

static whittle_status inquire(whittle_inquiry *inquiry, whittle_verdict *verdict,
                              whittle_error *error)
{
    WHITTLE_TRY(meet_compilers(inquiry, error));
    if (inquiry->recipes[0].compiler && inquiry->recipes[1].compiler) {
        WHITTLE_TRY(probe(inquiry, error));
        return whittle_verdict_weigh(inquiry, verdict, error);
    }

    *verdict = (whittle_verdict){ WHITTLE_CAUSE_UNKNOWN };
    whittle_inquiry_note(inquiry, "all probes", WHITTLE_PROBE_NOT_RUN, "no compiler call was seen");
    whittle_inquiry_say(inquiry, "The commands call no compiler that whittle can see, so nothing "
                                 "was probed, and nothing keeps the cause during reduction.");
    return WHITTLE_OK;
}

whittle_status whittle_diagnose(whittle_pair *pair, whittle_session *session,
                                whittle_guards *guards, whittle_finding *finding,
                                whittle_error *error)
{
    const whittle_inquiry fresh = { session->arena, pair, session, guards->reader, finding };
    const whittle_finding before = *finding;
    whittle_inquiry inquiry = fresh;
    whittle_verdict verdict;

    WHITTLE_TRY(inquire(&inquiry, &verdict, error));
    if (verdict.cause == WHITTLE_CAUSE_UNKNOWN && sides_with_failing(&inquiry)) {
        WHITTLE_TRY(whittle_pair_swap(pair, session, error));
        *finding = before;
        finding->failure = whittle_pair_failure_name(&pair->failure);
        finding->signature = whittle_pair_signature(session->arena, pair);
        inquiry = fresh;
        WHITTLE_TRY(inquire(&inquiry, &verdict, error));
    }
    finding->cause = verdict.cause;

    /* Where the program is at fault, it hardly matters which optimisation trips over it. */
    bool open =
        verdict.cause == WHITTLE_CAUSE_COMPILER_BUG || verdict.cause == WHITTLE_CAUSE_UNKNOWN;
    bool seen = inquiry.compilers[pair->failing].program;
    if (seen && open)
        WHITTLE_TRY(whittle_probe_optimisations(&inquiry, error));
    if (seen && inquiry.remedies.count == 0)
        WHITTLE_TRY(whittle_probe_levels(&inquiry, error));
    if (pair->unreliable)
        whittle_inquiry_say(&inquiry, "The failure does not show in every run.");
    return set_guards(&inquiry, &verdict, list_workarounds(&inquiry, &verdict), guards, error);
}

whittle_status whittle_diagnose_result(whittle_arena *arena, const whittle_pair *pair,
                                       const whittle_defect_reader *reader,
                                       const whittle_fileset *result, whittle_finding *finding,
                                       whittle_error *error)
{
    whittle_session session = { pair, arena, result, .explains = true };
    whittle_guards none = { reader };
    whittle_finding second = { 0 };
    whittle_inquiry inquiry = { arena, pair, &session, reader, &second };
    whittle_verdict verdict = { WHITTLE_CAUSE_UNKNOWN };
    bool fails;

    WHITTLE_TRY(whittle_guards_judge(&none, &session, WHITTLE_RIGOUR_CHEAP, &fails, error));
    if (fails)
        WHITTLE_TRY(inquire(&inquiry, &verdict, error));
    if (verdict.cause != WHITTLE_CAUSE_COMPILER_BUG)
        return WHITTLE_OK;

    finding->cause = verdict.cause;
    WHITTLE_PUSH(arena, &finding->evidence,
                 "That doubt is about the original. The reduced program is free of it, and was "
                 "diagnosed again.");
    WHITTLE_EACH (sentence, &second.evidence)
        WHITTLE_PUSH(arena, &finding->evidence, *sentence);
    WHITTLE_EACH (row, &second.probes) {
        row->name = whittle_format(arena, "reduced program: %s", row->name);
        WHITTLE_PUSH(arena, &finding->probes, *row);
    }
    return WHITTLE_OK;
}
