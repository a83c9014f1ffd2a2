/* The exact builder. For C it lays libclang's types, values and field bindings over the lexical
 * tree, which has the token-exact declarators that libclang's extents lack. */
#include "syntax/grammar.h"
#include "syntax/parser.h"

typedef struct overlay {
    whittle_snapshot *snapshot;
    whittle_node **starting; /* by token: the outermost expression that starts there */
    bool *settled;           /* by `op`: a cursor that is no implicit conversion has been seen */
} overlay;

whittle_node **whittle_expressions_by_start(whittle_arena *arena, const whittle_snapshot *snapshot)
{
    whittle_node **starting = WHITTLE_ARRAY(arena, whittle_node *, snapshot->program->count + 1);
    WHITTLE_EACH_NODE (unit, snapshot, WHITTLE_NODE_UNIT)
        for (whittle_node *node = unit->child; node; node = whittle_node_after(node, unit))
            if (whittle_node_is_expression(node) && !starting[node->first])
                starting[node->first] = node;
    return starting;
}

whittle_node *whittle_node_spanning(whittle_node *node, uint32_t first, uint32_t end)
{
    while (node && node->first == first && node->end > end)
        node = node->child;
    return node && node->first == first && node->end == end ? node : NULL;
}

static void rebind_field(whittle_snapshot *snapshot, whittle_node *member, uint32_t target)
{
    whittle_entity *field = snapshot->facts[target].entity;
    if (field && field->kind == WHITTLE_ENTITY_FIELD &&
        field->symbol == snapshot->facts[member->op].symbol)
        member->entity = snapshot->facts[member->op].entity = field;
}

static void lay_expression(overlay *o, const whittle_cursor *cursor)
{
    whittle_node *node = o->starting[cursor->first];

    /* libclang leaves out the last parenthesis of a vector literal. */
    uint32_t end = cursor->end;
    if (cursor->type && cursor->type->kind == WHITTLE_TYPE_VECTOR && node &&
        node->kind == WHITTLE_NODE_CAST && node->end == end + 1)
        end++;

    node = whittle_node_spanning(node, cursor->first, end);
    if (!node || o->settled[node->op])
        return;
    node->type = cursor->type;
    node->value = cursor->value ? cursor->value : node->value;
    o->settled[node->op] = cursor->role == WHITTLE_ROLE_EXPRESSION;
    if (node->kind == WHITTLE_NODE_MEMBER)
        rebind_field(o->snapshot, node, cursor->target);
}

static void lay_declaration(overlay *o, const whittle_cursor *cursor)
{
    whittle_node *node = o->snapshot->facts[cursor->name].node;
    if (node && (node->kind == WHITTLE_NODE_DECLARATOR || node->kind == WHITTLE_NODE_ENUMERATOR)) {
        node->type = cursor->type;
        node->value = cursor->value;
    }
}

/* Lists the uses of fields anew. A field is certain once libclang has seen all of its name. */
static void recount_fields(whittle_snapshot *s, whittle_arena *scratch)
{
    bool *unseen = WHITTLE_ARRAY(scratch, bool, s->symbol_count);
    WHITTLE_EACH (entity, &s->entities)
        if ((*entity)->kind == WHITTLE_ENTITY_FIELD)
            (*entity)->uses.count = 0;
    for (uint32_t i = 0; i < s->program->count; i++) {
        const whittle_token_facts *facts = &s->facts[i];
        if (!facts->entity || facts->entity->kind != WHITTLE_ENTITY_FIELD ||
            whittle_node_is(facts->node, WHITTLE_NODE_DECLARATOR))
            continue;
        WHITTLE_PUSH(s->arena, &facts->entity->uses, i);
        unseen[facts->symbol] |= !facts->node || !facts->node->type;
    }
    WHITTLE_EACH (entity, &s->entities)
        (*entity)->ambiguous &= unseen[(*entity)->symbol];
    whittle_count_uses(s);
}

static void lay_over(whittle_snapshot *snapshot, const whittle_parse *parse)
{
    whittle_arena *scratch = whittle_arena_new(snapshot->arena);
    overlay o = { .snapshot = snapshot,
                  .starting = whittle_expressions_by_start(scratch, snapshot),
                  .settled = WHITTLE_ARRAY(scratch, bool, snapshot->program->count) };

    WHITTLE_EACH (cursor, &parse->cursors) {
        if (cursor->role >= WHITTLE_ROLE_EXPRESSION)
            lay_expression(&o, cursor);
        else if (cursor->role <= WHITTLE_ROLE_PARAMETER)
            lay_declaration(&o, cursor);
    }
    recount_fields(snapshot, scratch);
    whittle_arena_free(scratch);
}

unsigned whittle_wishes_for(const whittle_program *program)
{
    /* #if, #include and their kin. */
    return WHITTLE_WISH_TREE |
           (whittle_program_has_directive(program, "i") ? WHITTLE_WISH_HEADERS : 0);
}

whittle_status whittle_parser_snapshot(whittle_parser *parser, whittle_arena *arena,
                                       const whittle_program *program, const whittle_units *units,
                                       whittle_snapshot **out, whittle_error *error)
{
    whittle_parse parse;
    unsigned wishes = whittle_wishes_for(program);
    WHITTLE_TRY(whittle_parser_read(parser, arena, program, units, wishes, &parse, error));

    /* What kills libclang usually lies in a function's body. */
    if (parse.crashed)
        WHITTLE_TRY(whittle_parser_read(parser, arena, program, units,
                                        wishes | WHITTLE_WISH_NO_BODIES, &parse, error));

    whittle_snapshot *snapshot = whittle_snapshot_build(arena, program);
    lay_over(snapshot, &parse);
    snapshot->exact = !parse.crashed;
    snapshot->skipped = parse.skipped;
    snapshot->borrowed = whittle_program_has_cxx(program) ? NULL : parse.borrowed;
    *out = snapshot;
    return WHITTLE_OK;
}
