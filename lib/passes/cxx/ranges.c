/* Makes a loop over a range a plain one, which needs less of the range or nothing.
 *
 *     for (int a : r) f(a);   ->   for (int a;;) f(a);   or   for (int a = *r.begin();;) f(a);
 */
#include "passes/cxx/idiom.h"

#include <string.h>

void whittle_pass_ranges(whittle_draft *d)
{
    WHITTLE_EACH_NODE (loop, d->snapshot, WHITTLE_NODE_WHILE) {
        const whittle_node *variable = loop->child->child,
                           *range = variable ? variable->next : NULL;
        if (d->situation->runs || !whittle_is_word(d, loop->first, "for") || !range ||
            !variable->decl || !whittle_is_worth(d, loop))
            continue;
        const char *type = variable->decl->resolved;
        type = type ? whittle_without_const(type) : "int";
        whittle_give_type(d, variable->decl,
                          whittle_format(d->arena, "%.*s", (int)strcspn(type, "&"), type));
        whittle_put(d, variable->end, range->end, ";;");
        whittle_offer(d, 1);

        whittle_put(d, variable->end, range->first, "= *");
        whittle_put(d, range->end, range->end, ".begin();;");
        whittle_offer(d, 1);
    }
}
