/* Do the two sides compile different programs? Macros and dialect options change what the source
 * means, with no optimiser involved. The proof is that the working side fails, given the failing
 * side's setting and nothing else. A setting that merely cures may only be hiding something, as
 * assertions do when they keep a loop from being vectorised. */
#include "modes/release/probes/probes.h"

#include "base/bisect.h"
#include "base/shell.h"
#include "modes/release/rewrites/rewrites.h"

#include <string.h>

/* One difference, as the flags that put either side's choice into force. */
typedef struct setting {
    const char *macro; /* NULL for a dialect */
    const char *flags[2];
} setting;

typedef WHITTLE_LIST(setting) settings;

/* Options that change the language, what undoes each where the other side is silent, and a rewrite
 * that has the option's effect at one place, or that `undoes` it there. */
static const struct dialect {
    const char *prefix, *off;
    whittle_site_finder *find;
    const char *context;
    bool undoes;
} dialects[] = {
    { "-funsigned-char", "-fsigned-char", whittle_rewrite_plain_char, "unsigned " },
    { "-fsigned-char", "-funsigned-char", whittle_rewrite_plain_char, "signed " },
    { "-fshort-enums", "-fno-short-enums", whittle_rewrite_short_enums },
    { "-fshort-wchar", "-fno-short-wchar" },
    { "-fpack-struct", "-fno-pack-struct", whittle_rewrite_packed_structs },
    { "-funsigned-bitfields", "-fsigned-bitfields", whittle_rewrite_plain_bitfields },
    { "-fsingle-precision-constant", "-fno-single-precision-constant",
      whittle_rewrite_single_constants },
    { "-fopenmp", "-fno-openmp", whittle_rewrite_openmp, .undoes = true },
    { "-ftrapv", "-fno-trapv" },
    { "-m32", "-m64" },
    { "-std=", "-std=gnu17" },
};

static const char *macro_name(whittle_arena *arena, const whittle_argument *option)
{
    return whittle_format(arena, "%.*s", (int)strcspn(option->value, "=("), option->value);
}

/* The -D that is in force for the macro, as one for the macro `as`; or "". */
static const char *definition(whittle_arena *arena, const whittle_call *call, const char *name,
                              const char *as)
{
    bool implied =
        strcmp(name, "__OPTIMIZE__") == 0 && strcmp(whittle_call_level(call), "-O0") != 0;
    const char *found = implied ? whittle_format(arena, "-D%s", as) : "";

    WHITTLE_EACH (option, &call->arguments)
        if ((option->roles & WHITTLE_ROLE_MACRO) && strcmp(macro_name(arena, option), name) == 0)
            found = option->name[1] == 'U'
                        ? ""
                        : whittle_format(arena, "-D%s",
                                         whittle_shell_quote(
                                             arena, whittle_format(arena, "%s%s", as,
                                                                   option->value + strlen(name))));
    return found;
}

static void add_macro(whittle_arena *arena, const whittle_call *const *calls, const char *name,
                      settings *list)
{
    const char *defined[2] = { definition(arena, calls[0], name, name),
                               definition(arena, calls[1], name, name) };
    setting macro = { .macro = name };

    for (int side = 0; side < 2; side++)
        macro.flags[side] =
            !*defined[!side] ? defined[side]
                             : whittle_format(arena, "-U%s%s%s", whittle_shell_quote(arena, name),
                                              *defined[side] ? " " : "", defined[side]);
    if (strcmp(defined[0], defined[1]) != 0)
        WHITTLE_PUSH(arena, list, macro);
}

