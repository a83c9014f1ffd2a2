/* What the compiler itself has to say. Most warnings are weak evidence, since they may be about
 * code that never runs. They serve better as guards: a warning that the original does not draw
 * marks a fault that the reduction brought in.
 *
 * A warning of certain undefined behaviour is followed up by a run with a trap at its place. */
#include "modes/release/probes/probes.h"

#include "modes/release/rewrites/rewrites.h"
#include "syntax/definitions.h"

#include <stdlib.h>
#include <string.h>

enum {
    GCC = 1 << WHITTLE_FAMILY_GCC,
    CLANG = 1 << WHITTLE_FAMILY_CLANG,
    EMERGES = 8, /* a fault that is there may draw it once the program is simple */
    MOST_FOLLOWED = 6
};

/* Each is named after its option. One that is not mild is about certain undefined behaviour, of a
 * kind that no checker sees. */
static const struct warning {
    whittle_defect_kind kind;
    unsigned traits;
} warnings[] = {
    { { "implicit-function-declaration", .mild = true }, GCC | CLANG },
    { { "implicit-int", .mild = true }, GCC | CLANG },
    { { "int-conversion", .mild = true }, GCC | CLANG },
    { { "incompatible-pointer-types", .mild = true }, GCC | CLANG },
    { { "format", .mild = true }, GCC | CLANG },
    { { "main", .mild = true }, GCC | CLANG },
    { { "return-type" }, GCC | CLANG },
    { { "sequence-point" }, GCC },
    { { "unsequenced" }, CLANG },
    { { "clobbered", .mild = true }, GCC | EMERGES },
    { { "return-local-addr" }, GCC | EMERGES },
    { { "return-stack-address" }, CLANG | EMERGES },
    { { "use-after-free" } },
    { { "dangling-pointer" } },
    { { "odr" } },
    { { "lto-type-mismatch" } },
    { { "uninitialized", .mild = true }, GCC | CLANG | EMERGES },
    { { "maybe-uninitialized", .mild = true }, GCC | EMERGES },
    { { "sometimes-uninitialized", .mild = true }, CLANG | EMERGES },
    { { "array-bounds", .mild = true }, GCC | CLANG | EMERGES },
    { { "aggressive-loop-optimizations", .mild = true }, GCC | EMERGES },
    { { "strict-aliasing", .mild = true }, GCC | EMERGES },
};

static const struct warning *const end = warnings + WHITTLE_COUNT(warnings);

static bool knows(const whittle_plan *plan, whittle_side side, const struct warning *warning)
{
    return warning->traits & (1U << whittle_family_on(plan, side)) & (GCC | CLANG);
}

static bool draws(const whittle_probe *probe, const char *option)
{
    WHITTLE_EACH (defect, &probe->seen.defects)
        if (strcmp(defect->kind->name, option) == 0)
            return true;
    return false;
}

static void read_stream(const whittle_subject *subject, whittle_text rest, whittle_defects *out)
{
    whittle_arena *arena = subject->arena;
    const whittle_pattern *pattern = whittle_pattern_of(
        arena, "^.*?(\\d*): (?:warning|error): (.*) \\[-W(?:error[=,](?:-W)?)?([-\\w]+)");

    for (whittle_match match; whittle_pattern_next(arena, pattern, &rest, &match);)
        for (const struct warning *each = warnings; each < end; each++)
            if (whittle_text_is(match.groups[3], each->kind.name))
                WHITTLE_PUSH(
                    arena, out,
                    (whittle_defect){ .kind = &each->kind,
                                      .message = whittle_text_copy(arena, match.groups[2]).bytes,
                                      .column = (unsigned)strtoul(match.groups[1].bytes, NULL, 10),
                                      .location = whittle_defect_locate(
                                          arena, whittle_release_of(subject)->reader,
                                          match.groups[0], subject->files) });
}

