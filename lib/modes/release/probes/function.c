/* Names the function that the compiler gets wrong, and looks for an attribute that saves it.
 *
 * That the failure goes when a function is not optimised proves little: it also goes for a helper
 * that is no longer inlined, and for a caller that no longer supplies a constant. So the question
 * is turned round. With the functions in order, callees first, only the first N are optimised. The
 * one that brings the failure in is wrong with all its helpers at hand, and no help from a caller.
 *
 * gcc also makes a copy of a function for the constants of a caller. Then the caller is found
 * first, but the failure stays if the caller does nothing except pass its constants on. */
#include "base/bisect.h"
#include "diagnose/sites/sites.h"
#include "modes/release/probes/probes.h"
#include "syntax/definitions.h"

#include <string.h>

enum {
    MOST_SUSPECTS = 3,
    WORTH_GUESSING = 64 /* functions */
};

static const char gcc_off[] = "__attribute__((optimize(\"O0\")))";
static const char clang_off[] = "__attribute__((optnone))";
static const char gcc_passes_constants[] =
    "__attribute__((optimize(\"Og\", \"no-inline\", \"ipa-cp\", \"ipa-bit-cp\", \"ipa-vrp\", "
    "\"ipa-sra\")))";

/* The probe's context. */
typedef struct brief {
    const whittle_snapshot *snapshot;
    whittle_strings within;
    bool gcc;
    const char *known;  /* the location of a suspect that has been found already, or NULL */
    const char *narrow; /* an attribute that switches off one optimisation, or NULL */
} brief;

typedef struct search {
    whittle_subject *subject;
    const brief *brief;
    whittle_definitions functions;
    const char *off;
    const char **marks; /* for each function, an attribute that it keeps for now; or NULL */
    const char *cure;   /* the flag for a fault that UBSan has found in the suspect, or NULL */
    size_t enough;      /* the fewest functions with which the very same failure has shown */
} search;

static void mark(whittle_sites *sites, const whittle_definition *function, const char *attribute)
{
    whittle_sites_add(sites, function->token);
    whittle_site_insert(sites, function->attribute, whittle_format(sites->arena, "%s ", attribute));
}

/* Whether the program fails with only the first `count` functions optimised. */
static whittle_status ask(void *context, size_t count, whittle_reply *reply, whittle_error *error)
{
    search *self = context;
    whittle_subject scratch = *self->subject;
    whittle_arena *arena = scratch.arena = whittle_arena_new(scratch.arena);
    whittle_sites marked = { .arena = arena, .snapshot = self->brief->snapshot };
    whittle_setup setup = whittle_setup_of(arena, WHITTLE_FAILING, "-w");
    whittle_observation seen;

    for (size_t i = 0; i < self->functions.count; i++)
        if (self->marks[i] || i >= count)
            mark(&marked, &self->functions.items[i], self->marks[i] ? self->marks[i] : self->off);
    setup.edit = whittle_sites_edit;
    setup.context = &marked;
    WHITTLE_TRY(whittle_subject_try(&scratch, &setup, &seen, error));
    *reply = seen.comparison == WHITTLE_INCONCLUSIVE ? WHITTLE_REPLY_STOP
             : seen.comparison == WHITTLE_WORKS      ? WHITTLE_REPLY_NO
                                                     : WHITTLE_REPLY_YES;
    if (seen.comparison == WHITTLE_SAME_FAILURE)
        self->enough = WHITTLE_MIN(self->enough, count);
    whittle_arena_free(arena);
    return WHITTLE_OK;
}

/* The program works with the first `low` functions optimised, and fails with the first `high`. Sets
 * `*out` to the one that brings the failure in, or else to `end`. */
static whittle_status bisect_within(search *self, whittle_bounds bounds, size_t end, size_t *out,
                                    whittle_error *error)
{
    WHITTLE_TRY(whittle_bisect(&bounds, ask, self, error));
    *out = bounds.high == bounds.low + 1 ? bounds.low : end;
    return WHITTLE_OK;
}

/* The same where it is not known to work with none. */
static whittle_status bisect(search *self, size_t end, size_t *out, whittle_error *error)
{
    whittle_reply without = WHITTLE_REPLY_NO;

    WHITTLE_TRY(bisect_within(self, (whittle_bounds){ .high = end }, end, out, error));
    if (*out == 0 && end > 0)
        WHITTLE_TRY(ask(self, 0, &without, error));
    *out = without == WHITTLE_REPLY_NO ? *out : end;
    return WHITTLE_OK;
}