/* `one` stands for the failing side in the result. */
static settings compare_calls(whittle_arena *arena, const whittle_call *one,
                              const whittle_call *other, unsigned features)
{
    const whittle_call *calls[2] = { one, other };
    whittle_strings macros = { 0 };
    settings list = { 0 };

    for (int side = 0; side < 2; side++)
        WHITTLE_EACH (option, &calls[side]->arguments)
            if (option->roles & WHITTLE_ROLE_MACRO)
                whittle_strings_add_once(arena, &macros, macro_name(arena, option));
    if (features & WHITTLE_HAS_OPTIMIZE_MACRO)
        whittle_strings_add_once(arena, &macros, "__OPTIMIZE__");
    WHITTLE_EACH (name, &macros)
        add_macro(arena, calls, *name, &list);

    for (size_t i = 0; i < WHITTLE_COUNT(dialects); i++) {
        setting dialect = { 0 };
        for (int side = 0; side < 2; side++) {
            const whittle_argument *option = whittle_call_find(calls[side], dialects[i].prefix);
            const whittle_argument *others = whittle_call_find(calls[!side], dialects[i].prefix);
            dialect.flags[side] = option ? whittle_shell_join(arena, &option->words)
                                  : others && strstr(others->value, "++") ? "-std=gnu++17"
                                                                          : dialects[i].off;
        }
        if (strcmp(dialect.flags[0], dialect.flags[1]) != 0)
            WHITTLE_PUSH(arena, &list, dialect);
    }
    return list;
}

static settings find_differences(whittle_arena *arena, const whittle_facts *facts,
                                 unsigned features)
{
    return compare_calls(arena, &facts->calls[0].call, &facts->calls[1].call, features);
}

bool whittle_settings_differ(whittle_arena *arena, const whittle_facts *facts, unsigned features)
{
    return find_differences(arena, facts, features).count > 0;
}

static const char *join_flags(whittle_arena *arena, const settings *list, whittle_side side)
{
    whittle_buffer flags = { .arena = arena };

    WHITTLE_EACH (each, list)
        whittle_buffer_format(&flags, "%s%s", flags.size > 0 ? " " : "", each->flags[side]);
    return whittle_buffer_view(&flags).bytes;
}

/* A probe's `context`. */
typedef struct narrowing {
    settings list;

    whittle_subject *subject;
    whittle_probe last; /* that made the working side fail */
} narrowing;

static settings kept_of(const narrowing *self, const bool *kept)
{
    settings some = { 0 };

    for (size_t i = 0; i < self->list.count; i++)
        if (!kept || kept[i])
            WHITTLE_PUSH(self->subject->arena, &some, self->list.items[i]);
    return some;
}

static whittle_status ask(void *context, const bool *kept, whittle_reply *reply,
                          whittle_error *error)
{
    narrowing *self = context;
    whittle_arena *arena = self->subject->arena;
    settings some = kept_of(self, kept);
    whittle_probe probe = { .question = WHITTLE_ASK_TRIGGER,
                            .setup = whittle_setup_of(arena, WHITTLE_WORKING,
                                                      join_flags(arena, &some, WHITTLE_FAILING)) };
    bool found;

    if (some.count > 0)
        WHITTLE_TRY(whittle_probe_run(self->subject, &self->subject->diagnosis->evidence.tally,
                                      &probe, &found, error));
    *reply = probe.result == WHITTLE_PROBE_FOUND ? WHITTLE_REPLY_YES : WHITTLE_REPLY_NO;
    if (*reply == WHITTLE_REPLY_YES || !kept)
        self->last = probe;
    return WHITTLE_OK;
}

static void locate_assertion(const whittle_subject *subject, whittle_probe *probe)
{
    whittle_arena *arena = subject->arena;
    whittle_match match;

    if (!whittle_pattern_find(arena,
                              whittle_pattern_of(arena, "^\\S+: (\\S+:\\d+: .*Assertion .*)"),
                              whittle_run_of(subject, WHITTLE_FAILING)->err, &match))
        return;
    probe->location = whittle_defect_locate(arena, whittle_release_of(subject)->reader,
                                            match.groups[1], subject->files);
    probe->meaning =
        whittle_format(arena, "An assertion fails, and the other build does not check it: %.*s",
                       WHITTLE_SHOW(match.groups[1]));
}

/* Tries all differences, and if they make the working side fail, finds those that are needed. */
static whittle_status narrow(whittle_subject *subject, whittle_probe *probe, bool *found,
                             whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    narrowing *self = whittle_arena_copy(arena, probe->context, 1, sizeof *self);
    bool *kept = WHITTLE_ARRAY(arena, bool, self->list.count);
    whittle_reply all;

    (void)found;
    self->subject = subject;
    WHITTLE_TRY(ask(self, NULL, &all, error));
    if (all == WHITTLE_REPLY_YES) {
        WHITTLE_TRY(whittle_minimise(kept, self->list.count, ask, self, error));
        self->list = kept_of(self, kept);
    }
    *probe = self->last;
    probe->topic = WHITTLE_TOPIC_SETTING;
    probe->context = self;
    probe->name = whittle_format(arena, "%s build with %s",
                                 subject->diagnosis->evidence.side_names[WHITTLE_WORKING],
                                 join_flags(arena, &self->list, WHITTLE_FAILING));
    if (all == WHITTLE_REPLY_YES)
        locate_assertion(subject, probe);
    return WHITTLE_OK;
}

