/* Units are joined declaration by declaration. What two have word for word, as from a header,
 * stands once. Where a name that is private to a unit means something else in another, it gets a
 * number:
 *
 *     static int n;  |  static long n;   ->   static int n; static long n_2;
 *
 * The meaning of a name is the text of its definition, with the numbers of the names in it.
 *
 * In C++, a class or an inline function is the same in every unit, however its macros spelt it
 * there. So the first unit's stays. */
#include "modes/release/isolate/merge/merge.h"

#include "diagnose/sites/sites.h"
#include "syntax/cxx.h"
#include "syntax/definitions.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROUNDS = 6
};

typedef struct joining {
    whittle_merger *merger;
    whittle_dictionary reserved; /* names that nothing private may have */
    whittle_dictionary meanings, written;
    whittle_dictionary used; /* macros of the system's whose names the text has */
    whittle_buffer undefs, text;
    bool opaque;
    whittle_merged *out;

    /* Of the unit at hand. */
    bool foreign;
    whittle_arena *scratch;
    const whittle_snapshot *snapshot;
    size_t unit, *numbers; /* by entity, or in C++ by look-up; 0 keeps the name */
} joining;

static void open_unit(joining *self, size_t unit)
{
    whittle_fileset files = { 0 };

    whittle_arena_free(self->scratch);
    whittle_arena *scratch = self->scratch = whittle_arena_new(self->merger->arena);
    WHITTLE_PUSH(
        scratch, &files,
        (whittle_file){ .name = self->merger->language == WHITTLE_LANGUAGE_C ? "u.c" : "u.cpp",
                        .text = self->merger->units.items[unit].text });
    const whittle_program *program = whittle_program_new(scratch, &files, false);
    bool cxx = self->merger->language != WHITTLE_LANGUAGE_C;
    self->snapshot = (cxx ? whittle_snapshot_build_cxx : whittle_snapshot_build)(scratch, program);
    self->unit = unit;
    self->numbers = WHITTLE_ARRAY(
        scratch, size_t, cxx ? self->snapshot->cxx->lookup_count : self->snapshot->entities.count);
}

static whittle_text name_of(const joining *self, const whittle_entity *entity)
{
    return whittle_token_text(&self->snapshot->tokens[entity->definition->op]);
}

static bool is_object(const whittle_entity *entity)
{
    return entity->kind == WHITTLE_ENTITY_VARIABLE || entity->kind == WHITTLE_ENTITY_FUNCTION;
}

static bool is_global(const whittle_entity *entity)
{
    return entity->definition && !entity->function &&
           (is_object(entity) || entity->kind == WHITTLE_ENTITY_TYPEDEF ||
            entity->kind == WHITTLE_ENTITY_ENUMERATOR ||
            (entity->kind == WHITTLE_ENTITY_TAG && entity->definition->has_body));
}

static bool is_external(const joining *self, const whittle_entity *entity)
{
    WHITTLE_EACH (declaration, &entity->declarations)
        if (is_object(entity) &&
            whittle_node_word(self->snapshot, (*declaration)->parent->child, "static"))
            return false;
    return is_object(entity);
}

/* Another unit's typedef would make a prototype of the old-style head `f(code, length)`. */
static void reserve_names(joining *self)
{
    WHITTLE_EACH (entity, &self->snapshot->entities)
        if (is_global(*entity) && is_external(self, *entity))
            whittle_dictionary_add(&self->reserved, name_of(self, *entity));
    WHITTLE_EACH_NODE (list, self->snapshot, WHITTLE_NODE_PARAMETERS)
        WHITTLE_EACH_CHILD (parameter, list)
            if (parameter->kind == WHITTLE_NODE_DECLARATION &&
                parameter->child->first == parameter->child->end)
                whittle_dictionary_add(
                    &self->reserved, whittle_token_text(&self->snapshot->tokens[parameter->first]));
}

static size_t number_at(const joining *self, uint32_t token, const whittle_entity *except)
{
    const whittle_entity *entity = self->snapshot->facts[token].entity;

    if (!self->snapshot->cxx)
        return entity && entity != except ? self->numbers[entity->index] : 0;
    const whittle_cxx_facts *facts = &self->snapshot->cxx->facts[token];
    const whittle_lookup *lookup =
        facts->within && facts->within->name == token ? facts->within->namesakes : facts->means;
    return lookup ? self->numbers[lookup->index] : 0;
}

