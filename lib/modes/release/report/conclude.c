/* The last word on a result: its shortest commands, where else it fails, and the two scripts.
 *
 * The user's lines give way to recipes if those fail alike, and the recipes then lose every option
 * that they can. A shorter pair of commands is judged like a shorter program, guards and all. An
 * option that both sides have leaves both at once, or its absence would pass for the failure. */
#include "modes/release/report/scripts.h"

#include "base/shell.h"
#include "diagnose/filing/filing.h"
#include "diagnose/flags/options.h"
#include "modes/release/probes/probes.h"

#include <string.h>

typedef struct conclusion {
    whittle_subject subject; /* with the commands of the moment */
    whittle_recipe recipes[2];
    whittle_compiler_call failing;
    bool direct; /* the recipes fail like the user's lines */
} conclusion;

static whittle_status judge(const conclusion *self, const whittle_recipe *recipes, bool *fails,
                            whittle_error *error)
{
    whittle_subject subject = self->subject;
    whittle_comparison comparison = WHITTLE_INCONCLUSIVE;

    subject.commands = whittle_builds_of(subject.arena, recipes);
    subject.explains = false;
    whittle_status status = whittle_subject_judge(&subject, false, &comparison, error);
    *fails = comparison == WHITTLE_SAME_FAILURE;
    return status;
}

/* The pair of recipes whose failing call is `call`. */
static void derive(const conclusion *self, const whittle_call *call, whittle_recipe *recipes)
{
    whittle_arena *arena = self->subject.arena;
    whittle_call dropped = whittle_call_minus(arena, &self->recipes[WHITTLE_FAILING].call, call);

    memmove(recipes, self->recipes, sizeof self->recipes);
    recipes[WHITTLE_FAILING].call = *call;
    recipes[WHITTLE_WORKING].call =
        whittle_call_minus(arena, &recipes[WHITTLE_WORKING].call, &dropped);
}

static whittle_status ask_shorter(void *context, const whittle_call *call, bool *fails,
                                  whittle_error *error)
{
    const conclusion *self = context;
    whittle_recipe recipes[2];

    /* The program may need a waiver to be valid, and no guard would notice that it has gone. */
    *fails = false;
    if (whittle_waivers_of(self->subject.arena, call).count <
        whittle_waivers_of(self->subject.arena, &self->recipes[WHITTLE_FAILING].call).count)
        return WHITTLE_OK;
    derive(self, call, recipes);
    return judge(self, recipes, fails, error);
}

static whittle_status shorten(conclusion *self, whittle_error *error)
{
    whittle_arena *arena = self->subject.arena;
    whittle_call call = self->recipes[WHITTLE_FAILING].call;
    bool fails = false;

    WHITTLE_TRY(whittle_options_drop(&self->subject, &call, 0, ask_shorter, self, error));
    derive(self, &call, self->recipes);

    /* Of its own options, the working side mostly needs the level alone. */
    whittle_recipe recipes[2] = { self->recipes[0], self->recipes[1] };
    whittle_call *working = &recipes[WHITTLE_WORKING].call;
    whittle_call own = whittle_call_minus(arena, working, &call);
    own = whittle_call_without(arena, &own,
                               WHITTLE_ROLE_LEVEL | WHITTLE_ROLE_INPUT | WHITTLE_ROLE_LINK);
    *working = whittle_call_minus(arena, working, &own);
    if (own.arguments.count > 0)
        WHITTLE_TRY(judge(self, recipes, &fails, error));
    if (fails)
        self->recipes[WHITTLE_WORKING] = recipes[WHITTLE_WORKING];
    return WHITTLE_OK;
}

/* Without the guards' options, which would get into the recipes. */
static whittle_status run_both(whittle_subject *subject, whittle_error *error)
{
    unsigned runs = 3 * whittle_runs_to_show(&subject->diagnosis->evidence.tally);

    WHITTLE_TRY(whittle_subject_run_side(subject, WHITTLE_WORKING, error));
    return whittle_subject_try_until(subject, &(whittle_setup){ .side = WHITTLE_FAILING }, runs,
                                     WHITTLE_SAME_FAILURE, &subject->sides[WHITTLE_FAILING], error);
}