/* Whether the name stands in a declaration, or in a call that is a statement. */
static bool ignores_value(const whittle_snapshot *snapshot, uint32_t name)
{
    const whittle_node *node = snapshot->facts[name].node;

    return whittle_node_is(node, WHITTLE_NODE_DECLARATOR) ||
           (node && whittle_node_is(node->parent, WHITTLE_NODE_CALL) &&
            node->parent->child == node &&
            whittle_node_is(node->parent->parent, WHITTLE_NODE_EVALUATE));
}

/* In C, a function may end without a value if no caller uses one. */
static bool lacks_unused_value(whittle_arena *arena, const whittle_snapshot *snapshot,
                               const whittle_defect *warning)
{
    const whittle_program *program = snapshot->program;
    whittle_range line = whittle_tokens_at(program, warning->location);
    whittle_definitions functions = whittle_definitions_of(arena, snapshot);

    if (strcmp(warning->kind->name, "return-type") != 0 || line.first == line.end ||
        whittle_language_is_cxx(whittle_program_language(program, line.first)))
        return false;
    WHITTLE_EACH (function, &functions) {
        uint32_t symbol = snapshot->facts[function->token].symbol;
        if (function->body.end <= line.first || function->token >= line.end)
            continue;
        for (uint32_t at = 1; at < program->count; at++)
            if (snapshot->facts[at].symbol == symbol && at != function->token &&
                !ignores_value(snapshot, at))
                return false;
    }
    return true;
}

/* The token that the warning points at, or 0. */
static uint32_t token_of(const whittle_program *program, const whittle_defect *warning)
{
    whittle_range line = whittle_tokens_at(program, warning->location);

    if (line.first == line.end || warning->column == 0)
        return 0;
    const char *start = program->tokens[line.first].at;
    const whittle_file *file = &program->files.items[whittle_program_file_of(program, line.first)];
    while (start > file->text.bytes && start[-1] != '\n')
        start--;
    while (line.first + 1 < line.end &&
           program->tokens[line.first + 1].at - start < (ptrdiff_t)warning->column)
        line.first++;
    return line.first;
}

/* Whether the edits change what the working side does. */
static whittle_status try_edits(whittle_subject *subject, const whittle_sites *sites,
                                whittle_probe_result *out, whittle_error *error)
{
    whittle_probe probe = { .question = WHITTLE_ASK_CHANGE,
                            .setup = whittle_setup_of(subject->arena, WHITTLE_WORKING,
                                                      "-w -Wno-int-conversion") };
    bool found;

    probe.setup.edit = whittle_sites_edit;
    probe.setup.context = sites;
    WHITTLE_TRY(
        whittle_probe_run(subject, &subject->diagnosis->evidence.tally, &probe, &found, error));
    *out = probe.result;
    return WHITTLE_OK;
}

/* In C++ the end of the function must not be reached. In C its value must not be used. */
static whittle_status try_ending(whittle_subject *subject, whittle_sites none, uint32_t brace,
                                 whittle_probe_result *out, whittle_error *error)
{
    static const char *const endings[] = { "__builtin_trap();", "return 0;", "return 90;" };

    for (size_t i = 0; i < WHITTLE_COUNT(endings); i++) {
        whittle_sites sites = none;
        whittle_sites_add(&sites, brace);
        whittle_site_insert(&sites, brace, endings[i]);
        WHITTLE_TRY(try_edits(subject, &sites, out, error));
        if (i == 0 ? *out != WHITTLE_PROBE_FOUND || whittle_is_in_cxx(&sites, brace)
                   : *out != WHITTLE_PROBE_CLEAN)
            break;
    }
    return WHITTLE_OK;
}

