#include "engine/validity/validity.h"

#include "base/pattern.h"
#include "engine/validity/endless.h"
#include "runner/environment.h"
#include "runner/runner.h"

#include <string.h>

/* Above this many tokens, parsing costs too much to spend on candidates that may fail anyway. */
enum {
    CHECKED_BEFORE_TESTING = 12000,
    CXX_CHECKED_BEFORE_TESTING = 100000 /* its tests cost more, and more candidates are invalid */
};

enum {
    KEPT_FROM_DECAY = 300 /* tokens */
};

/* Warnings of what is not valid C. Some have no option. */
static const char *const invalid[] = {
    "",
    "-Wpedantic",
    "-Wimplicit-int",
    "-Wimplicit-function-declaration",
    "-Wint-conversion",
    "-Wincompatible-pointer-types",
    "-Wincompatible-function-pointer-types",
    "-Wmissing-declarations",
    "-Wexcess-initializers",
    "-Wundefined-internal",
    "-Wundefined-inline",
    "-Wvisibility",
    "-Wmain",
    "-Wmain-return-type",
    "-Wc2x-extensions",
    "-Wc23-extensions",
    "-Wgnu-folding-constant",
    "-Wpointer-integer-compare",
    "-Wconditional-type-mismatch",
    "-Wextra-tokens",
    "-Wduplicate-decl-specifier",
    "-Wmany-braces-around-scalar-init",
};

/* Warnings of what would misbehave if it were run. */
static const char *const undefined[] = {
    "-Wuninitialized",
    "-Wsometimes-uninitialized",
    "-Wreturn-type",
    "-Wformat",
    "-Wformat-insufficient-args",
    "-Wdivision-by-zero",
    "-Wnull-dereference",
    "-Warray-bounds",
    "-Wshift-count-overflow",
    "-Wshift-count-negative",
    "-Wunsequenced",
    "-Wreturn-stack-address",
    "-Wnonnull",
    "-Winteger-overflow",
    "-Wincompatible-library-redeclaration",
    "-Wfortify-source",
    /* As gcc names them. */
    "-Wdiv-by-zero",
    "-Wsequence-point",
    "-Wreturn-local-addr",
    "-Wbuiltin-declaration-mismatch",
};

whittle_inspector whittle_inspector_new(whittle_arena *arena, const whittle_engine_job *job,
                                        const whittle_dialect *dialect, whittle_parser *parser)
{
    whittle_chosen_checks *checks = WHITTLE_NEW(arena, whittle_chosen_checks);
    whittle_shared_open(arena, &checks->shared);
    return (whittle_inspector){
        .job = job, .dialect = dialect, .parser = parser, .arena = arena, .checks = checks
    };
}

whittle_version_notes *whittle_notes_of(whittle_program_version *version)
{
    if (!version->notes) {
        version->notes = WHITTLE_NEW(version->arena, whittle_version_notes);
        whittle_shared_open(version->arena, &version->notes->shared);
    }
    return version->notes;
}

/* A question about a version, whose answer is shared between threads. */
typedef struct question {
    const whittle_inspector *in;
    const whittle_program *program;
    whittle_version_notes *notes;
    whittle_error *error;
} question;

static whittle_status ask(const whittle_inspector *in, whittle_program_version *version,
                          whittle_status (*answer)(void *), whittle_error *error)
{
    question q = {
        .in = in, .program = version->program, .notes = whittle_notes_of(version), .error = error
    };
    return whittle_shared_run(&q.notes->shared, answer, &q, error);
}

static bool is_among(const char *option, const char *const *list, size_t count)
{
    return whittle_strings_contain(
        &(whittle_strings){ .items = (const char **)list, .count = count, .capacity = count },
        option);
}

static bool counts(const whittle_inspector *in, const char *option)
{
    if (whittle_strings_contain(&in->dialect->fatal_warnings, option))
        return true;
    return (!in->job->settings->allow_invalid &&
            is_among(option, invalid, WHITTLE_COUNT(invalid))) ||
           (in->dialect->runs && is_among(option, undefined, WHITTLE_COUNT(undefined)));
}