static whittle_status find_recipes(conclusion *self, whittle_error *error)
{
    whittle_subject *subject = &self->subject;
    const whittle_recipe *working = &self->recipes[WHITTLE_WORKING];

    for (whittle_side side = WHITTLE_FAILING; side <= WHITTLE_WORKING; side++)
        self->recipes[side] = whittle_recipe_of(subject, side);
    self->failing.call = self->recipes[WHITTLE_FAILING].call;
    if (!working->call.program || !self->failing.call.program)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_compiler_describe(subject->arena, subject->diagnosis->runner,
                                          &self->failing.call, &self->failing.compiler, error));
    return WHITTLE_OK;
}

static bool has_recipes(const conclusion *self)
{
    return self->failing.compiler.program && self->recipes[WHITTLE_WORKING].program;
}

/* What the program printed, and how it ended if that is the failure. */
static whittle_text account(const whittle_subject *subject, whittle_side side, const char *ending)
{
    enum {
        MOST_BYTES = 4096
    };
    const whittle_program_run *run = whittle_run_of(subject, side);
    whittle_failure_kind kind = subject->diagnosis->evidence.failure.kind;
    whittle_text printed = kind == WHITTLE_FAILURE_STDERR ? run->err : run->out;
    whittle_buffer text = { .arena = subject->arena };

    if (whittle_failure_in_results(kind))
        ending = NULL;
    if (run->program || !ending)
        whittle_buffer_add(&text, printed.bytes, WHITTLE_MIN(printed.size, (size_t)MOST_BYTES));
    if (text.size > 0 && text.bytes[text.size - 1] != '\n' && ending)
        whittle_buffer_string(&text, "\n");
    if (ending)
        whittle_buffer_format(&text, "(%s)\n", ending);
    return whittle_buffer_view(&text);
}

static const char *title(const conclusion *self, const whittle_finding *finding)
{
    whittle_arena *arena = self->subject.arena;
    const whittle_failure *failure = &self->subject.diagnosis->evidence.failure;
    const char *what = whittle_failure_describe(arena, failure),
               *version = self->failing.compiler.version;
    whittle_call options =
        finding->cause == WHITTLE_CAUSE_CONFIGURATION
            ? whittle_call_without(arena, &self->failing.call,
                                   WHITTLE_ROLE_INPUT | WHITTLE_ROLE_LINK)
            : whittle_call_only(arena, &self->failing.call, WHITTLE_ROLE_LEVEL | WHITTLE_ROLE_CODE);

    if (!version)
        return finding->signature;
    options.program = options.arguments.count > 0 ? "with" : NULL;
    const char *with =
        whittle_format(arena, options.program ? " %s" : "%s", whittle_call_line(arena, &options));
    if (finding->cause == WHITTLE_CAUSE_COMPILER_BUG && !whittle_failure_in_build(failure->kind))
        return whittle_format(arena, "Wrong code from %s%s: the program %s", version, with, what);
    return whittle_format(arena, "Built by %s%s, the program %s", version, with, what);
}

static whittle_status write_up(conclusion *self, whittle_finding *finding, whittle_error *error)
{
    whittle_subject *subject = &self->subject;
    const whittle_failure *failure = &subject->diagnosis->evidence.failure;
    const whittle_builds *builds = subject->commands;

    finding->title = title(self, finding);
    finding->tool_version = self->failing.compiler.verbose;
    finding->target = self->failing.compiler.target;
    finding->working_command = builds->lines[WHITTLE_WORKING];
    finding->failing_command = builds->lines[WHITTLE_FAILING];
    finding->expected = account(subject, WHITTLE_WORKING, "exits with status 0");
    finding->actual =
        account(subject, WHITTLE_FAILING, whittle_failure_describe(subject->arena, failure));
    if (whittle_failure_in_build(failure->kind))
        finding->backtrace = whittle_run_of(subject, WHITTLE_FAILING)->err;

    whittle_script script = whittle_release_script(subject, self->recipes, self->direct);
    return whittle_scripts_publish(subject, &script, finding, error);
}

