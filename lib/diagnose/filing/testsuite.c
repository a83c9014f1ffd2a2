/* The result as a test for the compiler's own suite: DejaGnu's directives for GCC, and a RUN line
 * for LLVM's lit. It fails while the bug is there. */
#include "diagnose/filing/parts.h"

#include "base/fs.h"
#include "base/shell.h"

#include <string.h>

static const char *options_of(whittle_arena *arena, const whittle_call *call, unsigned left_out)
{
    whittle_call options = whittle_call_without(
        arena, call, left_out | WHITTLE_ROLE_INPUT | WHITTLE_ROLE_OUTPUT | WHITTLE_ROLE_FRONT_END);

    options.program = NULL;
    return whittle_call_line(arena, &options);
}

static const char *gcc_heading(const whittle_filing *filing, bool warns)
{
    whittle_arena *arena = filing->subject->arena;
    const whittle_call *call = &filing->failing.call;
    const whittle_argument *stage = whittle_call_last(call, WHITTLE_ROLE_STAGE);
    const char *target = filing->failing.compiler.target;
    const char *options = options_of(arena, call, WHITTLE_ROLE_STAGE);
    const char *action = whittle_filing_is_wrong_code(filing) ? "run"
                         : !stage                             ? "link"
                         : strcmp(stage->name, "-c") == 0     ? "assemble"
                         : strcmp(stage->name, "-E") == 0     ? "preprocess"
                                                              : "compile";
    whittle_buffer out = { .arena = arena };

    if (strpbrk(options, "\"'$[]{}\\") || strstr(options, "*/"))
        return NULL;
    whittle_buffer_format(&out, "/* { dg-do %s ", action);
    if (target && (whittle_call_find(call, "-m") ||
                   whittle_text_contains(filing->source->text, "__builtin_ia32")))
        whittle_buffer_format(&out, "{ target %.*s-*-* } ", (int)strcspn(target, "-"), target);
    whittle_buffer_format(&out, "} */\n/* { dg-options \"%s%s\" } */\n", options,
                          !warns     ? ""
                          : *options ? " -w"
                                     : "-w");
    if (filing->invalid)
        whittle_buffer_string(&out, "/* { dg-excess-errors \"the source is invalid\" } */\n");
    return whittle_buffer_view(&out).bytes;
}

static const char *llvm_heading(const whittle_filing *filing)
{
    whittle_arena *arena = filing->subject->arena;
    const whittle_call *call = &filing->failing.call;
    const char *options = options_of(arena, call, 0);
    const char *tool = whittle_call_last(call, WHITTLE_ROLE_FRONT_END) ? "%clang_cc1"
                       : whittle_compiler_is_cxx(call->program)        ? "%clangxx"
                                                                       : "%clang";

    if (strpbrk(options, "%\n"))
        return NULL;
    return whittle_format(arena, "// RUN: %s%s%s%s %%s%s\n", filing->invalid ? "not " : "", tool,
                          *options ? " " : "", options,
                          whittle_filing_is_wrong_code(filing)       ? " -o %t && %t"
                          : whittle_call_find(call, "-fsyntax-only") ? ""
                                                                     : " -o %t");
}

static whittle_text with_heading(const whittle_filing *filing, whittle_text text, bool warns)
{
    whittle_buffer out = { .arena = filing->subject->arena };
    const char *heading = filing->failing.compiler.family == WHITTLE_FAMILY_GCC
                              ? gcc_heading(filing, warns)
                              : llvm_heading(filing);

    if (heading) {
        whittle_buffer_format(&out, "%s\n", heading);
        whittle_buffer_text(&out, whittle_text_without_bom(text));
    }
    return whittle_buffer_view(&out);
}

/* Wrong code has to pass with the working build and fail with the other. */
static whittle_status try_text(const whittle_filing *filing, whittle_text text, bool *shows,
                               whittle_text *said, whittle_error *error)
{
    whittle_subject subject = *filing->subject;
    whittle_fileset files =
        whittle_fileset_with(subject.arena, subject.files, filing->source->name, text);
    whittle_test_result result;

    if (!whittle_filing_is_wrong_code(filing)) {
        whittle_observation seen;
        subject.files = &files;
        WHITTLE_TRY(whittle_subject_try(&subject, &(whittle_setup){ 0 }, &seen, error));
        *shows = seen.comparison == WHITTLE_SAME_FAILURE;
        *said = seen.outcome.err;
        return WHITTLE_OK;
    }
    WHITTLE_TRY(whittle_filing_check(filing, &files,
                                     whittle_call_line(subject.arena, &filing->failing.call),
                                     &result, said, error));
    *shows = result == WHITTLE_FAILS;
    if (*shows)
        WHITTLE_TRY(whittle_filing_check(filing, &files,
                                         whittle_call_line(subject.arena, filing->working), &result,
                                         NULL, error));
    *shows &= result == WHITTLE_PASSES;
    return WHITTLE_OK;
}

whittle_status whittle_filing_write_test(whittle_filing *filing, whittle_finding *finding,
                                         whittle_error *error)
{
    whittle_arena *arena = filing->subject->arena;
    whittle_failure_kind kind = filing->subject->diagnosis->evidence.failure.kind;
    whittle_texts texts = { 0 };

    if (!whittle_filing_is_wrong_code(filing))
        WHITTLE_PUSH(arena, &texts, filing->source->text);
    else if (filing->run)
        texts = whittle_selfchecks(arena, filing->source, kind, filing->printed);

    WHITTLE_EACH (text, &texts) {
        whittle_text test = with_heading(filing, *text, false), said;
        bool shows = false;
        if (test.size > 0)
            WHITTLE_TRY(try_text(filing, test, &shows, &said, error));
        if (!shows)
            continue;
        filing->checking = *text;
        finding->test = whittle_filing_attach(
            filing, finding,
            whittle_format(arena, "regression%s", strrchr(filing->source->name, '.')),
            with_heading(filing, *text, whittle_text_contains(said, "warning: ")));
        break;
    }
    return WHITTLE_OK;
}
