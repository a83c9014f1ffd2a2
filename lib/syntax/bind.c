/* Binds each name to its entity, by C's rules of scope.
 *
 * Names of file scope are declared first, in all files, so that order and #include do not
 * matter. A name in opaque text or in a directive counts as a use of whatever it could mean. */
#include "syntax/grammar.h"

#include <stdlib.h>

typedef enum name_space {
    ORDINARY,
    TAGS,
    FIELDS,
    LABELS,
    MACROS,
    NAME_SPACES
} name_space;

typedef struct hidden {
    whittle_entity **slot, *entity;
} hidden;

typedef struct binder {
    whittle_snapshot *snapshot;
    whittle_arena *scratch;
    whittle_entity **visible[NAME_SPACES]; /* by symbol */
    WHITTLE_LIST(hidden) hidden;
    whittle_node *function;
    uint32_t scope; /* the first token of the innermost scope; 0 at file scope */
} binder;

static whittle_entity **slot_of(const binder *b, name_space space, uint32_t token)
{
    return &b->visible[space][b->snapshot->facts[token].symbol];
}

static whittle_entity *new_entity(binder *b, name_space space, whittle_entity_kind kind,
                                  uint32_t token)
{
    whittle_snapshot *s = b->snapshot;
    whittle_entity *entity = WHITTLE_NEW(s->arena, whittle_entity);
    *entity = (whittle_entity){ .kind = kind,
                                .index = s->entities.count,
                                .symbol = s->facts[token].symbol,
                                .function = space == FIELDS ? NULL : b->function };
    WHITTLE_PUSH(s->arena, &s->entities, entity);

    whittle_entity **slot = slot_of(b, space, token);
    if (space == FIELDS && *slot)
        entity->ambiguous = (*slot)->ambiguous = true;
    if (b->scope && space != FIELDS)
        WHITTLE_PUSH(b->scratch, &b->hidden, (hidden){ .slot = slot, .entity = *slot });
    return *slot = entity;
}

static bool is_definition(const whittle_snapshot *s, const whittle_node *node)
{
    return node->has_body || whittle_node_is(node->parent, WHITTLE_NODE_FUNCTION) ||
           (node->kind == WHITTLE_NODE_DECLARATOR && node->derived != '(' &&
            !whittle_node_word(s, node->parent->child, "extern"));
}

/* Does the node declare once more the visible entity of its name and kind? */
static bool redeclares(const binder *b, const whittle_entity *entity, const whittle_node *node)
{
    if (!b->scope || entity->kind == WHITTLE_ENTITY_FUNCTION)
        return true;
    if (entity->kind == WHITTLE_ENTITY_VARIABLE && !entity->function)
        return !is_definition(b->snapshot, node);
    return entity->function == b->function && entity->definition &&
           entity->definition->first >= b->scope;
}

static void declare(binder *b, name_space space, whittle_entity_kind kind, whittle_node *node)
{
    whittle_snapshot *s = b->snapshot;
    uint32_t name = kind == WHITTLE_ENTITY_MACRO ? node->op + 1 : node->op;
    if (!name || node->entity)
        return;

    whittle_entity *entity = *slot_of(b, space, name);
    if (!entity || space == FIELDS || entity->kind != kind || !redeclares(b, entity, node))
        entity = new_entity(b, space, kind, name);

    WHITTLE_PUSH(s->arena, &entity->declarations, node);
    if (!entity->definition || whittle_node_find(node, WHITTLE_NODE_INITIALIZER) ||
        (is_definition(s, node) && !is_definition(s, entity->definition) &&
         (kind != WHITTLE_ENTITY_FUNCTION || node->derived)))
        entity->definition = node;
    node->entity = s->facts[name].entity = entity;
    s->facts[name].node = node;
}

static void use(binder *b, uint32_t token, whittle_entity *entity)
{
    if (!entity || b->snapshot->facts[token].entity)
        return;
    b->snapshot->facts[token].entity = entity;
    WHITTLE_PUSH(b->snapshot->arena, &entity->uses, token);
}

static void use_node(binder *b, name_space space, whittle_node *node)
{
    whittle_entity *entity = *slot_of(b, space, node->op);
    if (*slot_of(b, MACROS, node->op) && (!entity || !entity->function))
        entity = *slot_of(b, MACROS, node->op);
    if (!entity && space == ORDINARY)
        entity = *slot_of(b, LABELS, node->op);
    use(b, node->op, entity);
    node->entity = entity;
    b->snapshot->facts[node->op].node = node;
}