/* A build is too dear to try the recipes first, so running the script has to show that they do. */
static whittle_status outline_project(conclusion *self, bool final, whittle_finding *finding,
                                      whittle_error *error)
{
    conclusion direct = *self;
    size_t sentences = finding->evidence.count;

    direct.direct = final && has_recipes(self);
    if (direct.direct) {
        direct.subject.commands = whittle_builds_of(self->subject.arena, self->recipes);
        WHITTLE_TRY(write_up(&direct, finding, error));
        if (!finding->scripts_fail)
            return WHITTLE_OK;
        finding->evidence.count = sentences;
    }
    return write_up(self, finding, error);
}

/* Without a search. Unless it is `final`, the scripts have to keep working while files are dropped.
 */
static whittle_status outline(const whittle_subject *original, bool final, whittle_finding *finding,
                              whittle_error *error)
{
    conclusion self = { .subject = *original };
    whittle_subject direct = *original;
    whittle_comparison comparison = WHITTLE_INCONCLUSIVE;

    WHITTLE_TRY(find_recipes(&self, error));
    if (whittle_release_of(original)->builds.replay)
        return outline_project(&self, final, finding, error);
    if (has_recipes(&self) && (final || self.recipes[WHITTLE_WORKING].sources == 1)) {
        direct.commands = whittle_builds_of(original->arena, self.recipes);
        WHITTLE_TRY(whittle_subject_shows(&direct, &comparison, error));
    }
    self.direct = comparison == WHITTLE_SAME_FAILURE;
    if (self.direct)
        self.subject = direct;
    return write_up(&self, finding, error);
}

whittle_status whittle_release_describe(whittle_subject *original, whittle_finding *finding,
                                        whittle_error *error)
{
    return outline(original, false, finding, error);
}

static whittle_status file(conclusion *self, whittle_finding *finding, whittle_error *error)
{
    whittle_subject *subject = &self->subject;
    const whittle_recipe *recipe = &self->recipes[WHITTLE_WORKING];
    whittle_filing filing = { .subject = subject,
                              .failing = self->failing,
                              .given = subject->diagnosis->original.commands,
                              .whole = self->direct,
                              .working = &recipe->call,
                              .printed = whittle_run_of(subject, WHITTLE_WORKING)->out };

    if (self->direct && !*recipe->before && !*recipe->after)
        filing.run = whittle_recipe_run(subject->arena, recipe, NULL);
    WHITTLE_TRY(whittle_filing_survey(&filing, finding, error));
    return whittle_filing_complete(&filing, finding, error);
}

whittle_status whittle_release_conclude(whittle_subject *result, whittle_finding *finding,
                                        whittle_error *error)
{
    conclusion self = { .subject = *result };

    if (result->diagnosis->settings.diagnose_only)
        return outline(result, true, finding, error);
    WHITTLE_TRY(run_both(&self.subject, error));
    WHITTLE_TRY(find_recipes(&self, error));
    if (has_recipes(&self))
        WHITTLE_TRY(judge(&self, self.recipes, &self.direct, error));
    if (self.direct) {
        WHITTLE_TRY(shorten(&self, error));
        self.failing.call = self.recipes[WHITTLE_FAILING].call;
        self.subject.commands = whittle_builds_of(result->arena, self.recipes);
        WHITTLE_TRY(run_both(&self.subject, error));
    }
    WHITTLE_TRY(write_up(&self, finding, error));
    return self.failing.compiler.program ? file(&self, finding, error) : WHITTLE_OK;
}
