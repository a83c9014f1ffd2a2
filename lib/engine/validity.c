#include "engine/validity.h"

#include "passes/endless.h"

#include <string.h>

/* Above this many tokens, parsing costs too much to spend on candidates that may fail anyway. */
enum {
    CHECKED_BEFORE_TESTING = 12000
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

static bool counts(const whittle_inspector *in, const whittle_diagnostic *diagnostic)
{
    const char *option = diagnostic->option;
    if (diagnostic->is_error || whittle_strings_contain(&in->dialect->fatal_warnings, option))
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
        if (counts(in, diagnostic))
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

static whittle_status run_check(whittle_inspector *in, const whittle_program *program,
                                const whittle_syntax_check *check, bool *passes,
                                whittle_error *error)
{
    *passes = true;
    if (!whittle_fileset_find(&program->files, check->unit))
        return WHITTLE_OK;
    whittle_arena *scratch = whittle_arena_new(in->arena);
    whittle_slot *slot = whittle_slot_hold(scratch, in->job->runner);

    whittle_command command = { .arguments = check->arguments,
                                .time_limit = 10 + (double)program->bytes / 1e5 };
    WHITTLE_PUSH(scratch, &command.environment, "LLVM_DISABLE_SYMBOLIZATION=1");
    WHITTLE_PUSH(scratch, &command.environment, "CLANG_CRASH_DIAGNOSTICS_DIR=/dev/null");
    whittle_outcome outcome;
    whittle_status status = whittle_slot_fill(slot, in->job->input, &program->files, error);
    if (status == WHITTLE_OK)
        status = whittle_slot_run(slot, scratch, &command, &outcome, error);
    *passes = status == WHITTLE_OK && outcome.ending == WHITTLE_EXITED && outcome.code == 0;
    whittle_arena_free(scratch);
    return status;
}

/* For each unit, takes the first compiler that accepts it. */
static whittle_status choose_checks(whittle_inspector *in, const whittle_program *best,
                                    whittle_error *error)
{
    in->chosen = true;
    WHITTLE_EACH (check, &in->dialect->checks) {
        bool passes;
        if (!in->job->runner ||
            (in->checks.count && in->checks.items[in->checks.count - 1]->unit == check->unit))
            continue;
        WHITTLE_TRY(run_check(in, best, check, &passes, error));
        if (passes)
            WHITTLE_PUSH(in->arena, &in->checks, check);
    }
    return WHITTLE_OK;
}

static whittle_status ask_compiler(whittle_inspector *in, whittle_program_version *parent,
                                   whittle_program_version *candidate, whittle_validity *out,
                                   whittle_error *error)
{
    if (!in->chosen)
        WHITTLE_TRY(choose_checks(in, parent->program, error));
    whittle_version_notes *notes = candidate->notes;
    if (notes->by_compiler == WHITTLE_UNJUDGED) {
        bool passes = true;
        for (size_t i = 0; passes && i < in->checks.count; i++)
            WHITTLE_TRY(run_check(in, candidate->program, in->checks.items[i], &passes, error));
        notes->by_compiler = passes ? WHITTLE_ACCEPTED : WHITTLE_REJECTED;
    }
    *out = notes->by_compiler == WHITTLE_ACCEPTED ? WHITTLE_VALID : WHITTLE_INVALID;
    return WHITTLE_OK;
}

static size_t count_endless_loops(whittle_program_version *version)
{
    whittle_version_notes *notes = whittle_notes_of(version);
    if (!notes->loops_counted) {
        whittle_arena *scratch = whittle_arena_new(version->arena);
        notes->endless_loops =
            whittle_count_endless_loops(scratch, whittle_snapshot_build(scratch, version->program));
        notes->loops_counted = true;
        whittle_arena_free(scratch);
    }
    return notes->endless_loops;
}

whittle_status whittle_inspect(whittle_inspector *in, whittle_program_version *parent,
                               whittle_program_version *candidate, whittle_scrutiny scrutiny,
                               whittle_validity *out, whittle_error *error)
{
    bool lenient = in->job->settings->allow_invalid;
    *out = WHITTLE_VALID;
    if (!in->dialect->units.count || (lenient && scrutiny != WHITTLE_GLANCE) ||
        (scrutiny != WHITTLE_LAST_WORD && candidate->program->count > CHECKED_BEFORE_TESTING))
        return WHITTLE_OK;

    bool thorough = in->job->settings->thorough;
    if (in->dialect->runs && (scrutiny == WHITTLE_GLANCE || !thorough) &&
        count_endless_loops(candidate) > count_endless_loops(parent)) {
        *out = thorough ? WHITTLE_DOUBTFUL : WHITTLE_INVALID;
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

    /* A crash of libclang is probably the very failure, so losing it is as doubtful as a new
     * error. */
    if (scrutiny == WHITTLE_GLANCE && (new_fault || child->crashed != best->crashed))
        *out = WHITTLE_DOUBTFUL;
    else if (!lenient && (scrutiny != WHITTLE_GLANCE || child->crashed))
        return ask_compiler(in, parent, candidate, out, error);
    return WHITTLE_OK;
}