static void use_loose(binder *b, uint32_t first, uint32_t end)
{
    const whittle_token *tokens = b->snapshot->tokens;
    for (uint32_t i = first; i < end; i++) {
        const whittle_token_facts *fact = &b->snapshot->facts[i];
        if (!fact->symbol || fact->node)
            continue;
        uint32_t before = whittle_token_mark(&tokens[i - 1]);
        name_space likely = before == '.' || before == WHITTLE_PAIR('-', '>') ? FIELDS
                            : tokens[i - 1].keyword == WHITTLE_KEYWORD_TAG    ? TAGS
                                                                              : ORDINARY;
        static const name_space others[] = { ORDINARY, LABELS, TAGS, FIELDS };
        whittle_entity *entity = *slot_of(b, MACROS, i);
        entity = entity ? entity : *slot_of(b, likely, i);
        for (size_t k = 0; !entity && k < WHITTLE_COUNT(others); k++)
            entity = *slot_of(b, others[k], i);
        use(b, i, entity);
    }
}

/* The `int a;` of `f(a) int a; {}`. */
static bool is_old_style(const whittle_node *node)
{
    return node->kind == WHITTLE_NODE_DECLARATION && node->parent->kind == WHITTLE_NODE_FUNCTION;
}

/* The `f` of `typedef int handler(void); static handler f;`. */
static bool has_function_typedef(const binder *b, const whittle_node *declarator)
{
    const whittle_node *name =
        whittle_node_find(declarator->parent->child, WHITTLE_NODE_TYPEDEF_NAME);
    const whittle_entity *type = name ? *slot_of(b, ORDINARY, name->op) : NULL;

    return !declarator->derived && type && type->kind == WHITTLE_ENTITY_TYPEDEF &&
           type->definition->derived == '(';
}

static void declare_declarator(binder *b, whittle_node *node)
{
    const whittle_node *holder = node->parent->parent;
    const whittle_entity *known = *slot_of(b, ORDINARY, node->op);
    if (whittle_node_is(holder, WHITTLE_NODE_RECORD))
        declare(b, FIELDS, WHITTLE_ENTITY_FIELD, node);
    else if (whittle_node_is(holder, WHITTLE_NODE_PARAMETERS) || is_old_style(node->parent))
        declare(b, ORDINARY, WHITTLE_ENTITY_PARAMETER, node);
    else if (whittle_node_word(b->snapshot, node->parent->child, "typedef"))
        declare(b, ORDINARY, WHITTLE_ENTITY_TYPEDEF, node);
    else if (node->derived == '(' ||
             (known && known->kind == WHITTLE_ENTITY_FUNCTION && has_function_typedef(b, node)))
        declare(b, ORDINARY, WHITTLE_ENTITY_FUNCTION, node);
    else
        declare(b, ORDINARY, WHITTLE_ENTITY_VARIABLE, node);
}

static bool declares_tag(const whittle_node *node)
{
    return node->has_body || !node->parent->next;
}

static void declare_node(binder *b, whittle_node *node)
{
    if (node->kind == WHITTLE_NODE_DECLARATOR)
        declare_declarator(b, node);
    else if (node->kind == WHITTLE_NODE_ENUMERATOR)
        declare(b, ORDINARY, WHITTLE_ENTITY_ENUMERATOR, node);
    else if ((node->kind == WHITTLE_NODE_RECORD || node->kind == WHITTLE_NODE_ENUM) &&
             declares_tag(node))
        declare(b, TAGS, WHITTLE_ENTITY_TAG, node);
}

/* A declaration through a typedef waits for the one that shows the function's parameters. */
static void declare_file_scope(binder *b, whittle_node *node)
{
    if (node->kind != WHITTLE_NODE_DECLARATOR || !has_function_typedef(b, node) ||
        whittle_node_word(b->snapshot, node->parent->child, "typedef"))
        declare_node(b, node);
    if (node->kind != WHITTLE_NODE_BLOCK && node->kind != WHITTLE_NODE_PARAMETERS &&
        !is_old_style(node))
        for (whittle_node *child = node->child; child; child = child->next)
            declare_file_scope(b, child);
}

static bool opens_scope(const whittle_node *node)
{
    if (node->kind == WHITTLE_NODE_PARAMETERS)
        return node->parent->parent->kind != WHITTLE_NODE_FUNCTION || node != node->parent->child;
    return node->kind == WHITTLE_NODE_BLOCK || node->kind == WHITTLE_NODE_FOR ||
           node->kind == WHITTLE_NODE_FUNCTION;
}

