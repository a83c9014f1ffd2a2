/* Ways through the tree. */
#include "syntax/snapshot.h"

whittle_node *whittle_node_after(const whittle_node *node, const whittle_node *root)
{
    if (node->child)
        return node->child;
    while (node != root && !node->next)
        node = node->parent;
    return node == root ? NULL : node->next;
}

whittle_node *whittle_node_child(const whittle_node *node, size_t index)
{
    whittle_node *child = node ? node->child : NULL;
    for (; child && index; index--)
        child = child->next;
    return child;
}

whittle_node *whittle_node_last(const whittle_node *node)
{
    whittle_node *child = node ? node->child : NULL;
    while (child && child->next)
        child = child->next;
    return child;
}

whittle_node *whittle_node_find(const whittle_node *node, whittle_node_kind child_kind)
{
    whittle_node *child = node ? node->child : NULL;
    while (child && child->kind != child_kind)
        child = child->next;
    return child;
}

whittle_node *whittle_node_above(const whittle_node *node, whittle_node_kind kind)
{
    whittle_node *above = node ? node->parent : NULL;
    while (above && above->kind != kind)
        above = above->parent;
    return above;
}

size_t whittle_node_count(const whittle_node *node)
{
    size_t count = 0;
    WHITTLE_EACH_CHILD (child, node)
        count++;
    return count;
}

size_t whittle_node_position(const whittle_node *node)
{
    size_t position = 0;
    for (const whittle_node *each = node->parent->child; each != node; each = each->next)
        position++;
    return position;
}

uint32_t whittle_node_word(const whittle_snapshot *snapshot, const whittle_node *node,
                           const char *word)
{
    for (uint32_t i = node->first; i < node->end; i = whittle_skip(snapshot, i))
        if (whittle_token_is(&snapshot->tokens[i], word))
            return i;
    return 0;
}

const whittle_node *whittle_node_extent(const whittle_node *declaration)
{
    return whittle_node_is(declaration->parent, WHITTLE_NODE_FUNCTION) ? declaration->parent
                                                                       : declaration;
}

int whittle_operator_binding(const whittle_token *token)
{
    uint32_t mark = whittle_token_mark(token);
    switch (mark) {
    case ',':
        return WHITTLE_BINDS_COMMA;
    case '?':
        return WHITTLE_BINDS_CONDITIONAL;
    case WHITTLE_PAIR('|', '|'):
        return 4;
    case WHITTLE_PAIR('&', '&'):
        return 5;
    case '|':
        return 6;
    case '^':
        return 7;
    case '&':
        return 8;
    case WHITTLE_PAIR('=', '='):
    case WHITTLE_PAIR('!', '='):
        return 9;
    case WHITTLE_PAIR('<', WHITTLE_PAIR('=', '>')):
    case '<':
    case '>':
    case WHITTLE_PAIR('<', '='):
    case WHITTLE_PAIR('>', '='):
        return 10;
    case WHITTLE_PAIR('<', '<'):
    case WHITTLE_PAIR('>', '>'):
        return 11;
    case '+':
    case '-':
        return 12;
    case '*':
    case '/':
    case '%':
    case WHITTLE_PAIR('.', '*'):
    case WHITTLE_PAIR('-', WHITTLE_PAIR('>', '*')):
        return 13;
    default:
        return mark && token->at[token->size - 1] == '=' ? WHITTLE_BINDS_ASSIGN : 0;
    }
}

const whittle_node *whittle_top_item(const whittle_node *node)
{
    while (node->parent && node->parent->kind != WHITTLE_NODE_UNIT)
        node = node->parent;
    return node;
}

whittle_ranges whittle_list_pieces(whittle_arena *arena, const whittle_snapshot *snapshot,
                                   uint32_t open)
{
    whittle_ranges pieces = { 0 };
    uint32_t close = snapshot->facts[open].partner;
    for (uint32_t first = open + 1, end; first < close; first = end + 1) {
        for (end = first; end < close && whittle_mark_at(snapshot, end) != ',';)
            end = whittle_skip(snapshot, end);
        WHITTLE_PUSH(arena, &pieces, (whittle_range){ first, WHITTLE_MIN(end, close) });
    }
    return pieces;
}