/* With the numbers, except that of `except`. With `spaced`, also with the source's line breaks. */
static whittle_text spell(const joining *self, whittle_range range, const whittle_entity *except,
                          bool spaced)
{
    whittle_buffer text = { .arena = self->scratch };

    for (uint32_t at = range.first; at < range.end; at++) {
        const whittle_token *token = &self->snapshot->tokens[at];
        size_t number = number_at(self, at, except);
        if (spaced && (token->flags & WHITTLE_STARTS_LINE))
            whittle_buffer_string(&text, "\n");
        else if (!spaced || (token->flags & WHITTLE_FOLLOWS_SPACE))
            whittle_buffer_string(&text, " ");
        whittle_buffer_text(&text, whittle_token_text(token));
        if (number)
            whittle_buffer_format(&text, "_%zu", number + 1);
    }
    return whittle_buffer_view(&text);
}

/* Each unit has its own copy of a variable, and of a function that holds one. */
static bool has_state(const joining *self, const whittle_entity *entity, const whittle_node *item)
{
    const whittle_node *body = item->kind == WHITTLE_NODE_FUNCTION ? whittle_node_last(item) : NULL;

    for (uint32_t at = body ? body->first : 0; body && at < body->end; at++)
        if (whittle_token_is(&self->snapshot->tokens[at], "static"))
            return true;
    return entity->kind == WHITTLE_ENTITY_VARIABLE &&
           (!whittle_node_word(self->snapshot, item->child, "const") ||
            whittle_token_mark(&self->snapshot->tokens[entity->definition->first]) == '*');
}

/* Which of the key's meanings that is. A new one is kept only with `keep`. */
static size_t number_for(joining *self, whittle_text key, whittle_text meaning, bool taken,
                         bool keep)
{
    whittle_arena *arena = self->merger->arena;
    whittle_texts *known = whittle_dictionary_get(&self->meanings, key);
    size_t number = 0;

    if (!known) {
        whittle_dictionary_put(&self->meanings, key, known = WHITTLE_NEW(arena, whittle_texts));
        if (taken)
            WHITTLE_PUSH(arena, known, whittle_text_of("taken"));
    }
    while (number < known->count && !whittle_text_equal(known->items[number], meaning))
        number++;
    if (keep && number == known->count)
        WHITTLE_PUSH(arena, known, whittle_text_copy(arena, meaning));
    return number;
}

static size_t number_of(joining *self, const whittle_entity *entity, bool keep)
{
    const whittle_node *item = whittle_top_item(entity->definition);
    whittle_text name = name_of(self, entity), meaning;
    bool is_tag = entity->kind == WHITTLE_ENTITY_TAG;
    whittle_text key =
        is_tag ? whittle_text_of(whittle_format(self->scratch, "struct %.*s", WHITTLE_SHOW(name)))
               : name;

    if (has_state(self, entity, item))
        meaning = whittle_text_of(whittle_format(self->scratch, "%zu", self->unit));
    else
        meaning = spell(self, (whittle_range){ item->first, item->end }, entity, false);
    bool taken = whittle_dictionary_get(&self->merger->declared, key) ||
                 (!is_tag && whittle_dictionary_get(&self->reserved, name));
    return number_for(self, key, meaning, taken, keep);
}

static bool is_private(const whittle_decl *decl)
{
    bool hidden = (decl->flags & WHITTLE_DECL_STATIC) ||
                  (decl->kind == WHITTLE_DECL_VARIABLE &&
                   (decl->flags & (WHITTLE_DECL_CONST | WHITTLE_DECL_CONSTEXPR)) &&
                   !(decl->flags & WHITTLE_DECL_EXTERN));

    for (const whittle_decl *scope = decl->scope; scope; scope = scope->scope) {
        if (scope->kind != WHITTLE_DECL_NAMESPACE)
            return false;
        hidden |= !scope->name;
    }
    return hidden && !decl->owner && decl->kind != WHITTLE_DECL_NAMESPACE;
}