void whittle_plan_settings(whittle_plan *plan)
{
    const whittle_facts *facts = whittle_facts_of(plan);
    const whittle_evidence *evidence = plan->evidence;
    whittle_probe probe = { .name = "-D and -U", .topic = WHITTLE_TOPIC_SETTING };

    if (plan->verdict)
        return;
    if (facts->settings_differ && facts->suspect && !(evidence->features & WHITTLE_FORTIFY_ABORT)) {
        probe.result = WHITTLE_PROBE_CLEAN;
        probe.detail =
            whittle_format(plan->arena, "the %s build works with its own, if %s is not optimised",
                           evidence->side_names[WHITTLE_FAILING], facts->suspect);
    } else if (facts->settings_differ) {
        narrowing self = { .list = find_differences(plan->arena, facts, evidence->features) };
        probe.search = narrow;
        probe.context = whittle_arena_copy(plan->arena, &self, 1, sizeof self);
    } else {
        probe.result = WHITTLE_PROBE_CLEAN;
        probe.detail = "both builds have the same macros and dialect";
    }
    whittle_plan_add(plan, &probe);
}

void whittle_plan_settings_cure(whittle_plan *plan)
{
    WHITTLE_EACH (probe, &plan->evidence->probes) {
        const narrowing *found = (*probe)->context;
        /* In a project that takes a whole release build, which needs a reason. */
        bool worth = !whittle_facts_of(plan)->narrowing || (*probe)->result == WHITTLE_PROBE_FOUND;
        if ((*probe)->topic == WHITTLE_TOPIC_SETTING && found &&
            (worth || (plan->evidence->features & WHITTLE_FORTIFY_ABORT)))
            whittle_plan_flags(plan, WHITTLE_TOPIC_SETTING_CURE,
                               join_flags(plan->arena, &found->list, WHITTLE_WORKING))
                ->setup.reach = WHITTLE_REACH_ALL;
    }
}

/* The option may be either side's. `flags` are by side. */
static whittle_probe *plan_dialect_place(whittle_plan *plan, const char *const *flags)
{
    for (whittle_side has = WHITTLE_FAILING; has <= WHITTLE_WORKING; has++)
        for (const struct dialect *each = dialects; each < dialects + WHITTLE_COUNT(dialects);
             each++)
            if (each->find && whittle_starts_with(flags[has], each->prefix))
                return whittle_plan_rewrite(
                    plan, flags[each->undoes ? !has : has], WHITTLE_TOPIC_PLACE,
                    each->undoes ? has : !has,
                    (whittle_rewrite){ .find = each->find, .context = each->context });
    return NULL;
}

/* One side gets the other's setting at one place after another. */
void whittle_plan_setting_place(whittle_plan *plan)
{
    const whittle_probe *trigger =
        whittle_probe_with(plan->evidence, WHITTLE_TOPIC_SETTING, WHITTLE_PROBE_FOUND);
    whittle_arena *arena = plan->arena;

    if (!trigger || trigger->location)
        return;
    const settings *needed = &((const narrowing *)trigger->context)->list;
    const setting *first = &needed->items[0];
    const char *flags = first->flags[WHITTLE_FAILING];
    settings rest = { .items = needed->items + 1, .count = needed->count - 1 };
    const char *others = join_flags(arena, &rest, WHITTLE_FAILING);
    whittle_probe *probe = NULL;

    if (strcmp(flags, "-DNDEBUG") == 0) {
        probe = whittle_plan_rewrite(plan, "leaving out the assert", WHITTLE_TOPIC_PLACE,
                                     WHITTLE_WORKING,
                                     (whittle_rewrite){ .find = whittle_rewrite_asserts });
        whittle_setup_add(arena, &probe->setup, others);
    }
    if (first->macro) {
        const char *value = definition(arena, &whittle_facts_of(plan)->calls[WHITTLE_FAILING].call,
                                       first->macro, whittle_other_macro);
        probe = whittle_plan_rewrite(
            plan, flags, WHITTLE_TOPIC_PLACE, WHITTLE_WORKING,
            (whittle_rewrite){ .find = whittle_rewrite_macro, .context = first->macro });
        others = whittle_format(arena, "%s %s", others, value);
    } else {
        probe = plan_dialect_place(plan, first->flags);
    }
    if (probe && probe->setup.side == WHITTLE_WORKING)
        whittle_setup_add(arena, &probe->setup, others);
}

