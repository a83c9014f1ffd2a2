/* Tells LLVM's front end, optimiser and back end apart, and for the last two finds the IR and the
 * one command of opt or llc that shows the failure.
 *
 * The IR of a crash is then given to llvm-reduce. That of wrong code is not: llvm-reduce brings in
 * undefined behaviour, and nothing here could tell. */
#include "diagnose/filing/parts.h"

#include "base/bisect.h"
#include "base/fs.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "toolchain/llvm.h"

#include <stdlib.h>
#include <string.h>

#define IR_NAME "reduced.ll"

typedef struct study {
    const whittle_filing *filing;
    whittle_arena *arena;
    whittle_fileset files; /* with the source that checks itself */
    bool wrong_code;
    const char *level;   /* "2" */
    const char *options; /* what -mllvm gave, each after a space */
    const char *link;    /* a call that lacks only its input */

    /* The answer. */
    whittle_text ir;
    const char *tool, *arguments;
    whittle_signature signature;
} study;

static const char *find_tool(const study *self, const char *name)
{
    const whittle_compiler *clang = &self->filing->failing.compiler;
    return whittle_llvm_tool(self->arena, name, clang->program, clang->number);
}

/* `front` is an option for the front end, and `llvm` one for LLVM. Either may be NULL. */
static whittle_status emit(const study *self, const char *front, const char *llvm,
                           whittle_outcome *out, whittle_error *error)
{
    const whittle_call *own = &self->filing->failing.call;
    bool cc1 = whittle_call_last(own, WHITTLE_ROLE_FRONT_END);
    whittle_call call = whittle_call_without(
        self->arena, own, WHITTLE_ROLE_STAGE | WHITTLE_ROLE_OUTPUT | WHITTLE_ROLE_LINK);
    const char *line = whittle_format(
        self->arena, "%s %s -emit-llvm -o - %s%s %s%s", whittle_call_line(self->arena, &call),
        cc1 ? "" : "-fno-crash-diagnostics -S", front && !cc1 ? "-Xclang " : "", front ? front : "",
        llvm ? "-mllvm " : "", llvm ? llvm : "");
    return whittle_filing_run(self->filing, &self->files, line, out, error);
}

/* The words of a crash that clang, opt and llc have in common. */
static whittle_text gist(const study *self, const whittle_signature *signature)
{
    const whittle_pattern *own_words =
        whittle_pattern_of(self->arena, "^(?:error in backend|LLVM ERROR): ");
    return whittle_pattern_replace(self->arena, own_words,
                                   (whittle_text){ signature->text, signature->headline }, "");
}

static whittle_status runs_wrongly(const study *self, whittle_text ir, const char *build,
                                   whittle_test_result *out, whittle_error *error)
{
    whittle_fileset files = whittle_fileset_with(self->arena, &self->files, IR_NAME, ir);
    return whittle_filing_check(self->filing, &files, build, out, NULL, error);
}

static whittle_status runs_as_it_is(const study *self, whittle_text ir, whittle_test_result *out,
                                    whittle_error *error)
{
    return runs_wrongly(self, ir, whittle_format(self->arena, "%s -O0 " IR_NAME, self->link), out,
                        error);
}

static const char *command_of(const study *self, const char *tool, const char *arguments,
                              const char *name)
{
    bool opt = whittle_starts_with(whittle_path_base(tool), "opt");
    const char *line = whittle_format(self->arena, "%s %s %s",
                                      whittle_shell_quote(self->arena, tool), arguments, name);
    const char *made = opt ? "wrong.ll" : "wrong.s";

    if (!self->wrong_code)
        return whittle_format(self->arena, "%s %s", line, opt ? "-disable-output" : "-o /dev/null");
    return whittle_format(self->arena, "%s %s-o %s && %s %s", line, opt ? "-S " : "", made,
                          self->link, made);
}

/* Makes this the answer if it shows the failure, and there is none yet. */
static whittle_status try_tool(study *self, const char *name, const char *arguments,
                               whittle_text ir, whittle_error *error)
{
    const whittle_diagnosis *diagnosis = self->filing->subject->diagnosis;
    const char *tool = self->tool ? NULL : find_tool(self, name);
    whittle_test_result result = WHITTLE_PASSES;

    if (!tool)
        return WHITTLE_OK;
    arguments = whittle_format(self->arena, "%s%s", arguments, self->options);
    const char *line = command_of(self, tool, arguments, IR_NAME);
    if (self->wrong_code) {
        WHITTLE_TRY(runs_wrongly(self, ir, line, &result, error));
    } else {
        whittle_fileset files = whittle_fileset_with(self->arena, &self->files, IR_NAME, ir);
        whittle_outcome outcome;
        WHITTLE_TRY(whittle_filing_run(self->filing, &files, line, &outcome, error));
        if (whittle_signature_extract(self->arena, diagnosis->settings.rules, &outcome,
                                      &self->signature) &&
            whittle_text_equal(gist(self, &self->signature),
                               gist(self, &diagnosis->evidence.failure.signature)))
            result = WHITTLE_FAILS;
    }
    if (result == WHITTLE_FAILS) {
        self->ir = ir;
        self->tool = tool;
        self->arguments = arguments;
    }
    return WHITTLE_OK;
}

