/* Replaces all calls of a work-item function by what it returns in a launch of one work-item, or
 * by what it returns in a launch of one work-group. Calls that index the same data have to agree.
 *
 *     a[get_global_id(0)] = get_global_id(0);   ->   a[0] = 0;
 *                                               or   a[get_local_id(0)] = get_local_id(0);
 */
#include "passes/idiom.h"

static const struct {
    const char *name, *value;
    const char *in_one_group; /* the function that then returns the same */
} functions[] = {
    { "get_global_id", "0", "get_local_id" },
    { "get_global_linear_id", "0", "get_local_linear_id" },
    { "get_global_size", "1", "get_local_size" },
    { "get_global_offset", "0" },
    { "get_local_id", "0" },
    { "get_local_linear_id", "0" },
    { "get_local_size", "1" },
    { "get_enqueued_local_size", "1", "get_local_size" },
    { "get_group_id", "0" },
    { "get_num_groups", "1" },
    { "get_work_dim", "1" },
    { "get_sub_group_id", "0" },
    { "get_sub_group_local_id", "0" },
    { "get_sub_group_size", "1" },
    { "get_max_sub_group_size", "1" },
    { "get_num_sub_groups", "1" },
};

void whittle_pass_items(whittle_draft *d)
{
    for (size_t i = 0; i < WHITTLE_COUNT(functions); i++) {
        whittle_items calls = { 0 };
        WHITTLE_EACH_NODE (call, d->snapshot, WHITTLE_NODE_CALL)
            if (whittle_is_operator(d, call->child, WHITTLE_NODE_NAME, functions[i].name))
                WHITTLE_PUSH(d->arena, &calls, call);

        WHITTLE_EACH (call, &calls)
            whittle_replace_by_value(d, *call, functions[i].value);
        whittle_offer(d, 1);
        WHITTLE_EACH (call, &calls)
            if (functions[i].in_one_group)
                whittle_put(d, (*call)->first, (*call)->op, "%s", functions[i].in_one_group);
        whittle_offer(d, 1.5);
    }
}
