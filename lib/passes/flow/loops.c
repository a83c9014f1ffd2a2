/* Simplifies a loop: drops a clause, takes a plainer form, or runs the body once.
 *
 *     for (i = 0; i < n; i++) f(i);   ->   for (; i < n; i++) f(i);   or   i = 0; f(i);
 */
#include "passes/idiom.h"

static void offer_once(whittle_draft *d, const whittle_node *loop, const whittle_node *body)
{
    const whittle_node *start = loop->child;
    bool braces = loop->parent->kind != WHITTLE_NODE_BLOCK;
    whittle_put(d, loop->first, start->first, "%s", braces ? "{" : "");
    whittle_cut(d, start->end, body->first);
    whittle_put(d, loop->end, loop->end, "%s", braces ? "}" : "");
    whittle_drop_jumps(d, loop, body);
    whittle_offer(d, 1);
}

/* A failure that needs a loop often only needs a counter whose value the compiler cannot know. */
static void offer_once_unknown(whittle_draft *d, const whittle_node *loop, const whittle_node *body)
{
    const whittle_node *start = loop->child, *counter = whittle_node_last(start);
    if (start->kind != WHITTLE_NODE_DECLARATION || whittle_node_count(start) != 2 ||
        !counter->entity || d->situation->grain ||
        whittle_language_at(d, loop->first) != WHITTLE_LANGUAGE_C)
        return;
    const whittle_node *value = whittle_initial_value(counter);
    const whittle_indices *uses = &counter->entity->uses;
    if (!value || !whittle_is_constant(value) || !uses->count ||
        uses->items[uses->count - 1] < body->first)
        return;
    const char *name = whittle_name_as_global(d, counter->entity);
    bool zero = whittle_token_is(&d->tokens[value->first], "0");
    whittle_add_global(d, loop, whittle_type_text(d, counter),
                       whittle_format(d->arena, "%s %s", whittle_declarator_text(d, counter, name),
                                      zero ? "" : whittle_source(d, value->parent)));
    whittle_keep_only(d, loop, body);
    whittle_drop_jumps(d, loop, body);
    whittle_offer(d, 1);
}

static void offer_for(whittle_draft *d, const whittle_node *loop)
{
    const whittle_node *start = loop->child, *condition = start->next, *step = condition->next;
    const whittle_node *body = step->next;
    if (start->kind != WHITTLE_NODE_EMPTY)
        offer_once(d, loop, body);
    offer_once_unknown(d, loop, body);
    whittle_cut(d, condition->first, condition->end);
    whittle_offer(d, d->situation->runs ? 0.1 : 1);
    whittle_cut(d, step->first, step->end);
    whittle_offer(d, d->situation->runs ? 0.1 : 1);

    if (start->kind == WHITTLE_NODE_EMPTY && step->kind == WHITTLE_NODE_ABSENT) {
        whittle_put(d, loop->first, loop->first + 1, "while");
        whittle_put(d, start->first, start->end, "%s",
                    condition->first == condition->end ? "1" : "");
        whittle_cut(d, condition->end, condition->end + 1);
        whittle_offer(d, 2.5);
    }

    /* The step is as good a place for a lone expression as the body. */
    if (body->kind == WHITTLE_NODE_EMPTY && step->kind != WHITTLE_NODE_ABSENT &&
        start->kind == WHITTLE_NODE_EMPTY && condition->kind != WHITTLE_NODE_ABSENT) {
        whittle_put(d, loop->first, start->end, "while (");
        whittle_put(d, condition->end, step->first, ")");
        whittle_cut(d, step->end, body->first);
        whittle_offer(d, 2.5);
    }
}

void whittle_pass_loops(whittle_draft *d)
{
    WHITTLE_EACH_NODE (loop, d->snapshot, WHITTLE_NODE_FOR)
        if (whittle_is_worth(d, loop))
            offer_for(d, loop);
    WHITTLE_EACH_NODE (loop, d->snapshot, WHITTLE_NODE_WHILE) {
        if (!whittle_is_worth(d, loop))
            continue;
        whittle_put(d, loop->first, loop->first + 1, "if");
        whittle_drop_jumps(d, loop, loop->child->next);
        whittle_offer(d, 0.6);
    }
    WHITTLE_EACH_NODE (loop, d->snapshot, WHITTLE_NODE_DO) {
        if (!whittle_is_worth(d, loop))
            continue;
        whittle_put(d, loop->first, loop->first + 1, "while (%s)",
                    whittle_source(d, loop->child->next));
        whittle_cut(d, loop->child->end, loop->end);
        whittle_offer(d, 1);
    }
}