static whittle_status try_back_end(study *self, whittle_text ir, whittle_error *error)
{
    const whittle_argument *cpu = whittle_call_find(&self->filing->failing.call, "-mcpu=");
    const char *level =
        whittle_format(self->arena, "-O%c%s%s", strchr("013", *self->level) ? *self->level : '2',
                       cpu ? " " : "", cpu ? cpu->words.items[0] : "");
    static const char *const forms[] = { "", " -relocation-model=pic",
                                         " -relocation-model=pic -filetype=obj" };

    for (size_t i = self->wrong_code; i < WHITTLE_COUNT(forms) - self->wrong_code; i++)
        WHITTLE_TRY(
            try_tool(self, "llc", whittle_format(self->arena, "%s%s", level, forms[i]), ir, error));
    return WHITTLE_OK;
}

static whittle_status emit_after(const study *self, long passes, whittle_outcome *out,
                                 whittle_error *error)
{
    return emit(self, NULL, whittle_format(self->arena, "-opt-bisect-limit=%ld", passes), out,
                error);
}

static whittle_status ask_passes(void *context, size_t count, whittle_reply *reply,
                                 whittle_error *error)
{
    const study *self = context;
    whittle_outcome outcome;
    whittle_test_result result;

    WHITTLE_TRY(emit_after(self, (long)count, &outcome, error));
    WHITTLE_TRY(runs_as_it_is(self, outcome.out, &result, error));
    *reply = result == WHITTLE_FAILS ? WHITTLE_REPLY_YES : WHITTLE_REPLY_NO;
    return WHITTLE_OK;
}