/* Where UBSan finds a fault, that function and the one before it are tried first. */
static whittle_status guess(search *self, whittle_bounds *bounds, whittle_error *error)
{
    static const whittle_checker ubsan = { .slowdown = WHITTLE_SANITIZER_SLOWDOWN };
    whittle_setup setup = whittle_setup_of(self->subject->arena, WHITTLE_WORKING,
                                           "-w -fsanitize=signed-integer-overflow,shift,bounds");
    whittle_observation seen;
    whittle_range line = { 0 };
    size_t at = 0;

    setup.checker = &ubsan;
    setup.reach = WHITTLE_REACH_GUILTY;
    WHITTLE_TRY(whittle_subject_try(self->subject, &setup, &seen, error));
    if (seen.defects.count > 0)
        line = whittle_tokens_at(self->brief->snapshot->program, seen.defects.items[0].location);
    while (at < self->functions.count && (line.first < self->functions.items[at].token ||
                                          line.first >= self->functions.items[at].body.end))
        at++;
    for (size_t count = at + 1; count >= at && count > bounds->low && count < bounds->high;
         count--) {
        whittle_reply reply;
        WHITTLE_TRY(ask(self, count, &reply, error));
        if (reply != WHITTLE_REPLY_STOP)
            *(reply == WHITTLE_REPLY_YES ? &bounds->high : &bounds->low) = count;
    }
    if (line.first && bounds->low == at && bounds->high == at + 1)
        self->cure = seen.defects.items[0].kind->flag;
    return WHITTLE_OK;
}

/* Moves on from a caller to the function that was copied for it, as long as there is one. */
static whittle_status follow_constants(search self, size_t *suspect, whittle_error *error)
{
    self.marks = (const char **)whittle_arena_copy(self.subject->arena, (const void *)self.marks,
                                                   self.functions.count, sizeof *self.marks);
    for (size_t caller = self.functions.count; *suspect > 0 && *suspect < caller;) {
        whittle_reply fails;
        caller = *suspect;
        self.marks[caller] = gcc_passes_constants;
        WHITTLE_TRY(ask(&self, caller, &fails, error));
        if (fails == WHITTLE_REPLY_YES)
            WHITTLE_TRY(bisect(&self, caller, suspect, error));
    }
    return WHITTLE_OK;
}

/* Tries the attribute on that function alone, with the user's own options. */
static whittle_status try_workaround(const search *self, size_t function, const char *attribute,
                                     whittle_probe *out, whittle_error *error)
{
    whittle_arena *arena = self->subject->arena;
    const whittle_definition *definition = &self->functions.items[function];
    whittle_sites *marked = WHITTLE_NEW(arena, whittle_sites);
    bool found;

    *marked = (whittle_sites){ .arena = arena, .snapshot = self->brief->snapshot };
    mark(marked, definition, attribute);
    *out = (whittle_probe){
        .name = whittle_format(arena, "%s on %s", attribute, definition->name),
        .topic = WHITTLE_TOPIC_FUNCTION,
        .question = WHITTLE_ASK_CURE,
        .setup = { .side = WHITTLE_FAILING, .edit = whittle_sites_edit, .context = marked },
        .location = whittle_token_location(arena, marked->snapshot->program, definition->token),
        .function = definition->name,
        .attribute = attribute,
    };
    return whittle_probe_run(self->subject, &self->subject->diagnosis->evidence.tally, out, &found,
                             error);
}

/* One that is always inlined has no code of its own. */
static whittle_definitions list_functions(whittle_arena *arena, const brief *given)
{
    const whittle_snapshot *snapshot = given->snapshot;
    whittle_definitions all = whittle_definitions_callees_first(arena, snapshot), kept = { 0 };

    WHITTLE_EACH (function, &all)
        if (whittle_token_is_within(snapshot->program, function->token, &given->within) &&
            !whittle_text_contains(
                whittle_program_text(snapshot->program, function->attribute, function->body.first),
                "always_inline"))
            WHITTLE_PUSH(arena, &kept, *function);
    return kept;
}

static search begin(whittle_subject *subject, const brief *given)
{
    search self = { .subject = subject,
                    .brief = given,
                    .functions = list_functions(subject->arena, given),
                    .off = given->gcc ? gcc_off : clang_off };

    self.marks = WHITTLE_ARRAY(subject->arena, const char *, self.functions.count);
    self.enough = self.functions.count;
    return self;
}

static brief brief_of(const whittle_facts *facts)
{
    return (brief){ .snapshot = facts->snapshot,
                    .within = facts->within,
                    .known = facts->suspect_location,
                    .gcc = facts->calls[WHITTLE_FAILING].compiler.family == WHITTLE_FAMILY_GCC };
}

/* For either family. A mark in a header would have the innocent files compiled too. */
static whittle_fileset spare_from(const search *self, size_t first)
{
    whittle_arena *arena = self->subject->arena;
    const whittle_program *program = self->brief->snapshot->program;
    whittle_sites marked = { .arena = arena, .snapshot = self->brief->snapshot };

    for (size_t i = first; i < self->functions.count; i++) {
        const whittle_definition *function = &self->functions.items[i];
        if (!whittle_file_is_header(
                &program->files.items[whittle_program_file_of(program, function->token)]))
            mark(&marked, function, whittle_format(arena, "%s %s", gcc_off, clang_off));
    }
    return whittle_sites_edit(arena, &program->files, &marked);
}