/* WHITTLE_PROBE_FOUND if a run has the fault, WHITTLE_PROBE_CLEAN if it cannot have. */
static whittle_status follow(whittle_subject *subject, const whittle_snapshot *snapshot,
                             const whittle_defect *warning, whittle_probe_result *out,
                             whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    whittle_sites sites = { .arena = arena, .snapshot = snapshot };
    uint32_t token = token_of(snapshot->program, warning);
    whittle_match name;

    *out = WHITTLE_PROBE_NOT_RUN;
    if (strcmp(warning->kind->name, "return-type") == 0)
        return token && whittle_mark_at(snapshot, token) == '}'
                   ? try_ending(subject, sites, token, out, error)
                   : WHITTLE_OK;
    if (token && whittle_trap_expression(&sites, token))
        return try_edits(subject, &sites, out, error);

    /* A declaration can take effect in code that does not name it. */
    if (whittle_pattern_find(arena, whittle_pattern_of(arena, "'[^']*?(\\w+)'"),
                             whittle_text_of(warning->message), &name) &&
        whittle_trap_users(&sites, whittle_text_copy(arena, name.groups[1]).bytes))
        WHITTLE_TRY(try_edits(subject, &sites, out, error));
    *out = *out == WHITTLE_PROBE_FOUND ? *out : WHITTLE_PROBE_NOT_RUN;
    return WHITTLE_OK;
}

/* Marks the grave warnings that a run bears out, and makes mild those that do no harm. */
static whittle_status follow_all(whittle_subject *subject, const whittle_facts *facts,
                                 whittle_defects *drawn, whittle_error *error)
{
    size_t followed = 0;

    WHITTLE_EACH (warning, drawn) {
        whittle_probe_result result = WHITTLE_PROBE_NOT_RUN;
        if (warning->kind->mild)
            continue;
        bool harmless = lacks_unused_value(subject->arena, facts->snapshot, warning);
        if (!harmless && followed++ < MOST_FOLLOWED)
            WHITTLE_TRY(follow(subject, facts->snapshot, warning, &result, error));
        warning->witnessed = result == WHITTLE_PROBE_FOUND;

        /* With other macros, the failing side may run code that the working side does not. */
        if (harmless || (result == WHITTLE_PROBE_CLEAN && !facts->settings_differ)) {
            whittle_defect_kind mild = { .name = warning->kind->name,
                                         .advice = warning->kind->advice,
                                         .unnamed = warning->kind->unnamed,
                                         .mild = true };
            warning->kind = whittle_arena_copy(subject->arena, &mild, 1, sizeof mild);
        }
    }
    return WHITTLE_OK;
}

static whittle_status read_warnings(whittle_subject *subject, whittle_probe *probe, bool *found,
                                    whittle_error *error)
{
    whittle_defects *drawn = &probe->seen.defects;

    (void)found;
    WHITTLE_TRY(whittle_subject_try(subject, &probe->setup, &probe->seen, error));
    probe->obstacle = probe->seen.obstacle;
    if (probe->obstacle)
        return WHITTLE_OK;
    read_stream(subject, probe->seen.outcome.err, drawn);
    read_stream(subject, probe->seen.outcome.out, drawn);
    WHITTLE_TRY(follow_all(subject, probe->context, drawn, error));
    probe->result = drawn->count > 0 ? WHITTLE_PROBE_FOUND : WHITTLE_PROBE_CLEAN;
    if (drawn->count == 0)
        return WHITTLE_OK;

    const whittle_defect *first = &drawn->items[0];
    probe->detail = whittle_format(
        subject->arena, "%s%s%s [-W%s]%s", first->location ? first->location : "",
        first->location ? ": " : "", first->message, first->kind->name,
        drawn->count > 1 ? whittle_format(subject->arena, ", and %zu more", drawn->count - 1) : "");
    return WHITTLE_OK;
}

/* On the release side, since some warnings need the optimiser. */
static whittle_probe *add_warnings(whittle_plan *plan, const char *name)
{
    whittle_probe probe = { .name = name,
                            .topic = WHITTLE_TOPIC_WARNINGS,
                            .setup = whittle_setup_of(
                                plan->arena, !whittle_debug_side(plan),
                                "-Wno-error -fdiagnostics-color=never -ftabstop=1"),
                            .search = read_warnings,
                            .context = whittle_facts_of(plan) };

    probe.setup.reach = WHITTLE_REACH_GUILTY;
    WHITTLE_PUSH(plan->arena, &probe.setup.override.drop, "-w");
    return whittle_plan_add(plan, &probe);
}

