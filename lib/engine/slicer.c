#include "engine/slicer.h"

#include "engine/validity/readers.h"
#include "passes/cxx/slice.h"
#include "syntax/cxx.h"

enum {
    MOST_ROUNDS = 12,
    WORTH_COMPILING = 2000 /* tokens that a slice takes */
};

/* What was learnt is forgotten once the program has shrunk to this share. */
static const double OUTDATED = 0.7;

static uint32_t id_of(const whittle_snapshot *s, const whittle_decl *decl)
{
    return s->tokens[decl->name ? decl->name : decl->node->first].id;
}

static uint8_t *recall(whittle_slicer *slicer, whittle_arena *arena, const whittle_snapshot *s)
{
    if ((double)s->program->cost < OUTDATED * (double)slicer->learnt_at || !slicer->learnt_at)
        *slicer = (whittle_slicer){ .inspector = slicer->inspector, .learnt_at = s->program->cost };
    uint8_t *restored = WHITTLE_ARRAY(arena, uint8_t, s->cxx->decls.count + 1);
    WHITTLE_EACH (each, &slicer->restorations)
        WHITTLE_EACH_DECL (decl, s)
            if (id_of(s, decl) == each->token_id)
                restored[decl->index] = each->need;
    return restored;
}

static void remember(whittle_slicer *slicer, const whittle_snapshot *s, const uint8_t *restored)
{
    slicer->restorations.count = 0;
    WHITTLE_EACH_DECL (decl, s)
        if (restored[decl->index])
            WHITTLE_PUSH(slicer->inspector->arena, &slicer->restorations,
                         (whittle_restoration){ id_of(s, decl), restored[decl->index] });
}

typedef struct trial {
    whittle_inspector *in;
    whittle_arena *arena;
    whittle_program_version *parent;
    const whittle_program *slice;
    whittle_complaints errors;
    whittle_error *error;
} trial;

static void complain(trial *t, const whittle_diagnostic *diagnostic)
{
    WHITTLE_PUSH(t->arena, &t->errors,
                 (whittle_complaint){ &t->slice->tokens[diagnostic->token], diagnostic->message });
}

/* Its errors would mislead if it could not read the parent, where some may be old. */
static whittle_status ask_libclang(trial *t, bool *crashed)
{
    whittle_parse parse;
    WHITTLE_TRY(whittle_parser_read(t->in->parser, t->arena, t->slice, &t->in->dialect->units,
                                    WHITTLE_WISH_MESSAGES, &parse, t->error));
    *crashed = parse.crashed;
    WHITTLE_EACH (diagnostic, &parse.diagnostics) {
        bool is_new;
        WHITTLE_TRY(whittle_is_new_fault(t->in, t->parent, diagnostic, &is_new, t->error));
        if (is_new && !(t->parent->notes->crashed && t->in->job->runner))
            complain(t, diagnostic);
        *crashed |= is_new && t->parent->notes->crashed;
    }
    return WHITTLE_OK;
}

/* An error is old if the parent has one at the same token. */
static whittle_status ask_compiler(trial *t, const whittle_syntax_check *check, bool *crashed)
{
    whittle_version_notes *notes = t->parent->notes;
    whittle_parse parse = { 0 };
    WHITTLE_TRY(whittle_check_read(t->in, t->arena, t->slice, check, &parse, t->error));
    *crashed |= parse.crashed;
    WHITTLE_EACH (diagnostic, &parse.diagnostics) {
        bool is_new = diagnostic->is_error, known = false;
        WHITTLE_EACH (reader, &notes->readers)
            known |= *reader == check;
        if (is_new && !known) {
            WHITTLE_PUSH(t->parent->arena, &notes->readers, check);
            WHITTLE_TRY(whittle_check_read(t->in, t->parent->arena, t->parent->program, check,
                                           &notes->complaints, t->error));
        }
        WHITTLE_EACH (old, &notes->complaints.diagnostics)
            is_new &= !old->is_error || old->token_id != diagnostic->token_id;
        if (is_new)
            complain(t, diagnostic);
    }
    return WHITTLE_OK;
}

/* A crash of the front end hides the errors after it, so then a compiler is asked that accepts the
 * parent, unless libclang does. For a small slice the test is as quick as a compiler. */
static whittle_status find_new_errors(trial *t)
{
    const whittle_dialect *dialect = t->in->dialect;
    bool unsure, crashed = false, clean;
    WHITTLE_TRY(ask_libclang(t, &unsure));
    if (t->errors.count ||
        (!unsure && t->slice->count + WORTH_COMPILING > t->parent->program->count))
        return WHITTLE_OK;
    WHITTLE_EACH (unit, &dialect->units) {
        const whittle_syntax_check *own = whittle_dialect_own_check(dialect, unit->name);
        if (own)
            WHITTLE_TRY(ask_compiler(t, own, &crashed));
    }
    if (t->errors.count || !crashed)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_is_clean(t->in, t->parent, &clean, t->error));
    if (clean && !unsure)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_checks_choose(t->in, t->parent->program, t->error));
    WHITTLE_EACH (check, &t->in->checks->list)
        WHITTLE_TRY(ask_compiler(t, *check, &crashed));
    return WHITTLE_OK;
}

static whittle_status repair(whittle_inspector *in, whittle_program_version *version,
                             whittle_draft *d, uint8_t *restored, bool *sound, whittle_error *error)
{
    *sound = false;
    bool changed = true;
    for (int rounds = 0; changed && !*sound && rounds < MOST_ROUNDS; rounds++) {
        const whittle_edits *edits = whittle_slice_try(d);
        trial t = {
            .in = in, .arena = whittle_arena_new(version->arena), .parent = version, .error = error
        };
        if (edits) {
            t.slice = whittle_program_apply(t.arena, version->program, edits, false);
            WHITTLE_TRY(find_new_errors(&t));
        }
        *sound = !t.errors.count;
        changed = !*sound && whittle_slice_repair(d, &t.errors, restored);
        whittle_arena_free(t.arena);
    }
    return WHITTLE_OK;
}

whittle_status whittle_slicer_prepare(whittle_slicer *slicer, whittle_program_version *version,
                                      whittle_situation *situation, whittle_error *error)
{
    whittle_version_notes *notes = version->notes;
    const whittle_snapshot *s = notes->cxx_snapshot;
    if (!notes->restored) {
        whittle_arena *scratch = whittle_arena_new(version->arena);
        situation->restored = notes->restored = recall(slicer, version->arena, s);
        whittle_draft *d = whittle_slice_begin(scratch, s, situation);
        for (bool sound = !s->cxx->probed; !sound && slicer->limit != WHITTLE_SLICE_NOT;) {
            situation->slicing = slicer->limit;
            WHITTLE_TRY(repair(slicer->inspector, version, d, notes->restored, &sound, error));
            slicer->limit += !sound;
        }
        remember(slicer, s, notes->restored);
        whittle_arena_free(scratch);
    }
    situation->restored = notes->restored;
    situation->slicing = slicer->limit;
    return WHITTLE_OK;
}
