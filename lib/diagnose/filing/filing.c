#include "diagnose/filing/parts.h"

#include "base/fs.h"
#include "runner/environment.h"
#include "source/program.h"

#include <string.h>

static const whittle_failure *failure_of(const whittle_filing *filing)
{
    return &filing->subject->diagnosis->evidence.failure;
}

bool whittle_filing_is_wrong_code(const whittle_filing *filing)
{
    return !filing->subject->diagnosis->one_sided &&
           !whittle_failure_in_build(failure_of(filing)->kind);
}

whittle_status whittle_filing_run(const whittle_filing *filing, const whittle_fileset *files,
                                  const char *line, whittle_outcome *out, whittle_error *error)
{
    enum {
        SECONDS = 30
    };
    whittle_subject subject = *filing->subject;
    whittle_command command = { .shell = line,
                                .environment = whittle_tool_environment(subject.arena),
                                .time_limit = SECONDS };

    if (whittle_failure_is_hang(failure_of(filing)->kind) && whittle_filing_is_wrong_code(filing))
        command.built_cpu_limit = whittle_subject_hang_limit(&subject);
    subject.files = files;
    return whittle_subject_execute(&subject, &command, out, error);
}

whittle_status whittle_filing_check(const whittle_filing *filing, const whittle_fileset *files,
                                    const char *build, whittle_test_result *out, whittle_text *said,
                                    whittle_error *error)
{
    static const char built[] = "whittle: built\n";
    const char *line = whittle_format(filing->subject->arena, "%s && printf '%s' && %s >/dev/null",
                                      build, built, filing->run);
    whittle_outcome outcome;

    WHITTLE_TRY(whittle_filing_run(filing, files, line, &outcome, error));
    *out = !whittle_text_contains(outcome.out, built) ? WHITTLE_UNBUILT
           : whittle_outcome_succeeded(&outcome)      ? WHITTLE_PASSES
                                                      : WHITTLE_FAILS;
    if (said)
        *said = outcome.err;
    return WHITTLE_OK;
}

const char *whittle_filing_attach(const whittle_filing *filing, whittle_finding *finding,
                                  const char *name, whittle_text text)
{
    const whittle_input *input = filing->subject->diagnosis->input;
    whittle_arena *arena = filing->subject->arena;

    while (whittle_input_holds(input, name))
        name = whittle_format(arena, "whittle-%s", name);
    finding->attachments = whittle_fileset_with(arena, &finding->attachments, name, text);
    return name;
}

/* The one file that the call compiles, if the result has no other and the call needs no path. */
static const whittle_file *only_source(const whittle_filing *filing)
{
    const whittle_subject *subject = filing->subject;
    whittle_call paths = whittle_call_only(subject->arena, &filing->failing.call,
                                           WHITTLE_ROLE_INPUT | WHITTLE_ROLE_INCLUDE);

    return filing->whole && subject->files->count == 1 && paths.arguments.count == 1 &&
                   whittle_path_is_source(subject->files->items[0].name)
               ? subject->files->items
               : NULL;
}

/* An error such as "unrecognizable insn" belongs to the crash, and comes after the front end. */
static whittle_status judge_source(whittle_filing *filing, whittle_error *error)
{
    whittle_arena *arena = filing->subject->arena;
    const whittle_call *call = &filing->failing.call;
    whittle_outcome outcome;

    filing->invalid = failure_of(filing)->signature.errors > 0;
    if (!filing->invalid || whittle_call_find(call, "-fsyntax-only"))
        return WHITTLE_OK;
    whittle_call asked = whittle_call_replace(arena, call, WHITTLE_ROLE_STAGE | WHITTLE_ROLE_OUTPUT,
                                              "-fsyntax-only");
    WHITTLE_TRY(whittle_filing_run(filing, filing->subject->files, whittle_call_line(arena, &asked),
                                   &outcome, error));
    filing->invalid = !whittle_outcome_succeeded(&outcome);
    return WHITTLE_OK;
}

/* As GCC's tracker has them. */
static const char *keyword_of(const whittle_filing *filing)
{
    const whittle_failure *failure = failure_of(filing);

    if (whittle_filing_is_wrong_code(filing))
        return "wrong-code";
    if (whittle_failure_is_hang(failure->kind))
        return "compile-time-hog";
    if (failure->kind == WHITTLE_FAILURE_BUILD_ERROR)
        return "rejects-valid";
    return filing->invalid ? "ice-on-invalid-code" : "ice-on-valid-code";
}

const char *whittle_filing_gcc_pass(const whittle_filing *filing, const whittle_finding *finding)
{
    const char *kind = failure_of(filing)->signature.pass_kind;
    return kind ? whittle_format(filing->subject->arena, "%s-%s", kind, finding->pass)
                : finding->pass;
}

