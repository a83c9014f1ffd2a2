/* Deletes the statements that never ran, and the conditions that always held.
 *
 *     if (n > 0) f(); else g();   ->   f();
 */
#include "passes/idiom.h"
#include "passes/values/values.h"

static bool never_ran(const whittle_draft *d, const whittle_node *node)
{
    const whittle_trace *trace = whittle_node_is_item(node) ? whittle_trace_at(d, node) : NULL;
    return trace && !trace->count;
}

/* The branch that was always taken, the statement itself if it did nothing, or NULL. */
static const whittle_node *course_of(const whittle_draft *d, const whittle_node *statement)
{
    if (never_ran(d, statement))
        return statement->kind == WHITTLE_NODE_RETURN && !statement->next &&
                       statement->parent->parent->kind == WHITTLE_NODE_FUNCTION
                   ? NULL
                   : statement;
    if (statement->kind != WHITTLE_NODE_IF || whittle_has_effects(d, statement->child))
        return NULL;
    const whittle_node *then = statement->child->next;
    const whittle_trace *reached = whittle_trace_at(d, statement),
                        *taken = whittle_trace_at(d, then);
    if (!reached || !taken)
        return NULL;
    if (taken->count == reached->count)
        return then;
    return taken->count ? NULL : then->next ? then->next : statement;
}

static void draft(whittle_draft *d, const whittle_node *const *statements, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const whittle_node *course = course_of(d, statements[i]);
        if (course == statements[i])
            whittle_drop(d, course);
        else
            whittle_keep_only(d, statements[i], course);
    }
    whittle_offer(d, 1);
}

void whittle_pass_unexecuted(whittle_draft *d)
{
    whittle_items statements = { 0 };
    uint32_t covered = 0;
    if (!d->situation->values)
        return;
    WHITTLE_EACH_NODE (function, d->snapshot, WHITTLE_NODE_FUNCTION)
        WHITTLE_EACH_INSIDE (node, function) {
            const whittle_node *course = node->first >= covered ? course_of(d, node) : NULL;
            if (course)
                WHITTLE_PUSH(d->arena, &statements, node);
            if (course == node)
                covered = node->end;
        }

    /* What only the failing build runs is among them, so single ones are left to other passes. */
    if (d->situation->grain)
        whittle_split(d, &statements, draft);
    else
        draft(d, statements.items, statements.count);
}
