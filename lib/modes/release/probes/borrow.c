/* No table says which compiler knows which option. The compiler's own complaint does, and a driver
 * complains before it compiles anything, so asking costs little. */
#include "modes/release/probes/borrow.h"

#include "modes/release/probes/probes.h"
#include "toolchain/standard.h"

#include <string.h>

enum {
    MOST_COMPLAINTS = 5
};

/* What the driver quotes in its errors, which have no line number. */
static whittle_strings complaints(whittle_arena *arena, const whittle_observation *seen)
{
    const whittle_pattern *error = whittle_pattern_of(arena, "^[^:\\n]*:? ?error: ([^;\\n]*)");
    const whittle_pattern *quoted = whittle_pattern_of(arena, "'([^']+)'");
    whittle_text rest = whittle_text_of(whittle_format(
        arena, "%.*s\n%.*s", WHITTLE_SHOW(seen->outcome.err), WHITTLE_SHOW(seen->outcome.out)));
    whittle_strings words = { 0 };

    for (whittle_match line, word; whittle_pattern_next(arena, error, &rest, &line);)
        while (whittle_pattern_next(arena, quoted, &line.groups[1], &word))
            WHITTLE_PUSH(arena, &words, whittle_text_copy(arena, word.groups[1]).bytes);
    return words;
}

/* -march=x may be named as that, as -march= or as x. */
static bool is_named(const whittle_argument *option, const whittle_strings *words)
{
    const char *own = option->words.items[0], *value = strchr(own, '=');

    WHITTLE_EACH (word, words)
        if (strcmp(*word, own) == 0 || (value && strcmp(*word, value + 1) == 0) ||
            (whittle_ends_with(*word, "=") && whittle_starts_with(own, *word)))
            return !(option->roles & (WHITTLE_ROLE_INPUT | WHITTLE_ROLE_MACRO));
    return false;
}

/* The lists may be shared with other setups. */
static void leave_out(whittle_arena *arena, whittle_setup *setup, const whittle_argument *option)
{
    whittle_override changed = { .compiler = setup->override.compiler };

    WHITTLE_APPEND(arena, &changed.drop, &setup->override.drop);
    WHITTLE_APPEND(arena, &changed.drop, &option->words);
    WHITTLE_EACH (word, &setup->override.add)
        if (strcmp(*word, option->words.items[0]) != 0)
            WHITTLE_PUSH(arena, &changed.add, *word);
    setup->override = changed;
}

/* Newer compilers refuse old C, such as an implicit int, by warnings that are errors by default. */
static bool allow_old_code(whittle_arena *arena, whittle_probe *probe)
{
    const whittle_pattern *warning = whittle_pattern_of(arena, ": error: .*\\[-W([-\\w]+)\\]$");
    whittle_text rest = probe->seen.outcome.err;
    bool changed = false;

    for (whittle_match match; whittle_pattern_next(arena, warning, &rest, &match);) {
        const char *flag = whittle_format(arena, "-Wno-%.*s", WHITTLE_SHOW(match.groups[1]));
        if (whittle_strings_contain(&probe->setup.override.add, flag))
            continue;
        whittle_setup_add(arena, &probe->setup, flag);
        changed = true;
    }
    return changed;
}

/* Returns whether there is anything new to try. Of the probe's own options, only a dialect may go.
 */
static bool adapt(whittle_arena *arena, const whittle_call *call, whittle_probe *probe)
{
    whittle_strings named = complaints(arena, &probe->seen);
    whittle_call added = whittle_call_of_options(arena, &probe->setup.override.add);
    whittle_call all = whittle_call_plus(arena, call, &added);
    bool changed = allow_old_code(arena, probe);

    for (size_t i = 0; i < all.arguments.count; i++) {
        const whittle_argument *option = &all.arguments.items[i];
        bool is_dialect = strcmp(option->name, "-std=") == 0;
        if (!is_named(option, &named) || (!is_dialect && whittle_call_has(&added, option)) ||
            whittle_strings_contain(&probe->setup.override.drop, option->words.items[0]))
            continue;
        leave_out(arena, &probe->setup, option);
        const char *earlier = is_dialect ? whittle_standard_before(arena, option->value) : NULL;
        if (earlier)
            whittle_setup_add(arena, &probe->setup, whittle_format(arena, "-std=%s", earlier));
        changed = true;
    }
    return changed;
}