/* Older versions log a pass by its class, which as a rule is its name in other letters. */
static const char *pipeline_name(const study *self, const char *logged)
{
    static const char *const irregular[][2] = {
        { "InstCombinePass", "instcombine" },
        { "SimplifyCFGPass", "simplifycfg" },
        { "IndVarSimplifyPass", "indvars" },
        { "InlinerPass", "inline" },
        { "GlobalOptPass", "globalopt" },
        { "MemCpyOptPass", "memcpyopt" },
        { "TailCallElimPass", "tailcallelim" },
        { "LoopIdiomRecognizePass", "loop-idiom" },
        { "LoopFullUnrollPass", "loop-unroll-full" },
        { "InstSimplifyPass", "instsimplify" },
        { "CorrelatedValuePropagationPass", "correlated-propagation" },
        { "LICMPass", "loop-mssa(licm)" },
        { "licm", "loop-mssa(licm)" },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(irregular); i++)
        if (strcmp(logged, irregular[i][0]) == 0)
            return irregular[i][1];

    const whittle_pattern *hump =
        whittle_pattern_of(self->arena, "([a-z](?=[A-Z])|[A-Z](?=[A-Z][a-z]))");
    whittle_text class = { logged, strlen(logged) - (whittle_ends_with(logged, "Pass") ? 4 : 0) };
    char *name = whittle_format(self->arena, "%s",
                                whittle_pattern_replace(self->arena, hump, class, "$1-").bytes);
    for (char *at = name; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return name;
}

static const char *passes_option(const study *self, const char *pipeline)
{
    return whittle_format(self->arena, "-passes=%s", whittle_shell_quote(self->arena, pipeline));
}

/* One pass on the IR as that pass gets it, or else the whole pipeline on the front end's. */
static whittle_status try_optimiser(study *self, whittle_text unoptimised, whittle_finding *finding,
                                    whittle_error *error)
{
    whittle_outcome outcome;

    WHITTLE_TRY(emit_after(self, -1, &outcome, error));
    whittle_strings passes = whittle_llvm_passes_run(self->arena, outcome.err);
    whittle_bounds bounds = { .high = passes.count };
    if (self->wrong_code)
        WHITTLE_TRY(whittle_bisect(&bounds, ask_passes, self, error));
    if (passes.count > 0) {
        const char *logged = passes.items[bounds.high - 1];
        WHITTLE_TRY(emit_after(self, (long)bounds.high - 1, &outcome, error));
        if (whittle_outcome_succeeded(&outcome)) {
            finding->pass = logged;
            WHITTLE_TRY(try_tool(self, "opt", passes_option(self, pipeline_name(self, logged)),
                                 outcome.out, error));
        }
    }
    const char *whole = whittle_format(self->arena, "default<O%s>", self->level);
    return try_tool(self, "opt", passes_option(self, whole), unoptimised, error);
}

/* Sets the finding's component, and the answer if there is one. */
static whittle_status locate(study *self, whittle_finding *finding, whittle_error *error)
{
    whittle_outcome front, optimised;
    whittle_test_result result = WHITTLE_PASSES;

    WHITTLE_TRY(emit(self, "-disable-llvm-passes", NULL, &front, error));
    if (self->wrong_code)
        WHITTLE_TRY(runs_as_it_is(self, front.out, &result, error));
    else if (!whittle_outcome_succeeded(&front))
        finding->component = "front end";
    if (!whittle_outcome_succeeded(&front) || result != WHITTLE_PASSES)
        return WHITTLE_OK;

    WHITTLE_TRY(emit(self, NULL, NULL, &optimised, error));
    if (self->wrong_code)
        WHITTLE_TRY(runs_as_it_is(self, optimised.out, &result, error));
    if (!whittle_outcome_succeeded(&optimised) || result == WHITTLE_FAILS) {
        finding->component = "optimiser";
        return try_optimiser(self, front.out, finding, error);
    }
    WHITTLE_TRY(try_back_end(self, optimised.out, error));
    if (self->tool)
        finding->component = "back end";
    return WHITTLE_OK;
}

static whittle_status reduce(study *self, whittle_error *error)
{
    enum {
        SECONDS = 60
    };
    const whittle_subject *subject = self->filing->subject;
    whittle_input alone = whittle_input_standalone(self->arena, subject->diagnosis->input);
    whittle_fileset files = { 0 };
    const char *tool = self->tool, *line = command_of(self, tool, self->arguments, IR_NAME);
    whittle_ir_reduction reduction = {
        .reducer = find_tool(self, "llvm-reduce"),
        .input = &alone,
        .files = &files,
        .name = IR_NAME,
        .test = whittle_format(self->arena, "log=log; %s >log 2>&1; status=$?; %s", line,
                               whittle_signature_condition(self->arena, &self->signature)),
        .test_seconds = SECONDS / 6.0,
        .seconds = whittle_subject_time_left(subject, SECONDS),
    };

    if (!reduction.reducer)
        return WHITTLE_OK;
    WHITTLE_PUSH(self->arena, &files,
                 (whittle_file){ .name = IR_NAME, .text = self->ir, .mode = 0644 });
    WHITTLE_TRY(whittle_ir_reduce(self->arena, subject->diagnosis->runner, &reduction, error));

    /* The script knows the crash less well than we do. */
    const char *arguments = self->arguments;
    self->tool = NULL;
    self->options = "";
    if (reduction.result.size > 0)
        WHITTLE_TRY(try_tool(self,
                             whittle_starts_with(whittle_path_base(tool), "opt") ? "opt" : "llc",
                             arguments, reduction.result, error));
    self->tool = tool;
    return WHITTLE_OK;
}

static whittle_text as_lit_test(const study *self)
{
    bool opt = whittle_starts_with(whittle_path_base(self->tool), "opt");
    whittle_buffer out = { .arena = self->arena };

    if (!self->wrong_code)
        whittle_buffer_format(&out, "; RUN: %s %s %s %%s\n\n", opt ? "opt" : "llc", self->arguments,
                              opt ? "-disable-output" : "-o /dev/null");
    whittle_buffer_text(&out, whittle_ir_tidy(self->arena, self->ir));
    return whittle_buffer_view(&out);
}

static void read_call(study *self)
{
    const whittle_call *call = &self->filing->failing.call;
    const char *level = whittle_call_level(call) + strlen("-O");
    whittle_call link = whittle_call_only(
        self->arena, call, WHITTLE_ROLE_TARGET | WHITTLE_ROLE_TOOL | WHITTLE_ROLE_LINK);

    self->level = !*level || *level == 'g' ? "1" : strchr("012sz", *level) ? level : "3";
    WHITTLE_EACH (option, &call->arguments) {
        if (strcmp(option->name, "-mllvm") == 0)
            self->options = whittle_format(self->arena, "%s %s", self->options,
                                           whittle_shell_quote(self->arena, option->value));
        else if (strcmp(option->name, "-m") == 0 ||
                 whittle_ends_with(option->value, "integrated-as"))
            WHITTLE_PUSH(self->arena, &link.arguments, *option);
    }
    self->link = whittle_call_line(self->arena, &link);
}

whittle_status whittle_filing_write_ir(const whittle_filing *filing, whittle_finding *finding,
                                       whittle_error *error)
{
    const whittle_subject *subject = filing->subject;
    study self = { .filing = filing,
                   .arena = subject->arena,
                   .files = *subject->files,
                   .wrong_code = whittle_filing_is_wrong_code(filing),
                   .options = "" };

    if (self.wrong_code ? !filing->checking.size
                        : !subject->diagnosis->evidence.failure.signature.text)
        return WHITTLE_OK;
    if (whittle_call_find(&filing->failing.call, "-fsyntax-only")) {
        finding->component = "front end";
        return WHITTLE_OK;
    }
    if (self.wrong_code)
        self.files =
            whittle_fileset_with(self.arena, &self.files, filing->source->name, filing->checking);
    read_call(&self);
    WHITTLE_TRY(locate(&self, finding, error));
    if (!self.tool)
        return WHITTLE_OK;
    if (!self.wrong_code)
        WHITTLE_TRY(reduce(&self, error));
    finding->ir = whittle_filing_attach(filing, finding, IR_NAME, as_lit_test(&self));
    finding->ir_command = command_of(&self, self.tool, self.arguments, finding->ir);
    if (self.wrong_code)
        finding->ir_command =
            whittle_format(self.arena, "%s && %s", finding->ir_command, filing->run);
    return WHITTLE_OK;
}
