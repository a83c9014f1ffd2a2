#include "engine/slicer.h"

#include "passes/cxx/slice.h"
#include "syntax/cxx.h"

enum {
    MOST_ROUNDS = 10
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
        WHITTLE_EACH_DECL(decl, s)
    if (id_of(s, decl) == each->token_id)
        restored[decl->index] = each->need;
    return restored;
}

static void remember(whittle_slicer *slicer, const whittle_snapshot *s, const uint8_t *restored)
{
    slicer->restorations.count = 0;
    WHITTLE_EACH_DECL(decl, s)
    if (restored[decl->index])
        WHITTLE_PUSH(slicer->inspector->arena, &slicer->restorations,
                     (whittle_restoration){ id_of(s, decl), restored[decl->index] });
}

static whittle_status find_new_errors(whittle_inspector *in, whittle_arena *arena,
                                      whittle_program_version *parent, const whittle_edits *edits,
                                      whittle_complaints *out, whittle_error *error)
{
    const whittle_program *slice =
        whittle_program_apply(arena, parent->program, edits, false, NULL);
    whittle_parse parse;
    WHITTLE_TRY(whittle_parser_read(in->parser, arena, slice, &in->dialect->units,
                                    WHITTLE_WISH_MESSAGES, &parse, error));
    WHITTLE_EACH (diagnostic, &parse.diagnostics) {
        bool is_new;
        WHITTLE_TRY(whittle_is_new_fault(in, parent, diagnostic, &is_new, error));
        if (is_new)
            WHITTLE_PUSH(
                arena, out,
                (whittle_complaint){ &slice->tokens[diagnostic->token], diagnostic->message });
    }
    return WHITTLE_OK;
}

static whittle_status mend(whittle_inspector *in, whittle_program_version *version,
                           whittle_draft *d, uint8_t *restored, bool *sound, whittle_error *error)
{
    *sound = false;
    bool changed = true;
    for (int rounds = 0; changed && !*sound && rounds < MOST_ROUNDS; rounds++) {
        const whittle_edits *edits = whittle_slice_try(d);
        whittle_arena *scratch = whittle_arena_new(version->arena);
        whittle_complaints errors = { 0 };
        if (edits)
            WHITTLE_TRY(find_new_errors(in, scratch, version, edits, &errors, error));
        *sound = !errors.count;
        changed = !*sound && whittle_slice_repair(d, &errors, restored);
        whittle_arena_free(scratch);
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
            WHITTLE_TRY(mend(slicer->inspector, version, d, notes->restored, &sound, error));
            slicer->limit += !sound;
        }
        remember(slicer, s, notes->restored);
        whittle_arena_free(scratch);
    }
    situation->restored = notes->restored;
    situation->slicing = slicer->limit;
    return WHITTLE_OK;
}