static void bind_own_name(binder *b, whittle_node *node)
{
    declare_node(b, node);
    if (node->entity || !node->op)
        return;
    if (node->kind == WHITTLE_NODE_RECORD || node->kind == WHITTLE_NODE_ENUM) {
        if (!*slot_of(b, TAGS, node->op))
            new_entity(b, TAGS, WHITTLE_ENTITY_TAG, node->op);
        use_node(b, TAGS, node);
    } else if (node->kind == WHITTLE_NODE_NAME || node->kind == WHITTLE_NODE_TYPEDEF_NAME) {
        use_node(b, ORDINARY, node);
    } else if (node->kind == WHITTLE_NODE_MEMBER) {
        use_node(b, FIELDS, node);
    } else if (node->kind == WHITTLE_NODE_GOTO) {
        use_node(b, LABELS, node);
    }
}

static void bind_node(binder *b, whittle_node *node)
{
    whittle_node *outer_function = b->function;
    uint32_t outer_scope = b->scope;
    if (node->kind == WHITTLE_NODE_FUNCTION) {
        declare_node(b, node->child->next);
        b->function = node;
    }
    size_t outer_hidden = b->hidden.count;
    if (opens_scope(node))
        b->scope = node->first;
    if (node->kind == WHITTLE_NODE_FUNCTION)
        for (whittle_node *each = node; each; each = whittle_node_after(each, node))
            if (each->kind == WHITTLE_NODE_LABEL)
                declare(b, LABELS, WHITTLE_ENTITY_LABEL, each);

    bind_own_name(b, node);
    uint32_t loose = node->first;
    for (whittle_node *child = node->child; child; child = child->next) {
        use_loose(b, loose, child->first);
        bind_node(b, child);
        loose = child->end;
    }
    use_loose(b, loose, node->end);

    for (; opens_scope(node) && b->hidden.count > outer_hidden; b->hidden.count--) {
        const hidden *last = &b->hidden.items[b->hidden.count - 1];
        *last->slot = last->entity;
    }
    b->scope = outer_scope;
    b->function = outer_function;
}

/* Takes the names in a directive that are no uses out of play, and declares a macro. */
static void bind_directive(binder *b, whittle_node *node)
{
    whittle_snapshot *s = b->snapshot;
    const whittle_token *word = &s->tokens[node->op];
    uint32_t name = node->op + 1;
    bool prose = whittle_token_is(word, "error") || whittle_token_is(word, "warning") ||
                 (whittle_token_is(word, "include") && s->tokens[name].kind != WHITTLE_TOKEN_NAME);
    for (uint32_t i = node->first; i < (prose ? node->end : name); i++)
        s->facts[i].node = node;
    if (!whittle_token_is(word, "define") || name >= node->end || !s->facts[name].symbol)
        return;

    declare(b, MACROS, WHITTLE_ENTITY_MACRO, node);
    if (name + 1 == node->end || (s->tokens[name + 1].flags & WHITTLE_FOLLOWS_SPACE))
        return;
    for (uint32_t parameter = name + 2; parameter < s->facts[name + 1].partner; parameter++)
        for (uint32_t i = parameter; s->facts[parameter].symbol && i < node->end; i++)
            if (s->facts[i].symbol == s->facts[parameter].symbol)
                s->facts[i].node = node;
}

static int compare_indices(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

void whittle_count_uses(whittle_snapshot *snapshot)
{
    WHITTLE_EACH (each, &snapshot->entities) {
        whittle_entity *entity = *each;
        if (entity->uses.count > 1)
            qsort(entity->uses.items, entity->uses.count, sizeof(uint32_t), compare_indices);
        const whittle_node *own =
            entity->definition ? whittle_node_extent(entity->definition) : NULL;
        entity->outside_uses = 0;
        WHITTLE_EACH (token, &entity->uses) {
            snapshot->facts[*token].holds = !own || !whittle_node_holds(own, *token);
            entity->outside_uses += snapshot->facts[*token].holds;
        }
    }
}

void whittle_bind(whittle_snapshot *snapshot)
{
    binder b = { .snapshot = snapshot, .scratch = whittle_arena_new(snapshot->arena) };
    for (int space = 0; space < NAME_SPACES; space++)
        b.visible[space] = WHITTLE_ARRAY(b.scratch, whittle_entity *, snapshot->symbol_count);

    whittle_node *units = snapshot->first_of_kind[WHITTLE_NODE_UNIT];
    for (whittle_node *directive = snapshot->first_of_kind[WHITTLE_NODE_DIRECTIVE]; directive;
         directive = directive->next_of_kind)
        bind_directive(&b, directive);
    for (whittle_node *unit = units; unit; unit = unit->next_of_kind)
        declare_file_scope(&b, unit);
    for (whittle_node *unit = units; unit; unit = unit->next_of_kind)
        bind_node(&b, unit);
    whittle_count_uses(snapshot);
    whittle_arena_free(b.scratch);
}
