/* The user's lines give way to recipes if those fail alike, and the recipes then lose every option
 * that they can. A shorter pair of commands is judged like a shorter program, guards and all. An
 * option that both sides have leaves both at once, or its absence would pass for the failure. */
#include "modes/release/conclude.h"

#include "toolchain/flags.h"
#include "workspace/mapping.h"

#include <string.h>

typedef struct conclusion {
    whittle_arena *arena;
    whittle_pair pair; /* with the lines of the moment */
    whittle_guards *guards;
    whittle_session session;
    whittle_recipe recipes[2];
    whittle_compiler compiler; /* the failing side's */
    bool direct;               /* the recipes fail like the user's lines */
} conclusion;

static void set_lines(whittle_arena *arena, whittle_pair *pair, const whittle_recipe *recipes)
{
    for (size_t side = 0; side < 2; side++)
        pair->lines[side] = whittle_recipe_line(arena, &recipes[side], NULL);
}

static whittle_status judge(conclusion *state, const whittle_recipe *recipes, whittle_rigour rigour,
                            bool *accepted, whittle_error *error)
{
    whittle_pair pair = state->pair;
    whittle_session session = { &pair, state->arena, state->session.files };

    set_lines(state->arena, &pair, recipes);
    return whittle_guards_judge(state->guards, &session, rigour, accepted, error);
}

static whittle_strings without_dropped(whittle_arena *arena, const whittle_strings *list,
                                       const whittle_strings *before, const whittle_strings *after)
{
    whittle_strings kept = { 0 };
    WHITTLE_EACH (item, list)
        if (!whittle_strings_contain(before, *item) || whittle_strings_contain(after, *item))
            WHITTLE_PUSH(arena, &kept, *item);
    return kept;
}

/* The pair of recipes whose failing call is `call`. */
static void derive(const conclusion *state, const whittle_strings *call, whittle_recipe *recipes)
{
    const whittle_recipe *before = &state->recipes[state->pair.failing];
    whittle_recipe *after = &recipes[state->pair.failing], *other = &recipes[state->pair.working];

    *after = whittle_recipe_with_call(state->arena, before, call);
    *other = state->recipes[state->pair.working];
    other->options =
        without_dropped(state->arena, &other->options, &before->options, &after->options);
    other->libraries =
        without_dropped(state->arena, &other->libraries, &before->libraries, &after->libraries);
}

static whittle_status ask_shorter(void *context, const whittle_strings *call,
                                  whittle_call_result *result, whittle_text *messages,
                                  whittle_error *error)
{
    conclusion *state = context;
    const whittle_recipe *before = &state->recipes[state->pair.failing];
    whittle_recipe recipes[2];
    bool accepted;

    (void)messages;
    derive(state, call, recipes);

    /* Without this one, the program may have a fault that only the audit finds. */
    bool unchecked = whittle_strings_contain(&before->options, "-fno-strict-aliasing") &&
                     !whittle_recipe_option(&recipes[state->pair.failing], "-fno-strict-aliasing");
    WHITTLE_TRY(judge(state, recipes, unchecked ? WHITTLE_RIGOUR_ALL : WHITTLE_RIGOUR_CHEAP,
                      &accepted, error));
    *result = accepted ? WHITTLE_CALL_FAILS : WHITTLE_CALL_OTHER;
    return WHITTLE_OK;
}

/* Of its own options, the working side mostly needs the level alone. */
static whittle_status shorten_working(conclusion *state, whittle_error *error)
{
    whittle_side side = state->pair.working;
    whittle_recipe recipes[2] = { state->recipes[0], state->recipes[1] };
    bool accepted = false;

    recipes[side].options = (whittle_strings){ 0 };
    WHITTLE_EACH (option, &state->recipes[side].options)
        if (whittle_starts_with(*option, "-O") ||
            whittle_strings_contain(&recipes[!side].options, *option))
            WHITTLE_PUSH(state->arena, &recipes[side].options, *option);
    if (recipes[side].options.count < state->recipes[side].options.count)
        WHITTLE_TRY(judge(state, recipes, WHITTLE_RIGOUR_CHEAP, &accepted, error));
    if (accepted)
        state->recipes[side] = recipes[side];
    return WHITTLE_OK;
}

