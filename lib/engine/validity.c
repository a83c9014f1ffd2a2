#include "engine/validity.h"

#include "base/pattern.h"
#include "passes/endless.h"
#include "runner/command.h"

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

whittle_version_notes *whittle_notes_of(whittle_program_version *version)
{
    if (!version->notes)
        version->notes = WHITTLE_NEW(version->arena, whittle_version_notes);
    return version->notes;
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

static whittle_status parse(whittle_inspector *in, whittle_program_version *version,
                            whittle_error *error)
{
    whittle_version_notes *notes = whittle_notes_of(version);
    if (notes->parsed)
        return WHITTLE_OK;
    whittle_parse result;
    WHITTLE_TRY(whittle_parser_read(in->parser, version->arena, version->program,
                                    &in->dialect->units, 0, &result, error));
    notes->parsed = true;
    notes->crashed = notes->has_errors = result.crashed;
    WHITTLE_EACH (diagnostic, &result.diagnostics) {
        notes->has_errors |= diagnostic->is_error;
        if (diagnostic->is_error || counts(in, diagnostic->option))
            WHITTLE_PUSH(version->arena, &notes->faults, *diagnostic);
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
    WHITTLE_TRY(parse(in, parent, error));
    whittle_diagnostic fault = *diagnostic;
    *out = has_new_fault(parent->notes, &(whittle_version_notes){ .faults = { &fault, 1, 1 } });
    return WHITTLE_OK;
}

whittle_status whittle_is_clean(whittle_inspector *in, whittle_program_version *version, bool *out,
                                whittle_error *error)
{
    WHITTLE_TRY(parse(in, version, error));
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

whittle_status whittle_check_run(const whittle_inspector *in, whittle_arena *arena,
                                 const whittle_fileset *files, const whittle_syntax_check *check,
                                 whittle_compiler_answer *out, whittle_error *error)
{
    *out = (whittle_compiler_answer){ .accepts = !whittle_fileset_find(files, check->unit) };
    if (out->accepts)
        return WHITTLE_OK;
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_command command = { .arguments = check->arguments,
                                .environment = whittle_tool_environment(scratch),
                                .time_limit = 10 + (double)whittle_fileset_bytes(files) / 1e5 };
    WHITTLE_PUSH(scratch, &command.environment, "CLANG_CRASH_DIAGNOSTICS_DIR=/dev/null");
    whittle_outcome outcome;
    whittle_status status = whittle_run_once(scratch, in->job->runner, in->job->input, files,
                                             &command, &outcome, error);
    if (status == WHITTLE_OK && outcome.ending == WHITTLE_EXITED) {
        out->accepts = outcome.code == 0;
        out->refuses = outcome.code == 1 && !whittle_text_contains(outcome.err, "bug report");
        note_warnings(in, arena, outcome.err, &out->warnings);
    }
    whittle_arena_free(scratch);
    return status;
}

whittle_status whittle_jurors_accept(const whittle_inspector *in, const whittle_fileset *files,
                                     bool *out, whittle_error *error)
{
    whittle_arena *scratch = whittle_arena_new(in->arena);
    whittle_compiler_answer opinion = { 0 };
    for (size_t i = 0; !opinion.refuses && i < in->jurors.count; i++)
        WHITTLE_TRY(whittle_check_run(in, scratch, files, in->jurors.items[i], &opinion, error));
    whittle_arena_free(scratch);
    *out = !opinion.refuses;
    return WHITTLE_OK;
}

static void add_opinion(whittle_program_version *version, const whittle_compiler_answer *opinion)
{
    whittle_compiler_answer *all = &version->notes->opinion;
    all->accepts = opinion->accepts;
    WHITTLE_EACH (warning, &opinion->warnings)
        whittle_strings_add_once(version->arena, &all->warnings, *warning);
}

/* For each unit, takes the first compiler that accepts it. */
whittle_status whittle_checks_choose(whittle_inspector *in, whittle_program_version *best,
                                     whittle_error *error)
{
    if (in->chosen)
        return WHITTLE_OK;
    in->chosen = best->notes->compiled = true;
    WHITTLE_EACH (check, &in->dialect->checks) {
        whittle_compiler_answer opinion;
        if (!in->job->runner ||
            (in->checks.count && in->checks.items[in->checks.count - 1]->unit == check->unit))
            continue;
        WHITTLE_TRY(
            whittle_check_run(in, best->arena, &best->program->files, check, &opinion, error));
        if (opinion.accepts) {
            WHITTLE_PUSH(in->arena, &in->checks, check);
            add_opinion(best, &opinion);
        }
    }
    return WHITTLE_OK;
}

static whittle_status compile(whittle_inspector *in, whittle_program_version *version,
                              whittle_error *error)
{
    whittle_version_notes *notes = version->notes;
    if (notes->compiled)
        return WHITTLE_OK;
    notes->compiled = notes->opinion.accepts = true;
    for (size_t i = 0; notes->opinion.accepts && i < in->checks.count; i++) {
        whittle_compiler_answer opinion;
        WHITTLE_TRY(whittle_check_run(in, version->arena, &version->program->files,
                                      in->checks.items[i], &opinion, error));
        add_opinion(version, &opinion);
    }
    return WHITTLE_OK;
}

static whittle_status ask_compiler(whittle_inspector *in, whittle_program_version *parent,
                                   whittle_program_version *candidate, whittle_validity *out,
                                   whittle_error *error)
{
    const whittle_compiler_answer *opinion = &candidate->notes->opinion;
    WHITTLE_TRY(whittle_checks_choose(in, parent, error));
    WHITTLE_TRY(compile(in, candidate, error));
    bool valid = opinion->accepts;
    if (valid && opinion->warnings.count)
        WHITTLE_TRY(compile(in, parent, error));
    WHITTLE_EACH (warning, &opinion->warnings)
        valid &= whittle_strings_contain(&parent->notes->opinion.warnings, *warning);
    *out = valid ? WHITTLE_VALID : WHITTLE_INVALID;
    return WHITTLE_OK;
}

/* What the text alone shows. */
static const whittle_version_notes *read_text(const whittle_inspector *in,
                                              whittle_program_version *version)
{
    whittle_version_notes *notes = whittle_notes_of(version);
    bool has_c = in->dialect->runs;
    for (size_t file = 0; file < version->program->files.count; file++)
        has_c |= version->program->parts[file].language <= WHITTLE_LANGUAGE_OPENCL;
    if (has_c && !notes->read) {
        whittle_arena *scratch = whittle_arena_new(version->arena);
        const whittle_snapshot *snapshot = whittle_snapshot_build(scratch, version->program);
        notes->endless_loops =
            in->dialect->runs ? whittle_count_endless_loops(scratch, snapshot) : 0;
        notes->lapses = whittle_lapses_find(version->arena, snapshot);
        notes->read = true;
        whittle_arena_free(scratch);
    }
    return notes;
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

    const whittle_version_notes *before = read_text(in, parent), *after = read_text(in, candidate);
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

    WHITTLE_TRY(parse(in, candidate, error));
    const whittle_version_notes *child = candidate->notes;
    bool clean = !child->crashed && !child->faults.count;
    if (clean && !(scrutiny == WHITTLE_GLANCE && whittle_notes_of(parent)->crashed))
        return WHITTLE_OK;

    WHITTLE_TRY(parse(in, parent, error));
    const whittle_version_notes *best = parent->notes;
    bool new_fault = has_new_fault(best, child);
    if (!best->has_errors && !child->crashed && !lenient) {
        *out = new_fault ? WHITTLE_INVALID : WHITTLE_VALID;
        return WHITTLE_OK;
    }

    if (cxx && !lenient && !best->crashed && has_new_kind_of_error(best, child)) {
        WHITTLE_TRY(whittle_checks_choose(in, parent, error));

        /* Even what nobody accepts should get no worse while it is large, or it cannot be sliced.
         */
        if (in->checks.count || (child->faults.count > best->faults.count &&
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

whittle_status whittle_inspect(whittle_inspector *in, whittle_program_version *parent,
                               whittle_program_version *candidate, whittle_scrutiny scrutiny,
                               whittle_validity *out, whittle_error *error)
{
    bool accepted = true;
    WHITTLE_TRY(examine(in, parent, candidate, scrutiny, out, error));
    if (*out == WHITTLE_VALID && scrutiny == WHITTLE_LAST_WORD)
        WHITTLE_TRY(whittle_jurors_accept(in, &candidate->program->files, &accepted, error));
    if (!accepted)
        *out = WHITTLE_INVALID;
    return WHITTLE_OK;
}
