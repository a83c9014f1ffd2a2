/* Taking declarations apart, and writing new ones. */
#include "passes/idiom.h"

#include <string.h>

const whittle_node *whittle_specifiers(const whittle_node *declarator)
{
    return declarator->parent->child;
}

const whittle_node *whittle_initial_value(const whittle_node *declarator)
{
    return whittle_node_child(whittle_node_find(declarator, WHITTLE_NODE_INITIALIZER), 0);
}

uint32_t whittle_declarator_end(const whittle_node *declarator)
{
    WHITTLE_EACH_CHILD (child, declarator)
        if (child->kind == WHITTLE_NODE_INITIALIZER || child->kind == WHITTLE_NODE_WIDTH)
            return child->first;
    return declarator->end;
}

const char *whittle_type_text(const whittle_draft *d, const whittle_node *declarator)
{
    const whittle_node *specifiers = whittle_specifiers(declarator), *tagged = specifiers->child;
    whittle_buffer text = { .arena = d->arena };
    for (uint32_t i = specifiers->first, end; i < specifiers->end; i = end) {
        const whittle_token *token = &d->tokens[i];
        end = whittle_skip(d->snapshot, i);
        if (token->keyword == WHITTLE_KEYWORD_ATTRIBUTE)
            end = whittle_skip(d->snapshot, end);
        else if (token->keyword != WHITTLE_KEYWORD_STORAGE &&
                 token->keyword != WHITTLE_KEYWORD_PREFIX &&
                 !(whittle_token_mark(token) == '{' && tagged && tagged->op))
            whittle_buffer_format(&text, "%s%s", text.size ? " " : "", whittle_spell(d, i, end));
    }
    return text.size ? whittle_buffer_view(&text).bytes : "int";
}

const char *whittle_declarator_text(const whittle_draft *d, const whittle_node *declarator,
                                    const char *name)
{
    uint32_t end = whittle_declarator_end(declarator);
    if (!name || !declarator->op)
        return whittle_spell(d, declarator->first, end);
    return whittle_format(d->arena, "%s %s%s", whittle_spell(d, declarator->first, declarator->op),
                          name, whittle_spell(d, declarator->op + 1, end));
}

void whittle_add_global(whittle_draft *d, const whittle_node *place, const char *type,
                        const char *declarator)
{
    const whittle_node *top = whittle_top_item(place);
    for (const whittle_node *item = top->parent->child; item != top; item = item->next) {
        if (item->kind == WHITTLE_NODE_DECLARATION && whittle_node_last(item)->entity &&
            whittle_node_last(item)->derived != '(' &&
            strcmp(whittle_source(d, item->child), type) == 0) {
            whittle_hold(d, whittle_node_last(item)->entity);
            whittle_put(d, item->end - 1, item->end - 1, ", %s", declarator);
            return;
        }
    }
    whittle_put(d, top->first, top->first, "%s %s;\n", type, declarator);
}

void whittle_put_before(whittle_draft *d, const whittle_node *statement, const char *text)
{
    bool braces = statement->parent->kind != WHITTLE_NODE_BLOCK;
    whittle_put(d, statement->first, statement->first, "%s%s\n", braces ? "{" : "", text);
    whittle_put(d, statement->end, statement->end, "%s", braces ? "}" : "");
}

void whittle_drop_declarations(whittle_draft *d, const whittle_entity *entity)
{
    WHITTLE_EACH (declaration, &entity->declarations)
        whittle_drop(d, *declaration);
}

void whittle_replace_uses(whittle_draft *d, const whittle_entity *entity, const char *text)
{
    WHITTLE_EACH (use, &entity->uses)
        whittle_put_text(d, *use, *use + 1, whittle_text_of(text));
}

void whittle_declare_before(whittle_draft *d, const whittle_node *node, const whittle_node *place)
{
    WHITTLE_EACH_INSIDE (name, node) {
        const whittle_entity *global = name->kind == WHITTLE_NODE_NAME ? name->entity : NULL;
        if (!global || global->kind != WHITTLE_ENTITY_VARIABLE || global->function ||
            global->declarations.count != 1 || global->definition->first < place->first ||
            !whittle_node_holds(whittle_top_item(place)->parent, global->definition->first))
            continue;
        size_t first = 0;
        while (first + 1 < global->uses.count && global->uses.items[first] < node->first)
            first++;
        if (!global->uses.count || global->uses.items[first] != name->op)
            continue;
        whittle_add_global(d, place, whittle_type_text(d, global->definition),
                           whittle_source(d, global->definition));
        whittle_drop(d, global->definition);
    }
}

const char *whittle_name_as_global(whittle_draft *d, const whittle_entity *local)
{
    WHITTLE_EACH_ENTITY (other, d, WHITTLE_KIND(VARIABLE) | WHITTLE_KIND(FUNCTION)) {
        if (other->symbol != local->symbol || other->function)
            continue;
        const char *name = whittle_name_for(d, local->definition, &(unsigned){ 0 });
        whittle_replace_uses(d, local, name);
        return name;
    }
    return whittle_spell(d, local->definition->op, local->definition->op + 1);
}

void whittle_retype(whittle_draft *d, const whittle_node *use, const whittle_node *model,
                    const char *type)
{
    const char *prefix = whittle_spell(d, model->first, model->op);
    const char *suffix = whittle_spell(d, model->op + 1, whittle_declarator_end(model));
    if (*suffix && d->tokens[model->op + 1].keyword == WHITTLE_KEYWORD_ATTRIBUTE) {
        type = whittle_format(d->arena, "%s %s", type, suffix);
        suffix = "";
    }
    whittle_put(d, use->first, use->end, "%s", type);

    /* With `typedef char *s`, `const s` is `char *const`. */
    for (uint32_t i = use->parent->first; *prefix == '*' && i < use->parent->end;
         i = whittle_skip(d->snapshot, i)) {
        if (d->tokens[i].keyword == WHITTLE_KEYWORD_QUALIFIER) {
            prefix = whittle_format(d->arena, "%s %s ", prefix, whittle_spell(d, i, i + 1));
            whittle_cut(d, i, i + 1);
        }
    }

    for (const whittle_node *each = use->parent->next;
         whittle_node_is(each, WHITTLE_NODE_DECLARATOR); each = each->next) {
        uint32_t end = whittle_declarator_end(each);
        bool group = (*suffix == '[' || *suffix == '(') && each->first < end &&
                     whittle_token_mark(&d->tokens[each->first]) == '*';
        if (each->first == end) {
            whittle_put(d, end, end, "%s%s", prefix, suffix);
        } else {
            whittle_put(d, each->first, each->first, "%s%s", prefix, group ? "(" : "");
            whittle_put(d, end, end, "%s%s", group ? ")" : "", suffix);
        }
    }
}

const whittle_node *whittle_record_of(const whittle_node *specifiers, size_t *dimensions)
{
    enum {
        LONGEST_CHAIN = 32
    };
    for (int step = 0; step < LONGEST_CHAIN; step++) {
        const whittle_node *type = whittle_node_last(specifiers);
        const whittle_node *definition = type && type->entity ? type->entity->definition : type;
        if (whittle_node_is(definition, WHITTLE_NODE_RECORD))
            return definition->has_body ? definition : NULL;
        if (!whittle_node_is(definition, WHITTLE_NODE_DECLARATOR) ||
            definition->first != definition->op)
            return NULL;
        *dimensions += whittle_node_count(definition);
        specifiers = whittle_specifiers(definition);
    }
    return NULL;
}