static whittle_status shorten(conclusion *state, whittle_error *error)
{
    const whittle_recipe *failing = &state->recipes[state->pair.failing];
    whittle_flag_search search = { state->arena, state->pair.runner, &state->compiler, ask_shorter,
                                   state };
    whittle_strings call = whittle_recipe_call(state->arena, failing);
    whittle_recipe recipes[2];

    WHITTLE_TRY(whittle_flags_reduce(&search, &call, error));
    derive(state, &call, recipes);
    memcpy(state->recipes, recipes, sizeof recipes);
    return shorten_working(state, error);
}

/* `call` has another compiler, or else another level at its end. */
static whittle_status ask_changed(void *context, const whittle_strings *call,
                                  whittle_call_result *result, whittle_text *messages,
                                  whittle_error *error)
{
    conclusion *state = context;
    whittle_variant variant = { .side = state->pair.failing };
    whittle_sight sight;

    (void)messages;
    if (strcmp(call->items[0], state->recipes[variant.side].compiler) != 0)
        variant.override.compiler = call->items[0];
    else
        WHITTLE_PUSH(state->arena, &variant.override.add, call->items[call->count - 1]);

    WHITTLE_TRY(
        whittle_variant_try(&state->session, state->guards->reader, &variant, &sight, error));
    *result = whittle_sight_result(&sight, false);
    return WHITTLE_OK;
}

static whittle_status survey(conclusion *state, whittle_finding *finding, whittle_error *error)
{
    whittle_flag_search search = { state->arena, state->pair.runner, &state->compiler, ask_changed,
                                   state };
    whittle_strings call = whittle_recipe_call(state->arena, &state->recipes[state->pair.failing]);

    WHITTLE_TRY(whittle_flags_versions(&search, &call, &finding->failing_versions,
                                       &finding->working_versions, error));
    return whittle_flags_levels(&search, &call, &finding->failing_levels, &finding->working_levels,
                                error);
}

static whittle_status run_both(conclusion *state, whittle_error *error)
{
    whittle_session *session = &state->session;
    bool works;

    WHITTLE_TRY(whittle_session_begin(session, &works, error));
    WHITTLE_TRY(whittle_session_run_side(session, state->pair.failing, &session->actual, error));
    if (state->pair.noisy)
        WHITTLE_TRY(whittle_session_run_side(session, state->pair.working, &session->again, error));
    return WHITTLE_OK;
}

/* What the program printed, and how it ended if that is the failure. */
static whittle_text account(const conclusion *state, const whittle_run *run, const char *ending)
{
    enum {
        MOST_BYTES = 4096
    };
    whittle_failure_kind kind = state->pair.failure.kind;
    whittle_text printed = kind == WHITTLE_FAILURE_MESSAGES ? run->err : run->out;
    whittle_buffer text = { .arena = state->arena };

    if (kind >= WHITTLE_FAILURE_NAN)
        ending = NULL;
    if (run->program || !ending)
        whittle_buffer_add(&text, printed.bytes, WHITTLE_MIN(printed.size, (size_t)MOST_BYTES));
    if (text.size > 0 && text.bytes[text.size - 1] != '\n' && ending)
        whittle_buffer_string(&text, "\n");
    if (ending)
        whittle_buffer_format(&text, "(%s)\n", ending);
    return whittle_buffer_view(&text);
}