static bool is_refused(const whittle_probe *probe)
{
    return probe->obstacle && probe->seen.failure.kind == WHITTLE_FAILURE_BUILD_ERROR;
}

/* Sets `*out` to `probe` with the setup that came nearest, and what that showed. */
static whittle_status run_adapted(whittle_subject *subject, const whittle_call *call,
                                  const whittle_probe *probe, whittle_setup setup,
                                  whittle_probe *out, whittle_error *error)
{
    bool borrowed = setup.override.compiler, found;

    /* These would bring in a part of the user's compiler, and its bug with it. */
    WHITTLE_EACH (option, &call->arguments)
        if (borrowed && (option->roles & WHITTLE_ROLE_TOOL) &&
            !(option->roles & WHITTLE_ROLE_LANGUAGE))
            leave_out(subject->arena, &setup, option);

    for (int tries = 0;; tries++) {
        *out = *probe;
        out->setup = setup;
        out->search = NULL;
        WHITTLE_TRY(
            whittle_probe_run(subject, &subject->diagnosis->evidence.tally, out, &found, error));
        if (!borrowed || !out->obstacle || tries == MOST_COMPLAINTS ||
            !adapt(subject->arena, call, out))
            return WHITTLE_OK;
        setup = out->setup;
    }
}

whittle_status whittle_borrow_run(whittle_subject *subject, const whittle_call *call,
                                  whittle_probe *probe, whittle_error *error)
{
    whittle_probe first, second;

    WHITTLE_TRY(run_adapted(subject, call, probe, probe->setup, &first, error));
    second = first;
    if (first.obstacle && probe->fallback)
        WHITTLE_TRY(run_adapted(subject, call, probe, *probe->fallback, &second, error));
    *probe = second.obstacle ? first : second;
    return WHITTLE_OK;
}

whittle_status whittle_borrow_search(whittle_subject *subject, whittle_probe *probe, bool *found,
                                     whittle_error *error)
{
    *found = true;
    return whittle_borrow_run(subject, probe->context, probe, error);
}

typedef struct loan {
    const whittle_call *call;
    whittle_family family;
} loan;

/* The newest version accepts most. An older one can do better only by having the run-time library
 * that the newer lacks. */
static whittle_status search_lenders(whittle_subject *subject, whittle_probe *probe, bool *found,
                                     whittle_error *error)
{
    const loan *self = probe->context;
    const whittle_probe planned = *probe;
    const char *first = probe->setup.override.compiler;
    whittle_arena *arena = subject->arena;

    *found = true;
    WHITTLE_TRY(whittle_borrow_run(subject, self->call, probe, error));
    if (!is_refused(probe))
        return WHITTLE_OK;

    const whittle_pattern *library = whittle_pattern_of(arena, "libclang_rt|(lib|-l)(a|t|ub)san");
    whittle_strings lenders = whittle_compilers_installed(arena, self->family, self->call->program);
    WHITTLE_EACH (lender, &lenders) {
        whittle_probe other = *probe;
        whittle_setup setup = planned.setup;
        setup.override.compiler = *lender;
        if (!whittle_compilers_same(arena, *lender, first ? first : self->call->program))
            WHITTLE_TRY(run_adapted(subject, self->call, &planned, setup, &other, error));
        if (!other.obstacle)
            *probe = other;
        if (!is_refused(&other) ||
            !whittle_pattern_find(arena, library, other.seen.outcome.err, NULL))
            break;
    }
    return WHITTLE_OK;
}

void whittle_borrow_any(whittle_plan *plan, whittle_probe *probe, whittle_family family)
{
    loan asked = { .call = &whittle_facts_of(plan)->calls[probe->setup.side].call,
                   .family = family };

    probe->search = search_lenders;
    probe->context = whittle_arena_copy(plan->arena, &asked, 1, sizeof asked);
}
