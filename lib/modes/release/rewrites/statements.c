/* Rewrites of single statements, for the place of a fault of any kind. */
#include "modes/release/rewrites/rewrites.h"

/* Whether it is part of no other expression, and may become the right operand of a comma. */
static bool is_whole(const whittle_sites *sites, const whittle_node *node)
{
    const whittle_node *parent = node->parent;

    /* A lone name may be NULL, or an object that can only be moved. */
    if (!whittle_node_is_expression(node) ||
        (node->kind == WHITTLE_NODE_NAME && (!node->entity || whittle_is_in_cxx(sites, node->op))))
        return false;
    return whittle_node_is_item(parent) ||
           (parent->kind == WHITTLE_NODE_INITIALIZER && parent->parent->derived != '[');
}

/* "g"(&a), "g"(&b) for the locals that the expression names. */
static const char *addresses_in(const whittle_sites *sites, const whittle_node *expression)
{
    enum {
        MOST_OPERANDS = 4 /* they may each take a register */
    };
    whittle_buffer text = { .arena = sites->arena };
    whittle_strings names = { 0 };

    WHITTLE_EACH_INSIDE (node, expression) {
        const whittle_entity *entity = node->kind == WHITTLE_NODE_NAME ? node->entity : NULL;
        if (entity && entity->kind <= WHITTLE_ENTITY_PARAMETER && entity->function &&
            entity->definition && entity->definition->op < expression->first &&
            !whittle_node_word(sites->snapshot, entity->definition->parent->child, "register"))
            whittle_strings_add_once(sites->arena, &names,
                                     whittle_spelling(sites, node->op, node->op + 1));
    }
    for (size_t i = 0; i < WHITTLE_MIN(names.count, (size_t)MOST_OPERANDS); i++)
        whittle_buffer_format(&text, "%s\"g\"(&%s)", i > 0 ? ", " : "", names.items[i]);
    return whittle_buffer_view(&text).bytes;
}

/* return a + 1;  ->  return (({ asm("" : : "g"(&a) : "memory"); }), STORED(a + 1)); */
static void add_barrier(whittle_sites *sites, const whittle_node *node, const whittle_node *body)
{
    const char *barrier = whittle_format(
        sites->arena, "__asm__ __volatile__(\"\" : : %s : \"memory\");", addresses_in(sites, node));

    /* What looks like a call may be a macro for a statement, a declaration or a loop's head. */
    const whittle_node *item = node->parent, *outer = item->parent;
    bool alone = item->kind == WHITTLE_NODE_EVALUATE &&
                 !(outer->kind == WHITTLE_NODE_FOR && outer->child == item);
    bool braces = alone && (outer->kind != WHITTLE_NODE_BLOCK ||
                            whittle_mark_at(sites->snapshot, item->first - 1) == ')');

    whittle_sites_add(sites, node->first)->meaning = whittle_format(
        sites->arena, "The failure goes away if the optimiser may assume nothing at `%.120s`.",
        whittle_spelling(sites, node->first, node->end));
    whittle_site_insert(sites, node->first,
                        whittle_format(sites->arena,
                                       !alone   ? "(({ %s }), "
                                       : braces ? "{ %s "
                                                : "%s ",
                                       barrier));
    WHITTLE_EACH_INSIDE (part, node)
        if (whittle_is_arithmetic(sites, part) && whittle_is_computed(sites, part, body))
            whittle_site_store(sites, part);
    if (braces)
        whittle_site_replace(sites, item->end - 1, item->end, "; }");
    else if (!alone)
        whittle_site_insert(sites, node->end, ")");
}

/* A function's last statement comes first: hiding a value earlier also cures, and says less. */
void whittle_rewrite_barriers(whittle_sites *sites)
{
    whittle_nodes bodies = whittle_function_bodies(sites);

    WHITTLE_EACH (body, &bodies) {
        WHITTLE_LIST(const whittle_node *) wholes = { 0 };
        WHITTLE_EACH_INSIDE (node, *body)
            if (is_whole(sites, node) && whittle_is_computed(sites, node, *body))
                WHITTLE_PUSH(sites->arena, &wholes, node);
        while (wholes.count > 0)
            add_barrier(sites, wholes.items[--wholes.count], *body);
    }
}

/* printf("%d", n)  ->  printf("-\n", "%d", n), which still computes what it did. */
void whittle_rewrite_output(whittle_sites *sites)
{
    whittle_nodes bodies = whittle_function_bodies(sites);

    WHITTLE_EACH (body, &bodies)
        for (uint32_t at = (*body)->first; at < (*body)->end; at++) {
            bool calls = whittle_mark_at(sites->snapshot, at + 1) == '(' &&
                         whittle_one_of_at(sites, at,
                                           "printf fprintf vprintf vfprintf puts fputs putchar "
                                           "putc fputc fwrite write");
            bool streams =
                whittle_one_of_at(sites, at, "cout cerr") && whittle_word_at(sites, at + 1, "<<");
            if (!(calls || streams) || whittle_one_of_at(sites, at - 1, ". ->"))
                continue;
            uint32_t first = at - whittle_word_at(sites, at - 1, "::");
            first -= whittle_word_at(sites, first - 1, "std");
            whittle_sites_add(sites, at)->meaning =
                whittle_format(sites->arena, "The output that differs is printed at %s.",
                               whittle_token_location(sites->arena, sites->snapshot->program, at));
            whittle_site_replace(sites, first, at + 1 + calls,
                                 calls ? "__builtin_printf(\"-\\n\", "
                                       : "(__builtin_puts(\"-\"), std::ostream(0).flush())");
        }
}

/* exit(n)  ->  exit(0 * (n)), and so for main's return. */
void whittle_rewrite_status(whittle_sites *sites)
{
    whittle_nodes bodies = whittle_function_bodies(sites);

    WHITTLE_EACH (body, &bodies) {
        const whittle_node *function = whittle_node_find((*body)->parent, WHITTLE_NODE_DECLARATOR);
        bool is_main = function && whittle_word_at(sites, function->op, "main");
        WHITTLE_EACH_INSIDE (node, *body) {
            const whittle_node *value =
                node->kind == WHITTLE_NODE_RETURN && is_main ? node->child
                : node->kind == WHITTLE_NODE_CALL &&
                        whittle_one_of_at(sites, node->op - 1, "exit _exit _Exit")
                    ? node->child->next
                    : NULL;
            if (!value)
                continue;
            whittle_sites_add(sites, node->first)->meaning = whittle_format(
                sites->arena, "The exit status is set at %s.",
                whittle_token_location(sites->arena, sites->snapshot->program, node->first));
            whittle_site_insert(sites, value->first, " 0 * (");
            whittle_site_insert(sites, value->end, ")");
        }
    }
}