static whittle_status parse(void *context)
{
    const question *q = context;
    whittle_version_notes *notes = q->notes;
    if (notes->parsed)
        return WHITTLE_OK;
    whittle_parse result;
    WHITTLE_TRY(whittle_parser_read(q->in->parser, notes->shared.arena, q->program,
                                    &q->in->dialect->units, 0, &result, q->error));
    notes->parsed = true;
    notes->crashed = notes->has_errors = result.crashed;
    WHITTLE_EACH (diagnostic, &result.diagnostics) {
        notes->has_errors |= diagnostic->is_error;
        if (diagnostic->is_error || counts(q->in, diagnostic->option))
            WHITTLE_PUSH(notes->shared.arena, &notes->faults, *diagnostic);
    }
    return WHITTLE_OK;
}

/* An error is told by its kind and token. A warning of a kind that the parent has is not new. */
static bool has_new_fault(const whittle_version_notes *parent, const whittle_version_notes *child)
{
    size_t from = 0, count = parent->faults.count;
    WHITTLE_EACH (fault, &child->faults) {
        size_t tried = 0;
        for (; tried < count; tried++, from = (from + 1) % count) {
            const whittle_diagnostic *old = &parent->faults.items[from];
            if (old->kind == fault->kind && old->is_error == fault->is_error &&
                (!fault->is_error || old->token_id == fault->token_id))
                break;
        }
        if (tried == count)
            return true;
    }
    return false;
}

static bool has_new_kind_of_error(const whittle_version_notes *parent,
                                  const whittle_version_notes *child)
{
    WHITTLE_EACH (fault, &child->faults) {
        bool known = !fault->is_error;
        for (size_t i = 0; !known && i < parent->faults.count; i++)
            known = parent->faults.items[i].kind == fault->kind;
        if (!known)
            return true;
    }
    return false;
}

whittle_status whittle_is_new_fault(whittle_inspector *in, whittle_program_version *parent,
                                    const whittle_diagnostic *diagnostic, bool *out,
                                    whittle_error *error)
{
    *out = diagnostic->is_error || counts(in, diagnostic->option);
    if (!*out)
        return WHITTLE_OK;
    WHITTLE_TRY(ask(in, parent, parse, error));
    whittle_diagnostic fault = *diagnostic;
    *out = has_new_fault(parent->notes, &(whittle_version_notes){ .faults = { &fault, 1, 1 } });
    return WHITTLE_OK;
}

whittle_status whittle_is_clean(whittle_inspector *in, whittle_program_version *version, bool *out,
                                whittle_error *error)
{
    WHITTLE_TRY(ask(in, version, parse, error));
    *out = !version->notes->has_errors;
    return WHITTLE_OK;
}

static void note_warnings(const whittle_inspector *in, whittle_arena *arena, whittle_text said,
                          whittle_strings *warnings)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    const whittle_pattern *warning =
        whittle_pattern_of(scratch, ": warning: .* \\[(-W[\\w+-]+)=?]$");
    for (whittle_match match; whittle_pattern_next(scratch, warning, &said, &match);) {
        const char *option = whittle_text_copy(scratch, match.groups[1]).bytes;
        if (counts(in, option) && !whittle_strings_contain(warnings, option))
            WHITTLE_PUSH(arena, warnings, whittle_format(arena, "%s", option));
    }
    whittle_arena_free(scratch);
}

whittle_command whittle_check_command(whittle_arena *arena, const whittle_fileset *files)
{
    whittle_command command = { .environment = whittle_tool_environment(arena),
                                .time_limit = 10 + (double)whittle_fileset_bytes(files) / 1e5 };
    WHITTLE_PUSH(arena, &command.environment, "CLANG_CRASH_DIAGNOSTICS_DIR=/dev/null");
    return command;
}

bool whittle_check_crashed(const whittle_outcome *outcome, whittle_text said)
{
    return outcome->ending != WHITTLE_EXITED || outcome->code > 2 ||
           whittle_text_contains(said, "bug report");
}

