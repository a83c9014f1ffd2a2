/* Failures come from code. A declaration is needed when code uses it, which the sweep sees to. */
#include "engine/risk.h"

#include "syntax/cxx.h"

static void fill(float *risk, uint32_t first, uint32_t end, float value)
{
    for (uint32_t i = first; i < end; i++)
        risk[i] = value;
}

static void assess_cxx(float *risk, const whittle_snapshot *snapshot)
{
    fill(risk, 0, snapshot->program->count, 0.1F);
    WHITTLE_EACH_DECL (decl, snapshot)
        if (decl->value && !(decl->flags & WHITTLE_DECL_LOCAL) &&
            decl->kind != WHITTLE_DECL_VARIABLE)
            fill(risk, decl->value->first, decl->value->end, 1);
}

const float *whittle_assess_risk(whittle_arena *arena, const whittle_snapshot *snapshot,
                                 const char *suspect)
{
    uint32_t count = snapshot->program->count;
    float *risk = WHITTLE_ARRAY(arena, float, count);
    fill(risk, 0, count, 1);
    if (snapshot->cxx)
        assess_cxx(risk, snapshot);
    WHITTLE_EACH_NODE (unit, snapshot, WHITTLE_NODE_UNIT)
        WHITTLE_EACH_CHILD (item, unit) {
            if (item->kind == WHITTLE_NODE_DECLARATION)
                fill(risk, item->first, item->end, 0.1F);

            /* The suspect outweighs the rest of the program. */
            if (item->kind == WHITTLE_NODE_FUNCTION && suspect &&
                whittle_token_is(&snapshot->tokens[item->child->next->op], suspect))
                fill(risk, item->first, item->end, 1 + 4.0F * count / (item->end - item->first));
        }
    for (uint32_t i = 0; i < count; i++)
        if (snapshot->tokens[i].kind == WHITTLE_TOKEN_COMMENT)
            risk[i] = 0.01F;
    return risk;
}
