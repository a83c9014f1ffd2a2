#include "modes/release/isolate/slice.h"

typedef struct slicer {
    whittle_arena *arena;
    const whittle_slice_request *asked;
    const whittle_snapshot *snapshot;
    bool *kept;          /* by an item's first token */
    const char **bodies; /* likewise */
    WHITTLE_LIST(const whittle_node *) waiting;
} slicer;

static const whittle_node *head_of(const whittle_node *item)
{
    return item->kind == WHITTLE_NODE_FUNCTION ? item->child->next : NULL;
}

/* Its definition or a prototype. */
static bool is_main(const slicer *self, const whittle_node *item)
{
    const whittle_node *head = whittle_node_find(item, WHITTLE_NODE_DECLARATOR);
    return head && head->op && whittle_token_is(&self->snapshot->tokens[head->op], "main");
}

static void keep(slicer *self, const whittle_node *node)
{
    node = whittle_top_item(node);
    if (self->kept[node->first] || (self->asked->harness && is_main(self, node)))
        return;
    self->kept[node->first] = true;
    WHITTLE_PUSH(self->arena, &self->waiting, node);
}

/* A field comes with its record. A declaration inside a function is no reason to keep that. */
static void keep_entity(slicer *self, const whittle_entity *entity)
{
    if (!entity || entity->function || entity->kind == WHITTLE_ENTITY_FIELD)
        return;
    WHITTLE_EACH (declaration, &entity->declarations)
        if (!whittle_node_above(*declaration, WHITTLE_NODE_BLOCK))
            keep(self, *declaration);
}

static void follow(slicer *self, const whittle_node *item)
{
    const whittle_node *head = head_of(item);
    uint32_t end = item->end;

    if (head && self->asked->body_for)
        self->bodies[item->first] = self->asked->body_for(
            self->asked->context, whittle_token_text(&self->snapshot->tokens[head->op]));
    if (self->bodies[item->first])
        end = whittle_node_last(item)->first;
    for (uint32_t at = item->first; at < end; at++)
        keep_entity(self, self->snapshot->facts[at].entity);
}

static bool is_root(const slicer *self, const whittle_node *item)
{
    uint32_t end = head_of(item) ? whittle_node_last(item)->first : item->end;

    return item->kind == WHITTLE_NODE_OPAQUE ||
           (!self->asked->harness &&
            (is_main(self, item) ||
             whittle_program_says(self->snapshot->program, item->first, end,
                                  "constructor __constructor__ destructor __destructor__")));
}

static void keep_named(slicer *self, const char *text)
{
    bool *named = WHITTLE_ARRAY(self->arena, bool, self->snapshot->symbol_count + 1);
    whittle_tokens tokens = { 0 };

    whittle_lex(self->arena, whittle_text_of(text), WHITTLE_LANGUAGE_C, &tokens);
    WHITTLE_EACH (token, &tokens)
        if (token->kind == WHITTLE_TOKEN_NAME && token > tokens.items &&
            whittle_token_mark(token - 1) != '.')
            named[whittle_snapshot_symbol(self->snapshot, token)] = true;
    WHITTLE_EACH (entity, &self->snapshot->entities)
        if (named[(*entity)->symbol] && (*entity)->kind != WHITTLE_ENTITY_PARAMETER)
            keep_entity(self, *entity);
}

static void write_tokens(const slicer *self, whittle_buffer *out, uint32_t first, uint32_t end)
{
    if (first < end)
        whittle_buffer_format(
            out, "%.*s\n", WHITTLE_SHOW(whittle_program_text(self->snapshot->program, first, end)));
}

whittle_text whittle_slice(whittle_arena *arena, const whittle_slice_request *slicing)
{
    const whittle_snapshot *snapshot = slicing->snapshot;
    const whittle_node *unit = snapshot->first_of_kind[WHITTLE_NODE_UNIT];
    whittle_arena *scratch = whittle_arena_new(arena);
    slicer self = { .arena = scratch,
                    .asked = slicing,
                    .snapshot = snapshot,
                    .kept = WHITTLE_ARRAY(scratch, bool, snapshot->program->count),
                    .bodies = WHITTLE_ARRAY(scratch, const char *, snapshot->program->count) };
    whittle_buffer out = { .arena = arena };
    uint32_t done = 1;

    WHITTLE_EACH_CHILD (item, unit)
        if (is_root(&self, item))
            keep(&self, item);
    if (slicing->harness)
        keep_named(&self, slicing->harness);
    while (self.waiting.count > 0)
        follow(&self, self.waiting.items[--self.waiting.count]);

    WHITTLE_EACH_CHILD (item, unit) {
        const char *body = self.bodies[item->first];
        write_tokens(&self, &out, done, item->first);
        if (self.kept[item->first])
            write_tokens(&self, &out, item->first,
                         body ? whittle_node_last(item)->first : item->end);
        if (body)
            whittle_buffer_format(&out, "%s\n", body);
        done = item->end;
    }
    write_tokens(&self, &out, done, snapshot->program->count);
    whittle_buffer_string(&out, slicing->harness ? slicing->harness : "");
    whittle_arena_free(scratch);
    return whittle_buffer_view(&out);
}
