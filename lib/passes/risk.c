/* Failures come from code. A declaration is needed when code uses it, which the sweep sees to. */
#include "passes/risk.h"

static void fill(float *risk, uint32_t first, uint32_t end, float value)
{
    for (uint32_t i = first; i < end; i++)
        risk[i] = value;
}

const float *whittle_assess_risk(whittle_arena *arena, const whittle_snapshot *snapshot,
                                 const char *suspect)
{
    uint32_t count = snapshot->program->count;
    float *risk = WHITTLE_ARRAY(arena, float, count);
    fill(risk, 0, count, 1);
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