/* The settings in which a side's compiler calls differ among themselves. */
static settings find_mixed(const whittle_plan *plan, whittle_side side)
{
    whittle_call first = { 0 };
    settings mixed = { 0 };
    whittle_strings seen = { 0 };

    WHITTLE_EACH (exec, &plan->subject->sides[side].outcome.execs) {
        whittle_call call = exec->compiler ? whittle_call_parse(plan->arena, &exec->arguments)
                                           : (whittle_call){ 0 };
        bool compiles = false;
        WHITTLE_EACH (argument, &call.arguments)
            compiles |=
                (argument->roles & WHITTLE_ROLE_INPUT) && whittle_path_is_source(argument->value);
        if (!compiles)
            continue;
        first = first.program ? first : call;
        settings more = compare_calls(plan->arena, &first, &call, 0);
        WHITTLE_EACH (each, &more) {
            const char *name = each->macro ? each->macro : each->flags[0];
            if (!whittle_strings_contain(&seen, name))
                WHITTLE_PUSH(plan->arena, &mixed, *each);
            WHITTLE_PUSH(plan->arena, &seen, name);
        }
    }
    return mixed;
}

/* The probe's setup makes one choice for all files. The other has to cure as well. */
static whittle_status try_other_choice(whittle_subject *subject, whittle_probe *probe, bool *found,
                                       whittle_error *error)
{
    whittle_setup setup = whittle_setup_of(subject->arena, WHITTLE_FAILING, probe->context);
    whittle_observation seen;

    setup.reach = probe->setup.reach;
    WHITTLE_TRY(whittle_subject_try(subject, &setup, &seen, error));
    *found = seen.comparison == WHITTLE_WORKS;
    return WHITTLE_OK;
}

/* A test of the macro, and one inside braces if there is any, since that may change a layout. */
static const char *locate_test(const whittle_plan *plan, const char *macro)
{
    const whittle_snapshot *snapshot = whittle_facts_of(plan)->snapshot;
    uint32_t found = 0, braces_end = 0;

    for (uint32_t at = 1; macro && at < snapshot->program->count; at++) {
        const whittle_token *token = &snapshot->tokens[at];
        if (at > braces_end && whittle_token_mark(token) == '{' &&
            whittle_token_mark(token - 1) != ')')
            braces_end = snapshot->facts[at].partner;
        if (!(token->flags & WHITTLE_IN_DIRECTIVE) || !whittle_token_is(token, macro))
            continue;
        found = !found || at < braces_end ? at : found;
        if (at < braces_end)
            break;
    }
    return found ? whittle_token_location(plan->arena, snapshot->program, found) : NULL;
}

void whittle_plan_mixed_settings(whittle_plan *plan)
{
    settings failing = find_mixed(plan, WHITTLE_FAILING),
             working = find_mixed(plan, WHITTLE_WORKING);

    WHITTLE_EACH (each, &failing) {
        bool in_both = false;
        WHITTLE_EACH (other, &working)
            in_both |= strcmp(each->flags[0], other->flags[0]) == 0 ||
                       strcmp(each->flags[0], other->flags[1]) == 0;
        if (in_both || !whittle_plan_is_open(plan))
            continue;
        whittle_probe *probe =
            whittle_plan_flags(plan, WHITTLE_TOPIC_MIXED_SETTING, each->flags[0]);
        probe->setup.reach = WHITTLE_REACH_ALL;
        probe->search = try_other_choice;
        probe->context = each->flags[1];
        probe->may_differ = false;
        probe->location = locate_test(plan, each->macro);
        probe->meaning = whittle_format(
            plan->arena,
            "So does %s. The build compiles some files with one and some with the other, so they "
            "disagree about a type or a function. Give all files the same.",
            each->flags[1]);
    }
}