whittle_status whittle_function_suspect(whittle_subject *subject, const whittle_facts *facts,
                                        whittle_suspicion *out, whittle_error *error)
{
    brief given = brief_of(facts);
    search self = begin(subject, &given);
    whittle_reply unoptimised = WHITTLE_REPLY_NO;
    size_t suspect = self.functions.count;
    whittle_bounds bounds = { .high = self.functions.count };

    *out = (whittle_suspicion){ 0 };
    if (facts->calls[WHITTLE_FAILING].compiler.family == WHITTLE_FAMILY_OTHER ||
        subject->diagnosis->debug_fails)
        return WHITTLE_OK;
    if (self.functions.count >= WORTH_GUESSING)
        WHITTLE_TRY(guess(&self, &bounds, error));
    if (bounds.low == 0)
        WHITTLE_TRY(ask(&self, 0, &unoptimised, error));
    if (unoptimised == WHITTLE_REPLY_NO)
        WHITTLE_TRY(bisect_within(&self, bounds, self.functions.count, &suspect, error));
    if (suspect < self.functions.count || self.enough < self.functions.count)
        out->spared = spare_from(&self, self.enough);
    if (suspect == self.functions.count)
        return WHITTLE_OK;
    if (given.gcc)
        WHITTLE_TRY(follow_constants(self, &suspect, error));
    out->cure = self.cure;
    out->name = self.functions.items[suspect].name;
    out->location = whittle_token_location(subject->arena, given.snapshot->program,
                                           self.functions.items[suspect].token);
    return WHITTLE_OK;
}

static whittle_status next_suspect(search *self, const char *known, size_t *out,
                                   whittle_error *error)
{
    const whittle_program *program = self->brief->snapshot->program;
    whittle_range line = whittle_tokens_at(program, known);
    size_t none = self->functions.count, found = 0;

    for (size_t i = 0; i < none; i++) {
        uint32_t token = self->functions.items[i].token;
        if (line.first <= token && token < line.end && found++ == 0)
            *out = i;
    }
    if (found == 1)
        return WHITTLE_OK;
    WHITTLE_TRY(bisect(self, none, out, error));
    if (*out < none && self->marks[*out])
        *out = none;
    return *out < none && self->brief->gcc ? follow_constants(*self, out, error) : WHITTLE_OK;
}

/* Several functions may be wrong. The first is named, unless saving a later one is enough. */
static whittle_status find_function(whittle_subject *subject, whittle_probe *probe, bool *found,
                                    whittle_error *error)
{
    const brief *given = probe->context;
    search self = begin(subject, given);

    *found = false;
    for (int i = 0; i < MOST_SUSPECTS && probe->result != WHITTLE_PROBE_CURES; i++) {
        whittle_probe tried = { 0 };
        size_t suspect;
        WHITTLE_TRY(next_suspect(&self, i == 0 ? given->known : NULL, &suspect, error));
        if (suspect == self.functions.count)
            break;
        if (given->narrow)
            WHITTLE_TRY(try_workaround(&self, suspect, given->narrow, &tried, error));
        if (tried.result != WHITTLE_PROBE_CURES)
            WHITTLE_TRY(try_workaround(&self, suspect, self.off, &tried, error));
        if (!*found || tried.result == WHITTLE_PROBE_CURES)
            *probe = tried;
        *found = true;
        self.marks[suspect] = self.off;
    }
    return WHITTLE_OK;
}

/* -fno-tree-pre  ->  __attribute__((optimize("no-tree-pre"))) */
static const char *narrow_attribute(const whittle_plan *plan)
{
    const char *flag = NULL;

    WHITTLE_EACH (probe, &plan->evidence->probes)
        if ((*probe)->workaround && (*probe)->result == WHITTLE_PROBE_CURES &&
            (*probe)->topic == WHITTLE_TOPIC_OPTIMISATION &&
            whittle_starts_with((*probe)->name, "-fno-") && !strchr((*probe)->name, ' '))
            flag = (*probe)->name;
    return flag ? whittle_format(plan->arena, "__attribute__((optimize(\"%s\")))", flag + 2) : NULL;
}

void whittle_plan_function(whittle_plan *plan)
{
    /* A bisection believes each run. */
    if (!whittle_plan_blames(plan, WHITTLE_CAUSE_COMPILER_BUG) || !whittle_plan_runs(plan) ||
        whittle_is_intermittent(&plan->evidence->tally) ||
        whittle_family_on(plan, WHITTLE_FAILING) == WHITTLE_FAMILY_OTHER ||
        whittle_debug_side(plan) == WHITTLE_FAILING)
        return;
    brief *given = WHITTLE_NEW(plan->arena, brief);
    *given = brief_of(whittle_facts_of(plan));
    given->narrow = given->gcc ? narrow_attribute(plan) : NULL;
    whittle_plan_add(plan, &(whittle_probe){ .name = "the miscompiled function",
                                             .topic = WHITTLE_TOPIC_FUNCTION,
                                             .search = find_function,
                                             .context = given });
}
