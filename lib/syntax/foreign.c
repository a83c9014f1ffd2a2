/* Nests libclang's cursors by their extents. A cursor that does not fit into the tree so far,
 * as happens with macros and implicit nodes, is left out. */
#include "syntax/foreign.h"

#include "syntax/grammar.h"

typedef struct open_node {
    whittle_node *node, *last_child;
} open_node;

typedef WHITTLE_LIST(open_node) open_nodes;

static bool is_balanced(const whittle_snapshot *s, const whittle_cursor *cursor)
{
    uint32_t i = cursor->first;
    while (i < cursor->end && !(s->facts[i].partner && s->facts[i].partner < i))
        i = whittle_skip(s, i);
    return i == cursor->end;
}

static void attach(whittle_snapshot *s, open_nodes *open, whittle_node node)
{
    open_node *top = &open->items[open->count - 1];
    whittle_node *child = whittle_arena_copy(s->arena, &node, 1, sizeof node);
    child->parent = top->node;
    *(top->last_child ? &top->last_child->next : &top->node->child) = child;
    top->last_child = child;
    WHITTLE_PUSH(s->arena, open, (open_node){ .node = child });
}

static void add_cursor(whittle_snapshot *s, open_nodes *open, const whittle_cursor *cursor)
{
    while (open->count > 1 && open->items[open->count - 1].node->end <= cursor->first)
        open->count--;
    const open_node *top = &open->items[open->count - 1];
    const whittle_node *parent = top->node;
    if (cursor->role == WHITTLE_ROLE_PARAMETER || open->count > WHITTLE_DEEPEST ||
        cursor->first < (top->last_child ? top->last_child->end : parent->first) ||
        cursor->end > parent->end || !is_balanced(s, cursor))
        return;
    if (parent->kind != WHITTLE_NODE_UNIT && cursor->first == parent->first &&
        cursor->end == parent->end)
        return;

    whittle_node node = { .first = cursor->first, .end = cursor->end };
    bool semicolon = node.end < parent->end && whittle_token_mark(&s->tokens[node.end]) == ';';
    if (cursor->role >= WHITTLE_ROLE_EXPRESSION) {
        if (parent->kind == WHITTLE_NODE_BLOCK && semicolon)
            attach(s, open,
                   (whittle_node){
                       .kind = WHITTLE_NODE_EVALUATE, .first = node.first, .end = node.end + 1 });
        node.kind = WHITTLE_NODE_EXPRESSION;
        node.type = cursor->type;
        node.value = cursor->value;
    } else if (cursor->role == WHITTLE_ROLE_BLOCK) {
        node.kind = WHITTLE_NODE_BLOCK;
    } else {
        node.kind =
            cursor->role == WHITTLE_ROLE_DECLARATION ? WHITTLE_NODE_FOREIGN : WHITTLE_NODE_OPAQUE;
        node.end += semicolon;

        /* One of several declarators cannot be cut out whole, so it gets no entity. */
        bool whole = semicolon || whittle_token_mark(&s->tokens[node.end - 1]) == '}';
        if (node.kind == WHITTLE_NODE_FOREIGN && whole && s->facts[cursor->name].symbol)
            node.op = cursor->name;
    }
    attach(s, open, node);
}

whittle_snapshot *whittle_snapshot_foreign(whittle_arena *arena, const whittle_program *program,
                                           const whittle_parse *parse)
{
    whittle_snapshot *snapshot = whittle_snapshot_begin(arena, program);
    open_nodes *open = WHITTLE_ARRAY(arena, open_nodes, program->files.count);
    whittle_nodes units = { 0 };
    for (size_t file = 0; file < program->files.count; file++) {
        const whittle_part *part = &program->parts[file];
        if (!whittle_language_is_source(part->language))
            continue;
        whittle_node *unit = WHITTLE_NEW(arena, whittle_node);
        *unit = (whittle_node){ .kind = WHITTLE_NODE_UNIT,
                                .first = part->border + 1,
                                .end = part->end };
        WHITTLE_PUSH(arena, &units, unit);
        WHITTLE_PUSH(arena, &open[file], (open_node){ .node = unit });
    }
    WHITTLE_EACH (cursor, &parse->cursors) {
        open_nodes *stack = &open[whittle_program_file_of(program, cursor->first)];
        if (stack->count)
            add_cursor(snapshot, stack, cursor);
    }
    whittle_snapshot_finish(snapshot, &units);
    return snapshot;
}
