/* Removes barriers and fences, which lie scattered and often can only go together, and gives
 * work_group_barrier its older name.
 *
 *     barrier(f); x = 1; barrier(f);   ->   x = 1;   or   x = 1; barrier(f);   ...
 *     work_group_barrier(f, scope);    ->   barrier(f);
 */
#include "passes/idiom.h"

static bool is_barrier(const whittle_draft *d, const whittle_node *call)
{
    static const char names[] = "barrier work_group_barrier sub_group_barrier mem_fence "
                                "read_mem_fence write_mem_fence atomic_work_item_fence";
    return call->child->kind == WHITTLE_NODE_NAME && whittle_is_word(d, call->child->op, names) &&
           whittle_language_at(d, call->first) == WHITTLE_LANGUAGE_OPENCL;
}

void whittle_pass_barriers(whittle_draft *d)
{
    whittle_items statements = { 0 };
    WHITTLE_EACH_NODE (call, d->snapshot, WHITTLE_NODE_CALL) {
        if (!is_barrier(d, call))
            continue;
        if (call->parent->kind == WHITTLE_NODE_EVALUATE)
            WHITTLE_PUSH(d->arena, &statements, call->parent);
        const whittle_node *flags = call->child->next;
        if (flags && whittle_token_is(&d->tokens[call->first], "work_group_barrier")) {
            whittle_put(d, call->first, call->op, "barrier");
            whittle_cut(d, flags->end, call->end - 1);
            whittle_offer(d, 2);
        }
    }
    whittle_split(d, &statements, whittle_drop_chunk);
}