/* Overloads go together. Each unit has its own copy of a variable. */
static void number_cxx_names(joining *self)
{
    WHITTLE_EACH_DECL (decl, self->snapshot) {
        const whittle_lookup *all = decl->namesakes;
        if (!all || all->decls.items[0] != decl || !is_private(decl))
            continue;
        whittle_buffer meaning = { .arena = self->scratch };
        if (decl->kind == WHITTLE_DECL_VARIABLE &&
            !(decl->flags & (WHITTLE_DECL_CONST | WHITTLE_DECL_CONSTEXPR)))
            whittle_buffer_format(&meaning, "%zu", self->unit);
        WHITTLE_EACH (each, &all->decls)
            whittle_buffer_text(
                &meaning, spell(self, (whittle_range){ (*each)->node->first, (*each)->node->end },
                                NULL, false));
        whittle_buffer key = { .arena = self->scratch };
        for (const whittle_decl *scope = decl; scope; scope = scope->scope)
            if (scope->name)
                whittle_buffer_format(
                    &key, "%.*s ",
                    WHITTLE_SHOW(whittle_token_text(&self->snapshot->tokens[scope->name])));
        self->numbers[all->index] =
            number_for(self, whittle_buffer_view(&key), whittle_buffer_view(&meaning), false, true);
    }
}

/* A new number changes the meaning of whatever uses the name. */
static void number_names(joining *self)
{
    bool settled = false;

    for (int round = 1;; round++) {
        bool last = settled || round == MOST_ROUNDS;
        settled = true;
        WHITTLE_EACH (each, &self->snapshot->entities) {
            if (!is_global(*each) || is_external(self, *each))
                continue;
            size_t number = number_of(self, *each, last);
            settled &= number == self->numbers[(*each)->index];
            self->numbers[(*each)->index] = number;
        }
        if (last)
            return;
    }
}

/* The text is expanded already, and must not be expanded again. */
static void undefine_macros(joining *self, whittle_range range)
{
    for (uint32_t at = range.first; at < range.end; at++) {
        whittle_text word = whittle_token_text(&self->snapshot->tokens[at]);
        if (self->snapshot->facts[at].symbol &&
            whittle_dictionary_get(&self->merger->macros, word) &&
            whittle_dictionary_add(&self->used, word))
            whittle_buffer_format(&self->undefs, "#undef %.*s\n", WHITTLE_SHOW(word));
    }
}

static bool is_inline(const joining *self, const whittle_node *function)
{
    for (uint32_t at = function->child->first; at < function->child->end; at++)
        if (whittle_text_contains(whittle_token_text(&self->snapshot->tokens[at]), "inline"))
            return true;
    return false;
}

/* What identifies a declaration of C++: its text without attributes, and without the body if it
 * has a name. */
static whittle_text identity_of(const joining *self, const whittle_node *item, const char *scope)
{
    const whittle_decl *decl = item->decl;
    uint32_t body = decl && decl->name ? decl->brace : 0;
    whittle_buffer text = { .arena = self->scratch };

    whittle_buffer_string(&text, scope);
    for (uint32_t at = item->first; at < item->end; at++) {
        if (whittle_token_is(&self->snapshot->tokens[at], "__attribute__")) {
            at = whittle_skip(self->snapshot, at + 1) - 1;
            continue;
        }
        whittle_buffer_text(&text, spell(self, (whittle_range){ at, at + 1 }, NULL, false));
        if (at == body)
            at = whittle_skip(self->snapshot, at) - 1;
    }
    return whittle_buffer_view(&text);
}

/* A unit may repeat itself, to add an attribute. */
static bool is_new(joining *self, const whittle_node *item, const char *scope)
{
    whittle_merger_unit *unit = &self->merger->units.items[self->unit];

    if (!self->snapshot->cxx)
        return whittle_dictionary_add(
            &self->written, spell(self, (whittle_range){ item->first, item->end }, NULL, false));
    whittle_text identity = identity_of(self, item, scope);
    return whittle_dictionary_put(&self->written, identity, unit) ||
           whittle_dictionary_get(&self->written, identity) == unit;
}

static void write_range(joining *self, whittle_range range)
{
    whittle_buffer_text(&self->text, spell(self, range, NULL, true));
}

/* It starts a line. */
static void write_item(joining *self, const whittle_node *item, whittle_range range)
{
    const whittle_node *head = item->kind == WHITTLE_NODE_FUNCTION ? item->child->next : NULL;
    const whittle_entity *function = head ? head->entity : NULL;

    undefine_macros(self, range);
    whittle_buffer_string(&self->text, "\n");
    if (function && self->foreign) {
        whittle_text name = spell(self, (whittle_range){ head->op, head->op + 1 }, NULL, false);
        whittle_dictionary_add(&self->out->foreign,
                               (whittle_text){ name.bytes + 1, name.size - 1 });
        if (self->opaque && is_external(self, function) && !is_inline(self, item) &&
            !whittle_text_is(name, " main"))
            whittle_buffer_string(&self->text, "__attribute__((weak)) ");
    }
    whittle_text text = spell(self, range, NULL, true);
    bool breaks = text.bytes[0] == '\n';
    whittle_buffer_add(&self->text, text.bytes + breaks, text.size - breaks);
}

