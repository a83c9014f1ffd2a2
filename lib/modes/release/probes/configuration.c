/* Do the two sides compile different programs? Macros and dialect options change what the source
 * means, with no optimiser involved. The proof is that the working side fails, given the failing
 * side's setting and nothing else. A setting that merely cures may only be hiding something, as
 * assertions do when they keep a loop from being vectorised. */
#include "modes/release/probes/probes.h"

#include "base/bisect.h"
#include "base/shell.h"
#include "diagnose/sites.h"

#include <string.h>

/* One difference, as the flags that put either side's choice into force. */
typedef struct setting {
    const char *macro; /* NULL for a dialect */
    const char *flags[2];
} setting;

typedef WHITTLE_LIST(setting) settings;

/* Options that change the language, and what undoes each where the other side is silent. */
static const struct {
    const char *prefix, *off;
} dialects[] = {
    { "-funsigned-char", "-fsigned-char" },
    { "-fsigned-char", "-funsigned-char" },
    { "-fshort-enums", "-fno-short-enums" },
    { "-fshort-wchar", "-fno-short-wchar" },
    { "-fpack-struct", "-fno-pack-struct" },
    { "-funsigned-bitfields", "-fsigned-bitfields" },
    { "-fsingle-precision-constant", "-fno-single-precision-constant" },
    { "-fopenmp", "-fno-openmp" },
    { "-ftrapv", "-fno-trapv" },
    { "-m32", "-m64" },
    { "-std=", "-std=gnu17" },
};

static const char *macro_name(whittle_arena *arena, const whittle_argument *option)
{
    return whittle_format(arena, "%.*s", (int)strcspn(option->value, "=("), option->value);
}

/* The -D that is in force for the macro, or "". */
static const char *definition(whittle_arena *arena, const whittle_call *call, const char *name)
{
    const whittle_argument *level = whittle_call_find(call, "-O");
    bool implied = strcmp(name, "__OPTIMIZE__") == 0 && level && strcmp(level->value, "0") != 0;
    const char *found = implied ? "-D__OPTIMIZE__" : "";

    WHITTLE_EACH (option, &call->arguments)
        if ((option->roles & WHITTLE_ROLE_MACRO) && strcmp(macro_name(arena, option), name) == 0)
            found = option->name[1] == 'U'
                        ? ""
                        : whittle_format(arena, "-D%s", whittle_shell_quote(arena, option->value));
    return found;
}

static void add_macro(whittle_arena *arena, const whittle_facts *facts, const char *name,
                      settings *list)
{
    const char *defined[2] = { definition(arena, &facts->calls[0].call, name),
                               definition(arena, &facts->calls[1].call, name) };
    setting macro = { .macro = name };

    for (int side = 0; side < 2; side++)
        macro.flags[side] =
            !*defined[!side] ? defined[side]
                             : whittle_format(arena, "-U%s%s%s", whittle_shell_quote(arena, name),
                                              *defined[side] ? " " : "", defined[side]);
    if (strcmp(defined[0], defined[1]) != 0)
        WHITTLE_PUSH(arena, list, macro);
}

static settings find_differences(whittle_arena *arena, const whittle_facts *facts,
                                 unsigned features)
{
    whittle_strings macros = { 0 };
    settings list = { 0 };

    for (int side = 0; side < 2; side++)
        WHITTLE_EACH (option, &facts->calls[side].call.arguments)
            if (option->roles & WHITTLE_ROLE_MACRO)
                whittle_strings_add_once(arena, &macros, macro_name(arena, option));
    if (features & WHITTLE_HAS_OPTIMIZE_MACRO)
        whittle_strings_add_once(arena, &macros, "__OPTIMIZE__");
    WHITTLE_EACH (name, &macros)
        add_macro(arena, facts, *name, &list);

    for (size_t i = 0; i < WHITTLE_COUNT(dialects); i++) {
        setting dialect = { 0 };
        for (int side = 0; side < 2; side++) {
            const whittle_argument *option =
                whittle_call_find(&facts->calls[side].call, dialects[i].prefix);
            dialect.flags[side] =
                option ? whittle_shell_join(arena, &option->words) : dialects[i].off;
        }
        if (strcmp(dialect.flags[0], dialect.flags[1]) != 0)
            WHITTLE_PUSH(arena, &list, dialect);
    }
    return list;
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
    const whittle_snapshot *snapshot;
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

/* The one conditional directive that tests the macro, or NULL. */
static const char *locate_test(whittle_arena *arena, const whittle_snapshot *snapshot,
                               const char *macro)
{
    uint32_t found = 0, count = 0;

    WHITTLE_EACH_NODE (directive, snapshot, WHITTLE_NODE_DIRECTIVE) {
        whittle_text name = whittle_token_text(&snapshot->tokens[directive->op]);
        bool tests = false;
        for (uint32_t at = directive->first; at < directive->end; at++)
            tests |= whittle_token_is(&snapshot->tokens[at], macro);
        if (tests && whittle_text_contains(name, "if") && !whittle_text_is(name, "endif")) {
            found = directive->first;
            count++;
        }
    }
    return count == 1 ? whittle_token_location(arena, snapshot->program, found) : NULL;
}

static void locate(const narrowing *self, const setting *cause, whittle_probe *probe)
{
    const whittle_subject *subject = self->subject;
    whittle_arena *arena = subject->arena;
    whittle_match match;

    if (strcmp(cause->flags[WHITTLE_FAILING], "-UNDEBUG") == 0 &&
        whittle_pattern_find(arena, whittle_pattern_of(arena, "^\\S+: (\\S+:\\d+: .*Assertion .*)"),
                             whittle_run_of(subject, WHITTLE_FAILING)->err, &match)) {
        probe->location = whittle_defect_locate(arena, whittle_release_of(subject)->reader,
                                                match.groups[1], subject->files);
        probe->meaning =
            whittle_format(arena, "An assertion fails, and the other build does not check it: %.*s",
                           WHITTLE_SHOW(match.groups[1]));
    }
    if (!probe->location && cause->macro)
        probe->location = locate_test(arena, self->snapshot, cause->macro);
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
    if (all == WHITTLE_REPLY_YES && self->list.count == 1)
        locate(self, self->list.items, probe);
    return WHITTLE_OK;
}

void whittle_plan_settings(whittle_plan *plan)
{
    const whittle_facts *facts = whittle_facts_of(plan);
    const whittle_evidence *evidence = plan->evidence;
    whittle_probe probe = { .name = "-D and -U", .topic = WHITTLE_TOPIC_SETTING };

    if (plan->verdict)
        return;
    if (facts->settings_differ) {
        narrowing self = { .snapshot = facts->snapshot,
                           .list = find_differences(plan->arena, facts, evidence->features) };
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
        if ((*probe)->topic == WHITTLE_TOPIC_SETTING && found)
            whittle_plan_flags(plan, WHITTLE_TOPIC_SETTING_CURE,
                               join_flags(plan->arena, &found->list, WHITTLE_WORKING));
    }
}
