/* Switching off the first N optimisations cures for some N and not for N - 1, so a bisection finds
 * one that matters. The same holds for the first N passes that clang runs. */
#include "diagnose/flags/workaround.h"

#include "base/bisect.h"
#include "base/shell.h"
#include "diagnose/mode.h"
#include "runner/environment.h"
#include "toolchain/llvm.h"
#include "toolchain/optimisation.h"

#include <string.h>

typedef struct search {
    whittle_subject *subject;
    const whittle_probe *probe;
    const whittle_call *call;
    whittle_strings switches;
    whittle_observation seen; /* last */
    const char *flag, *pass;  /* the answers, or NULL */
} search;

static whittle_status try_flags(search *self, const char *flags, whittle_error *error)
{
    whittle_setup setup = whittle_setup_of(self->subject->arena, WHITTLE_FAILING, flags);
    return whittle_subject_try(self->subject, &setup, &self->seen, error);
}

static bool works(const search *self)
{
    return whittle_probe_works(self->probe, &self->seen);
}

static whittle_status try_alone(search *self, const char *flag, whittle_error *error)
{
    WHITTLE_TRY(try_flags(self, flag, error));
    self->flag = works(self) ? flag : NULL;
    return WHITTLE_OK;
}

/* Whether the first `count` switches together change anything. */
static whittle_status ask_switches(void *context, size_t count, whittle_reply *reply,
                                   whittle_error *error)
{
    search *self = context;
    whittle_strings first = { .items = self->switches.items, .count = count };

    WHITTLE_TRY(try_flags(self, whittle_shell_join(self->subject->arena, &first), error));
    *reply = self->seen.comparison == WHITTLE_SAME_FAILURE ? WHITTLE_REPLY_NO : WHITTLE_REPLY_YES;
    return WHITTLE_OK;
}

static whittle_status bisect_switches(search *self, whittle_error *error)
{
    enum {
        MOST_LEFT_OUT = 3
    };
    whittle_strings *switches = &self->switches;

    /* A switch may cure only together with earlier ones. Then it is left out, for another try. */
    for (int i = 0; i < MOST_LEFT_OUT && switches->count > 0 && !self->flag; i++) {
        whittle_bounds bounds = { .high = switches->count };
        whittle_reply all;
        WHITTLE_TRY(ask_switches(self, switches->count, &all, error));
        if (all == WHITTLE_REPLY_NO)
            break;
        WHITTLE_TRY(whittle_bisect(&bounds, ask_switches, self, error));
        WHITTLE_TRY(try_alone(self, switches->items[bounds.low], error));
        memmove((void *)&switches->items[bounds.low], (void *)&switches->items[bounds.high],
                (switches->count-- - bounds.high) * sizeof *switches->items);
    }
    return WHITTLE_OK;
}

static whittle_status list_gcc_switches(search *self, whittle_error *error)
{
    whittle_arena *arena = self->subject->arena;
    whittle_call asked = whittle_call_only(
        arena, self->call, WHITTLE_ROLE_LEVEL | WHITTLE_ROLE_CODE | WHITTLE_ROLE_TOOL);
    whittle_outcome outcome;

    asked = whittle_call_append(arena, &asked, "-Q --help=optimizers");
    whittle_command command = { .arguments = whittle_call_words(arena, &asked),
                                .environment = whittle_tool_environment(arena) };
    WHITTLE_TRY(whittle_subject_execute(self->subject, &command, &outcome, error));

    self->switches = whittle_gcc_switches(arena, outcome.out);
    return WHITTLE_OK;
}

static whittle_status limit_passes(search *self, long limit, whittle_error *error)
{
    return try_flags(
        self, whittle_format(self->subject->arena, "-mllvm -opt-bisect-limit=%ld", limit), error);
}

/* The number of the last pass that ran, or 0. Sets `pass` to its name. */
static size_t last_pass(search *self)
{
    whittle_strings passes = whittle_llvm_passes_run(self->subject->arena, self->seen.outcome.err);

    if (passes.count > 0)
        self->pass = passes.items[passes.count - 1];
    return passes.count;
}

/* Whether the first `count` passes bring the failure in. */
static whittle_status ask_passes(void *context, size_t count, whittle_reply *reply,
                                 whittle_error *error)
{
    search *self = context;

    WHITTLE_TRY(limit_passes(self, (long)count, error));
    *reply = works(self) ? WHITTLE_REPLY_NO : WHITTLE_REPLY_YES;
    if (*reply == WHITTLE_REPLY_YES && last_pass(self) != count)
        self->pass = NULL;
    return WHITTLE_OK;
}

static whittle_status bisect_passes(search *self, whittle_error *error)
{
    WHITTLE_TRY(limit_passes(self, 0, error));
    if (!works(self))
        return WHITTLE_OK;
    WHITTLE_TRY(limit_passes(self, -1, error));
    if (self->seen.comparison != WHITTLE_SAME_FAILURE)
        return WHITTLE_OK;
    return whittle_bisect(&(whittle_bounds){ .high = last_pass(self) }, ask_passes, self, error);
}

static whittle_status try_lower_levels(search *self, whittle_error *error)
{
    const char *own = whittle_call_level(self->call) + strlen("-O");
    int lower = *own >= '0' && *own <= '3' ? *own - '0' : *own == 'f' ? 4 : *own ? 3 : 1;

    while (lower-- > 0 && !self->flag)
        WHITTLE_TRY(try_alone(self, whittle_format(self->subject->arena, "-O%d", lower), error));
    return WHITTLE_OK;
}

whittle_status whittle_workaround_search(whittle_subject *subject, whittle_probe *probe,
                                         bool *found, whittle_error *error)
{
    const whittle_compiler_call *failing = probe->context;
    whittle_family family = failing->compiler.family;
    search self = { .subject = subject, .probe = probe, .call = &failing->call };

    /* A bisection believes each run. */
    if (!whittle_is_intermittent(&subject->diagnosis->evidence.tally)) {
        if (family == WHITTLE_FAMILY_GCC)
            WHITTLE_TRY(list_gcc_switches(&self, error));
        if (family == WHITTLE_FAMILY_CLANG) {
            self.switches = whittle_clang_switches(subject->arena, NULL);
            WHITTLE_TRY(bisect_passes(&self, error));
        }
        WHITTLE_TRY(bisect_switches(&self, error));
    }
    if (family != WHITTLE_FAMILY_OTHER)
        WHITTLE_TRY(try_lower_levels(&self, error));

    probe->pass = self.pass;
    if (self.pass)
        probe->meaning =
            whittle_format(subject->arena, "The failure comes in with the pass '%s'.", self.pass);
    *found = self.flag != NULL;
    if (*found) {
        probe->name = self.flag;
        probe->setup = whittle_setup_of(subject->arena, WHITTLE_FAILING, self.flag);
    }
    return WHITTLE_OK;
}

whittle_status whittle_workaround_verify(const whittle_subject *result, const void *commands,
                                         whittle_probe *probe, whittle_finding *finding,
                                         whittle_error *error)
{
    whittle_subject original = result->diagnosis->original;
    bool found;

    if (whittle_finding_lists(finding, probe->name))
        return WHITTLE_OK;
    original.commands = commands;
    original.deadline = result->deadline;
    WHITTLE_TRY(
        whittle_probe_run(&original, &original.diagnosis->evidence.tally, probe, &found, error));
    if (probe->seen.comparison == WHITTLE_SAME_FAILURE && !probe->detail)
        probe->detail = "cures the reduced source, but not the original";
    whittle_probe_report(original.arena, probe, finding);
    return WHITTLE_OK;
}