static void add_usual_warnings(whittle_plan *plan)
{
    whittle_probe *probe = add_warnings(plan, "warnings");
    if (whittle_family_on(plan, probe->setup.side) == WHITTLE_FAMILY_OTHER)
        probe->obstacle = "this compiler's warnings are not known";
    for (const struct warning *each = warnings; each < end; each++)
        if (knows(plan, probe->setup.side, each))
            whittle_setup_add(plan->arena, &probe->setup,
                              whittle_format(plan->arena, "-W%s", each->kind.name));
}

void whittle_plan_warnings(whittle_plan *plan)
{
    if (whittle_plan_runs(plan) && !whittle_facts_of(plan)->narrowing)
        add_usual_warnings(plan);
}

/* In a project they cost up to a release build, and only the last rules and the guards need them.
 */
void whittle_plan_project_warnings(whittle_plan *plan)
{
    if (whittle_plan_checks(plan) && whittle_facts_of(plan)->narrowing)
        add_usual_warnings(plan);
}

static void ask_gcc(whittle_plan *plan, const char *name, const char *flags)
{
    if (!whittle_plan_is_open(plan))
        return;
    whittle_setup *setup = &add_warnings(plan, name)->setup;
    whittle_setup_add(plan->arena, setup, flags);
    setup->reach = WHITTLE_REACH_ALL;
    if (whittle_family_on(plan, setup->side) != WHITTLE_FAMILY_GCC)
        setup->override.compiler =
            whittle_host_compiler(plan->arena, WHITTLE_FAMILY_GCC,
                                  whittle_facts_of(plan)->calls[setup->side].call.program);
}

/* With all files in view, gcc sees a name that has two types or definitions. */
void whittle_plan_link_warnings(whittle_plan *plan)
{
    if (whittle_facts_of(plan)->recipes[WHITTLE_FAILING].sources > 1)
        ask_gcc(plan, "warnings across files", "-O0 -flto -Wodr -Wlto-type-mismatch");
}

/* Many programs compare a dead pointer and come to no harm, so these wait for a sign of it. */
void whittle_plan_pointer_warnings(whittle_plan *plan)
{
    if (whittle_depends_on_addresses(plan->evidence))
        ask_gcc(plan, "warnings of dead pointers", "-O0 -Wuse-after-free=3 -Wdangling-pointer=2");
}

/* The warnings that the original does not draw, as errors. */
void whittle_plan_new_warnings(whittle_plan *plan)
{
    const whittle_probe *drawn = whittle_probe_ran(plan->evidence, WHITTLE_TOPIC_WARNINGS);
    bool blamed = whittle_plan_blames(plan, WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR);
    whittle_probe probe = { .name = "no new warnings",
                            .topic = WHITTLE_TOPIC_NEW_WARNINGS,
                            .question = WHITTLE_ASK_AGREEMENT,
                            .unlisted = true };

    if (!drawn || !whittle_plan_checks(plan))
        return;
    /* -Werror=uninitialized brings in its less certain kin. */
    bool unsure = draws(drawn, "maybe-uninitialized") || draws(drawn, "sometimes-uninitialized");
    for (const struct warning *each = warnings; each < end; each++) {
        const char *option = each->kind.name;
        if (knows(plan, WHITTLE_FAILING, each) && !draws(drawn, option) &&
            !(blamed && (each->traits & EMERGES)) && !(unsure && strstr(option, "uninitialized")))
            whittle_setup_add(plan->arena, &probe.setup,
                              whittle_format(plan->arena, "-Werror=%s", option));
    }
    probe.setup.reach = WHITTLE_REACH_GUILTY;
    WHITTLE_PUSH(plan->arena, &probe.setup.override.drop, "-w");
    whittle_plan_add(plan, &probe);
}