static const char *gcc_component(const whittle_filing *filing, const whittle_finding *finding)
{
    const char *pass = finding->pass ? whittle_filing_gcc_pass(filing, finding) : "";
    whittle_text said = finding->backtrace;

    if (whittle_call_find(&filing->failing.call, "-fsyntax-only")) {
        whittle_language language = whittle_file_language(filing->subject->files->items);
        return language == WHITTLE_LANGUAGE_C     ? "c"
               : language == WHITTLE_LANGUAGE_CXX ? "c++"
                                                  : NULL;
    }
    if (whittle_text_contains(said, "unrecognizable insn") ||
        whittle_text_contains(said, "satisfy its constraints"))
        return "target";
    if (whittle_starts_with(pass, "tree-"))
        return "tree-optimization";
    if (whittle_starts_with(pass, "ipa-"))
        return "ipa";
    if (whittle_starts_with(pass, "rtl-") && strcmp(pass, "rtl-expand") != 0)
        return "rtl-optimization";
    return "middle-end";
}

static bool includes_headers(whittle_arena *arena, whittle_file file)
{
    whittle_fileset alone = { .items = &file, .count = 1 };
    return whittle_program_has_directive(whittle_program_new(arena, &alone, false), "include");
}

/* GCC takes no report that depends on headers. */
static whittle_status preprocess(const whittle_filing *filing, whittle_finding *finding,
                                 whittle_error *error)
{
    whittle_arena *arena = filing->subject->arena;
    const whittle_fileset *files = filing->subject->files;
    const whittle_call *call = &filing->failing.call;
    const whittle_argument *input = whittle_call_last(call, WHITTLE_ROLE_INPUT);
    const whittle_file *file = input ? whittle_fileset_find(files, input->value) : NULL;
    whittle_outcome outcome;

    if (!file || !includes_headers(arena, *file) ||
        whittle_call_only(arena, call, WHITTLE_ROLE_INPUT).arguments.count > 1)
        return WHITTLE_OK;
    whittle_call asked = whittle_call_replace(
        arena, call, WHITTLE_ROLE_STAGE | WHITTLE_ROLE_OUTPUT | WHITTLE_ROLE_LINK, "-E -P");
    WHITTLE_TRY(
        whittle_filing_run(filing, files, whittle_call_line(arena, &asked), &outcome, error));
    if (whittle_outcome_succeeded(&outcome))
        finding->preprocessed = whittle_filing_attach(
            filing, finding,
            whittle_file_language(file) == WHITTLE_LANGUAGE_C ? "preprocessed.i"
                                                              : "preprocessed.ii",
            outcome.out);
    return WHITTLE_OK;
}

static void mark_regression(whittle_arena *arena, const char *own, whittle_finding *finding)
{
    const char *title = finding->title, *prefix = whittle_format(arena, "%s: ", own);

    if (finding->regression && title)
        finding->title =
            whittle_format(arena, "[%s Regression] %s", finding->regression,
                           title + (whittle_starts_with(title, prefix) ? strlen(prefix) : 0));
}

static whittle_status investigate(whittle_filing *filing, whittle_finding *finding,
                                  whittle_error *error)
{
    bool gcc = finding->tracker == WHITTLE_TRACKER_GCC;

    filing->source = only_source(filing);
    if (gcc && !finding->pass)
        WHITTLE_TRY(whittle_filing_find_gcc_pass(filing, finding, error));
    if (filing->source)
        WHITTLE_TRY(whittle_filing_write_test(filing, finding, error));
    if (gcc)
        WHITTLE_TRY(preprocess(filing, finding, error));
    else if (filing->source)
        WHITTLE_TRY(whittle_filing_write_ir(filing, finding, error));
    return whittle_filing_rank_workarounds(filing, finding, error);
}

whittle_status whittle_filing_complete(whittle_filing *filing, whittle_finding *finding,
                                       whittle_error *error)
{
    const whittle_diagnosis *diagnosis = filing->subject->diagnosis;
    const whittle_compiler *compiler = &filing->failing.compiler;
    whittle_status status = WHITTLE_OK;

    if (finding->cause != WHITTLE_CAUSE_COMPILER_BUG || compiler->family == WHITTLE_FAMILY_OTHER)
        return WHITTLE_OK;
    bool gcc = compiler->family == WHITTLE_FAMILY_GCC;
    finding->tracker = gcc ? WHITTLE_TRACKER_GCC : WHITTLE_TRACKER_LLVM;
    if (failure_of(filing)->signature.pass)
        finding->pass = failure_of(filing)->signature.pass;
    WHITTLE_TRY(judge_source(filing, error));
    finding->keyword = keyword_of(filing);
    finding->wrong_code = whittle_filing_is_wrong_code(filing);

    /* These searches believe each run. */
    if (!diagnosis->settings.diagnose_only && !whittle_is_intermittent(&diagnosis->evidence.tally))
        status = investigate(filing, finding, error);
    if (gcc) {
        mark_regression(filing->subject->arena, compiler->version, finding);
        finding->component = gcc_component(filing, finding);
    }
    return status;
}