whittle_status whittle_check_run(const whittle_inspector *in, whittle_arena *arena,
                                 const whittle_fileset *files, const whittle_syntax_check *check,
                                 whittle_compiler_answer *out, whittle_error *error)
{
    *out = (whittle_compiler_answer){ .accepts = !whittle_fileset_find(files, check->unit) };
    if (out->accepts)
        return WHITTLE_OK;
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_command command = whittle_check_command(scratch, files);
    command.arguments = check->arguments;
    whittle_outcome outcome;
    whittle_status status = whittle_run_once(scratch, in->job->runner, in->job->input, files,
                                             &command, &outcome, error);
    if (status == WHITTLE_OK && outcome.ending == WHITTLE_EXITED) {
        out->accepts = outcome.code == 0;
        out->refuses = outcome.code == 1 && !whittle_check_crashed(&outcome, outcome.err);
        note_warnings(in, arena, outcome.err, &out->warnings);
    }
    whittle_arena_free(scratch);
    return status;
}

whittle_status whittle_portability_checks_pass(const whittle_inspector *in, whittle_arena *arena,
                                               const whittle_fileset *files, bool *out,
                                               whittle_error *error)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_compiler_answer opinion = { 0 };
    for (size_t i = 0; !opinion.refuses && i < in->portability_checks.count; i++)
        WHITTLE_TRY(whittle_check_run(in, scratch, files, in->portability_checks.items[i], &opinion,
                                      error));
    whittle_arena_free(scratch);
    *out = !opinion.refuses;
    return WHITTLE_OK;
}

static whittle_status choose(void *context)
{
    const question *q = context;
    whittle_chosen_checks *checks = q->in->checks;
    if (checks->chosen || !q->in->job->runner)
        return WHITTLE_OK;
    checks->chosen = true;
    const char *served = NULL;
    WHITTLE_EACH (check, &q->in->dialect->checks) {
        whittle_compiler_answer opinion = { 0 };
        if (check->unit != served)
            WHITTLE_TRY(whittle_check_run(q->in, checks->shared.arena, &q->program->files, check,
                                          &opinion, q->error));
        if (opinion.accepts) {
            WHITTLE_PUSH(checks->shared.arena, &checks->list, check);
            served = check->unit;
        }
    }
    return WHITTLE_OK;
}

whittle_status whittle_checks_choose(const whittle_inspector *in, const whittle_program *best,
                                     whittle_error *error)
{
    question q = { .in = in, .program = best, .error = error };
    return whittle_shared_run(&in->checks->shared, choose, &q, error);
}

static whittle_status compile(void *context)
{
    const question *q = context;
    whittle_version_notes *notes = q->notes;
    if (notes->compiled)
        return WHITTLE_OK;
    notes->compiled = notes->opinion.accepts = true;
    for (size_t i = 0; notes->opinion.accepts && i < q->in->checks->list.count; i++) {
        whittle_compiler_answer opinion;
        WHITTLE_TRY(whittle_check_run(q->in, notes->shared.arena, &q->program->files,
                                      q->in->checks->list.items[i], &opinion, q->error));
        notes->opinion.accepts = opinion.accepts;
        WHITTLE_EACH (warning, &opinion.warnings)
            whittle_strings_add_once(notes->shared.arena, &notes->opinion.warnings, *warning);
    }
    return WHITTLE_OK;
}

static whittle_status ask_compiler(whittle_inspector *in, whittle_program_version *parent,
                                   whittle_program_version *candidate, whittle_validity *out,
                                   whittle_error *error)
{
    const whittle_compiler_answer *opinion = &candidate->notes->opinion;
    WHITTLE_TRY(whittle_checks_choose(in, parent->program, error));
    WHITTLE_TRY(ask(in, candidate, compile, error));
    bool valid = opinion->accepts;
    if (valid && opinion->warnings.count)
        WHITTLE_TRY(ask(in, parent, compile, error));
    WHITTLE_EACH (warning, &opinion->warnings)
        valid &= whittle_strings_contain(&parent->notes->opinion.warnings, *warning);
    *out = valid ? WHITTLE_VALID : WHITTLE_INVALID;
    return WHITTLE_OK;
}

