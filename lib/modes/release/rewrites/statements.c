/* Rewrites of single statements, for the place of a fault of any kind. */
#include "modes/release/rewrites/rewrites.h"

#include "base/wordlist.h"
#include "syntax/definitions.h"

whittle_nodes whittle_function_bodies(const whittle_sites *sites)
{
    enum {
        BODY = 1,
        CONSTANT /* no asm or volatile may stand in it */
    };
    const whittle_snapshot *snapshot = sites->snapshot;
    whittle_definitions functions = whittle_definitions_of(sites->arena, snapshot);
    char *opens = WHITTLE_ARRAY(sites->arena, char, snapshot->program->count + 1);
    whittle_nodes bodies = { 0 };
    uint32_t done = 0;

    WHITTLE_EACH (function, &functions) {
        whittle_text head =
            whittle_program_text(snapshot->program, function->attribute, function->body.first);
        bool constant =
            whittle_text_contains(head, "constexpr") || whittle_text_contains(head, "consteval");
        opens[function->body.first] = constant ? CONSTANT : BODY;
    }
    /* A method is no FUNCTION to C's grammar, and TEST(a, b) { } is no definition. */
    for (whittle_node *block = snapshot->first_of_kind[WHITTLE_NODE_BLOCK]; block;
         block = block->next_of_kind) {
        if (block->first < done ||
            !(opens[block->first] || whittle_node_is(block->parent, WHITTLE_NODE_FUNCTION)))
            continue;
        if (opens[block->first] != CONSTANT)
            WHITTLE_PUSH(sites->arena, &bodies, block);
        done = block->end;
    }
    return bodies;
}

bool whittle_is_computed(const whittle_sites *sites, const whittle_node *node,
                         const whittle_node *body)
{
    bool names = false;

    for (uint32_t at = node->first; at < node->end && !names; at++)
        names = sites->snapshot->tokens[at].kind == WHITTLE_TOKEN_NAME;
    for (; names && node != body; node = node->parent)
        switch (node->kind) {
        case WHITTLE_NODE_DECLARATION:
            if (whittle_node_word(sites->snapshot, node->child, "static") ||
                whittle_word_at(sites, node->first, "constexpr"))
                return false;
            break;
        case WHITTLE_NODE_BOUND:
        case WHITTLE_NODE_WIDTH:
        case WHITTLE_NODE_ENUM:
        case WHITTLE_NODE_SIZEOF:
        case WHITTLE_NODE_ASM:
            return false;
        default:
            if (whittle_node_is(node->parent, WHITTLE_NODE_CASE) &&
                whittle_node_is_expression(node))
                return false;
        }
    return names;
}

/* Whether it is part of no other expression, and may become the right operand of a comma. */
static bool is_whole(const whittle_sites *sites, const whittle_node *node)
{
    const whittle_node *parent = node->parent;

    /* A lone name may be NULL, or an object that can only be moved. */
    if (!whittle_node_is_expression(node) ||
        (node->kind == WHITTLE_NODE_NAME && (!node->entity || whittle_cxx_at(sites, node->op))))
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

static bool is_among(const whittle_sites *sites, uint32_t at, const char *words)
{
    return whittle_wordlist_has(words, whittle_token_text(&sites->snapshot->tokens[at]));
}

/* printf("%d", n)  ->  printf("-\n", "%d", n), which still computes what it did. */
void whittle_rewrite_output(whittle_sites *sites)
{
    whittle_nodes bodies = whittle_function_bodies(sites);

    WHITTLE_EACH (body, &bodies)
        for (uint32_t at = (*body)->first; at < (*body)->end; at++) {
            bool calls = whittle_mark_at(sites->snapshot, at + 1) == '(' &&
                         is_among(sites, at,
                                  "printf fprintf vprintf vfprintf puts fputs putchar "
                                  "putc fputc fwrite write");
            bool streams = is_among(sites, at, "cout cerr") && whittle_word_at(sites, at + 1, "<<");
            if (!(calls || streams) || is_among(sites, at - 1, ". ->"))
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
            const whittle_node *value = node->kind == WHITTLE_NODE_RETURN && is_main ? node->child
                                        : node->kind == WHITTLE_NODE_CALL &&
                                                is_among(sites, node->op - 1, "exit _exit _Exit")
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

/* Whether the parent evaluates it only sometimes. */
static bool is_optional(const whittle_sites *sites, const whittle_node *node)
{
    const whittle_node *parent = node->parent;

    return parent->child != node &&
           (parent->kind == WHITTLE_NODE_CONDITIONAL ||
            (parent->kind == WHITTLE_NODE_BINARY && is_among(sites, parent->op, "&& ||")));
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