/* The items of a unit or a namespace, which lie in `range`. Between them are pragmas. */
static void write_items(joining *self, const whittle_node *parent, whittle_range range,
                        const char *scope)
{
    WHITTLE_EACH_CHILD (item, parent) {
        const whittle_decl *decl = item->decl;
        write_range(self, (whittle_range){ range.first, item->first });
        if (whittle_decl_is(decl, WHITTLE_DECL_NAMESPACE) && decl->brace) {
            whittle_range head = { item->first, decl->brace + 1 };
            whittle_range name = { decl->name, decl->name ? decl->name + 1 : 0 };
            write_item(self, item, head);
            write_items(self, item, (whittle_range){ head.end, item->end },
                        whittle_format(self->scratch, "%s%.*s", scope,
                                       WHITTLE_SHOW(spell(self, name, NULL, false))));
        } else if (is_new(self, item, scope)) {
            write_item(self, item, (whittle_range){ item->first, item->end });
        }
        range.first = item->end;
    }
    write_range(self, range);
}

/* `*next` is the first origin that may lie after the token, and moves on. */
static const whittle_origin *origin_of(const joining *self, uint32_t token, size_t *next)
{
    const whittle_merger_unit *unit = &self->merger->units.items[self->unit];
    size_t offset = (size_t)(self->snapshot->tokens[token].at - unit->text.bytes);

    while (*next < unit->origins.count && unit->origins.items[*next].offset <= offset)
        ++*next;
    return &unit->origins.items[*next - 1];
}

static void list_functions(joining *self)
{
    whittle_arena *arena = self->merger->arena;
    whittle_definitions all = whittle_definitions_of(self->scratch, self->snapshot);
    size_t next = 1;

    WHITTLE_EACH (function, &all) {
        const whittle_origin *first = origin_of(self, function->token, &next);
        const whittle_origin *last = origin_of(self, function->body.end - 1, &next);
        size_t number = number_at(self, function->token, NULL);
        if (first->file)
            WHITTLE_PUSH(
                arena, &self->out->functions,
                (whittle_merged_function){ .name = whittle_format(arena, number ? "%s_%zu" : "%s",
                                                                  function->name, number + 1),
                                           .file = first->file,
                                           .first_line = first->line,
                                           .last_line = last->line });
    }
}

static void write_unit(joining *self)
{
    (self->snapshot->cxx ? number_cxx_names : number_names)(self);
    WHITTLE_EACH_NODE (unit, self->snapshot, WHITTLE_NODE_UNIT)
        write_items(self, unit, (whittle_range){ 1, self->snapshot->program->count }, "");
    list_functions(self);
}

whittle_strings whittle_merged_functions_at(whittle_arena *arena, const whittle_merged *merged,
                                            const char *location)
{
    whittle_strings names = { 0 };

    WHITTLE_EACH (function, &merged->functions) {
        long line = whittle_location_line_in(location, function->file);
        if (line > 0 && function->first_line <= line && line <= function->last_line)
            whittle_strings_add_once(arena, &names, function->name);
    }
    return names;
}

whittle_merged whittle_merger_finish(whittle_merger *merger, size_t guilty, bool opaque)
{
    whittle_arena *arena = merger->arena;
    whittle_merged out = { .foreign.arena = arena };
    joining self = { .merger = merger,
                     .reserved.arena = arena,
                     .meanings.arena = arena,
                     .written.arena = arena,
                     .used.arena = arena,
                     .undefs.arena = arena,
                     .text.arena = arena,
                     .opaque = opaque,
                     .out = &out };

    for (size_t unit = 0; unit < merger->units.count && merger->language == WHITTLE_LANGUAGE_C;
         unit++) {
        open_unit(&self, unit);
        reserve_names(&self);
    }
    for (size_t unit = 0; unit < merger->units.count; unit++) {
        open_unit(&self, unit);
        self.foreign = unit >= guilty;
        write_unit(&self);
    }
    whittle_arena_free(self.scratch);

    whittle_buffer whole = { .arena = arena };
    whittle_buffer *parts[] = { &merger->features, &merger->includes, &self.undefs, &self.text };
    for (size_t i = 0; i < WHITTLE_COUNT(parts); i++)
        whittle_buffer_text(&whole, whittle_buffer_view(parts[i]));
    whittle_buffer_string(&whole, "\n");
    out.text = whittle_buffer_view(&whole);
    return out;
}
