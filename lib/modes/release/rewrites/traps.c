/* Edits that stop the program at a place, to learn whether a run reaches it. */
#include "modes/release/rewrites/rewrites.h"

/* Whether the parent evaluates it only sometimes. */
static bool is_optional(const whittle_sites *sites, const whittle_node *node)
{
    const whittle_node *parent = node->parent;

    return parent->child != node &&
           (parent->kind == WHITTLE_NODE_CONDITIONAL ||
            (parent->kind == WHITTLE_NODE_BINARY && whittle_one_of_at(sites, parent->op, "&& ||")));
}

bool whittle_trap_expression(whittle_sites *sites, uint32_t token)
{
    whittle_nodes bodies = whittle_function_bodies(sites);
    const whittle_node *found = NULL;

    WHITTLE_EACH (body, &bodies)
        if (whittle_node_holds(*body, token))
            WHITTLE_EACH_INSIDE (node, *body)
                if (whittle_node_holds(node, token) && whittle_node_is_expression(node) &&
                    (!whittle_node_is_expression(node->parent) || is_optional(sites, node)))
                    found = node;
    if (!found)
        return false;
    whittle_sites_add(sites, token);
    whittle_site_insert(sites, found->first, "(__builtin_trap(), ");
    whittle_site_insert(sites, found->end, ")");
    return true;
}

bool whittle_trap_users(whittle_sites *sites, const char *name)
{
    whittle_nodes bodies = whittle_function_bodies(sites);

    WHITTLE_EACH (body, &bodies)
        for (uint32_t at = (*body)->first; at < (*body)->end; at++)
            if (whittle_word_at(sites, at, name)) {
                whittle_sites_add(sites, at);
                whittle_site_replace(sites, (*body)->first, (*body)->first + 1,
                                     "{ __builtin_trap();");
                break;
            }
    return sites->list.count > 0;
}
