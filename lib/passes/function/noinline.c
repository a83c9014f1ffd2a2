/* Deletes half of a function's statements, and forbids inlining it. Where a failure needs a call,
 * the callee's statements may otherwise have to stay only to keep it too large to inline.
 *
 *     static void f() { a(); b(); }   ->   __attribute__((noinline)) static void f() { a(); }
 */
#include "passes/idiom.h"

/* In tokens. Compilers inline a smaller body, so it is not there for its size. */
enum {
    LARGE_BODY = 32
};

static void offer_without(whittle_draft *d, const whittle_node *function, uint32_t first,
                          uint32_t end)
{
    whittle_put(d, function->first, function->first, "__attribute__((noinline)) ");
    WHITTLE_EACH_CHILD (item, whittle_node_last(function)) {
        if (item->first < first || item->first >= end)
            continue;
        if (item->kind == WHITTLE_NODE_LABEL)
            whittle_release(d, item->entity);
        else if (item->kind != WHITTLE_NODE_DECLARATION && item->kind != WHITTLE_NODE_RETURN)
            whittle_drop(d, item);
    }
    whittle_offer(d, 1);
}

void whittle_pass_noinline(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(FUNCTION)) {
        const whittle_node *function = whittle_function_of(entity);
        const whittle_node *body = whittle_node_last(function);

        /* With one call, a static function is inlined whatever its size. */
        if (!function || d->situation->grain || entity->outside_uses < 2 ||
            body->end - body->first < LARGE_BODY ||
            whittle_node_word(d->snapshot, function->child, "__attribute__"))
            continue;
        uint32_t middle = (body->first + body->end) / 2;
        offer_without(d, function, middle, body->end);
        offer_without(d, function, body->first, middle);
    }
}