static const char *title(const conclusion *state, const whittle_finding *finding)
{
    const whittle_failure *failure = &state->pair.failure;
    const char *what = whittle_pair_failure_describe(state->arena, failure);
    whittle_buffer options = { .arena = state->arena };

    WHITTLE_EACH (option, &state->recipes[state->pair.failing].options)
        if (strchr("Ofm", (*option)[1]) || finding->cause == WHITTLE_CAUSE_CONFIGURATION)
            whittle_buffer_format(&options, "%s%s", options.size > 0 ? " " : " with ", *option);
    const char *with = whittle_buffer_view(&options).bytes;

    if (!state->compiler.version)
        return finding->signature;
    if (finding->cause == WHITTLE_CAUSE_COMPILER_BUG && !whittle_failure_in_build(failure))
        return whittle_format(state->arena, "Wrong code from %s%s: the program %s",
                              state->compiler.version, with, what);
    return whittle_format(state->arena, "Built by %s%s, the program %s", state->compiler.version,
                          with, what);
}

static void describe(const conclusion *state, whittle_finding *finding)
{
    const whittle_pair *pair = &state->pair;
    const whittle_session *session = &state->session;

    finding->title = title(state, finding);
    finding->tool_version = state->compiler.verbose;
    finding->target = state->compiler.target;
    finding->working_command = pair->lines[pair->working];
    finding->failing_command = pair->lines[pair->failing];
    finding->expected = account(state, &session->expected, "exits with status 0");
    finding->actual = account(state, &session->actual,
                              whittle_pair_failure_describe(state->arena, &pair->failure));
    if (whittle_failure_in_build(&pair->failure))
        finding->backtrace = session->actual.err;
}

static whittle_status find_recipes(conclusion *state, whittle_error *error)
{
    const whittle_pair *pair = &state->pair;
    const whittle_session *session = &state->session;
    whittle_recipe *working = &state->recipes[pair->working],
                   *failing = &state->recipes[pair->failing];

    *working = whittle_recipe_of(session, pair->lines[pair->working], &session->expected);
    *failing = whittle_recipe_of(session, pair->lines[pair->failing], &session->actual);
    if (!working->compiler || !failing->compiler)
        return WHITTLE_OK;

    /* A build that stopped early has not shown all its sources, nor its program. */
    if (whittle_failure_in_build(&pair->failure)) {
        whittle_recipe whole = *working;
        whole.compiler = failing->compiler;
        whole.options = failing->options;
        *failing = whole;
    }

    whittle_strings call = whittle_recipe_call(state->arena, failing);
    WHITTLE_TRY(
        whittle_compiler_describe(state->arena, pair->runner, &call, &state->compiler, error));
    if (!working->program)
        return WHITTLE_OK;
    return judge(state, state->recipes, WHITTLE_RIGOUR_CHEAP, &state->direct, error);
}

whittle_status whittle_outline(const whittle_session *session, const whittle_guards *guards,
                               bool final, whittle_finding *finding, whittle_error *error)
{
    whittle_guards none = { guards->reader };
    conclusion state = { session->arena, *session->pair, &none, *session };

    state.session.pair = &state.pair;
    WHITTLE_TRY(find_recipes(&state, error));
    state.direct &= final || state.recipes[0].sources.count == 1;
    if (state.direct)
        set_lines(state.arena, &state.pair, state.recipes);
    describe(&state, finding);
    return whittle_attach_scripts(&state.session, guards, state.recipes, state.direct, finding,
                                  error);
}

whittle_status whittle_conclude(whittle_arena *arena, const whittle_pair *pair,
                                whittle_guards *guards, const whittle_fileset *result,
                                whittle_finding *finding, whittle_error *error)
{
    conclusion state = { arena, *pair, guards, { &state.pair, arena, result } };

    WHITTLE_TRY(run_both(&state, error));
    WHITTLE_TRY(find_recipes(&state, error));
    if (state.direct) {
        WHITTLE_TRY(shorten(&state, error));
        set_lines(arena, &state.pair, state.recipes);
        WHITTLE_TRY(run_both(&state, error));
    }
    if (state.compiler.program)
        WHITTLE_TRY(survey(&state, finding, error));
    describe(&state, finding);
    return whittle_attach_scripts(&state.session, guards, state.recipes, state.direct, finding,
                                  error);
}