/* What the text alone shows. */
static whittle_status read_text(void *context)
{
    const question *q = context;
    whittle_version_notes *notes = q->notes;
    bool runs = q->in->dialect->runs;
    if ((runs || whittle_program_has_c(q->program)) && !notes->read) {
        whittle_arena *scratch = whittle_arena_new(notes->shared.arena);
        const whittle_snapshot *snapshot = whittle_snapshot_build(scratch, q->program);
        notes->endless_loops = runs ? whittle_count_endless_loops(scratch, snapshot) : 0;
        notes->lapses = whittle_lapses_find(notes->shared.arena, snapshot);
        notes->read = true;
        whittle_arena_free(scratch);
    }
    return WHITTLE_OK;
}

static whittle_status examine(whittle_inspector *in, whittle_program_version *parent,
                              whittle_program_version *candidate, whittle_scrutiny scrutiny,
                              whittle_validity *out, whittle_error *error)
{
    const whittle_engine_settings *settings = in->job->settings;
    bool lenient = settings->allow_invalid, runs = in->dialect->runs;
    bool cxx = whittle_program_has_cxx(candidate->program);
    *out = WHITTLE_VALID;
    if (!in->dialect->units.count || (lenient && scrutiny != WHITTLE_GLANCE) ||
        (scrutiny != WHITTLE_LAST_WORD &&
         candidate->program->count > (cxx ? CXX_CHECKED_BEFORE_TESTING : CHECKED_BEFORE_TESTING)))
        return WHITTLE_OK;

    WHITTLE_TRY(ask(in, parent, read_text, error));
    WHITTLE_TRY(ask(in, candidate, read_text, error));
    const whittle_version_notes *before = parent->notes, *after = candidate->notes;
    if (!lenient &&
        whittle_lapses_grew(&before->lapses, &after->lapses, runs || settings->keep_names)) {
        *out = WHITTLE_INVALID;
        return WHITTLE_OK;
    }
    if ((scrutiny == WHITTLE_GLANCE || !settings->thorough) &&
        after->endless_loops > before->endless_loops) {
        *out = settings->thorough ? WHITTLE_DOUBTFUL : WHITTLE_INVALID;
        return WHITTLE_OK;
    }

    WHITTLE_TRY(ask(in, candidate, parse, error));
    const whittle_version_notes *child = candidate->notes;
    bool clean = !child->crashed && !child->faults.count;
    if (clean && !(scrutiny == WHITTLE_GLANCE && before->crashed))
        return WHITTLE_OK;

    WHITTLE_TRY(ask(in, parent, parse, error));
    const whittle_version_notes *best = parent->notes;
    bool new_fault = has_new_fault(best, child);
    if (!best->has_errors && !child->crashed && !lenient) {
        *out = new_fault ? WHITTLE_INVALID : WHITTLE_VALID;
        return WHITTLE_OK;
    }

    if (cxx && !lenient && !best->crashed && has_new_kind_of_error(best, child)) {
        WHITTLE_TRY(whittle_checks_choose(in, parent->program, error));

        /* Even what nobody accepts should get no worse while it is large, or it cannot be sliced.
         */
        if (in->checks->list.count || (child->faults.count > best->faults.count &&
                                       candidate->program->count > KEPT_FROM_DECAY)) {
            *out = WHITTLE_INVALID;
            return WHITTLE_OK;
        }
    }

    /* A crash of libclang is probably the very failure, so losing it is as doubtful as a new
     * error. */
    if (scrutiny == WHITTLE_GLANCE && (new_fault || child->crashed != best->crashed))
        *out = WHITTLE_DOUBTFUL;
    else if (!lenient && (scrutiny != WHITTLE_GLANCE || child->crashed))
        return ask_compiler(in, parent, candidate, out, error);
    return WHITTLE_OK;
}

whittle_status whittle_inspect(whittle_inspector *in, const whittle_vetting *vetting,
                               whittle_validity *out, whittle_error *error)
{
    bool accepted = true;
    whittle_program_version *candidate = vetting->candidate;
    whittle_notes_of(candidate); /* now, while no other thread has it */
    WHITTLE_TRY(examine(in, vetting->parent, candidate, vetting->scrutiny, out, error));
    if (*out == WHITTLE_VALID && vetting->scrutiny == WHITTLE_LAST_WORD)
        WHITTLE_TRY(whittle_portability_checks_pass(in, vetting->arena, &candidate->program->files,
                                                    &accepted, error));
    if (!accepted)
        *out = WHITTLE_INVALID;
    return WHITTLE_OK;
}
