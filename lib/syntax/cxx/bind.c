/* Binds each name of C++ to the declarations that it can mean.
 *
 * A local hides all else. A member is found from inside its class and through its class's name;
 * classes of one name count as one, as specialisations should. Where types would have to decide,
 * as in `x.size` or `T::type`, the name means every member that has it. */
#include "syntax/cxx/grammar.h"

/* The scopes that are no class. A class has its symbol plus CLASSES. */
enum {
    NAMESPACES,
    MEMBERS,
    ANYWHERE,
    CLASSES
};

typedef struct entry {
    uint32_t scope, symbol;
    whittle_lookup *lookup;
} entry;

typedef struct local {
    whittle_decl *decl;
    uint32_t end;
    struct local *hidden;
} local;

typedef struct binder {
    whittle_snapshot *s;
    whittle_cxx *cxx;
    whittle_arena *scratch;
    entry *table;
    size_t slots;
    local **visible; /* by symbol */
    bool *inherits;  /* by symbol: a class of that name has bases */
} binder;

static uint32_t symbol_of(const binder *b, uint32_t token)
{
    return b->s->facts[token].symbol;
}

static whittle_lookup *new_lookup(const binder *b)
{
    whittle_lookup *lookup = WHITTLE_NEW(b->s->arena, whittle_lookup);
    lookup->index = b->cxx->lookup_count++;
    return lookup;
}

static entry *find(const binder *b, uint32_t scope, uint32_t symbol)
{
    for (size_t i = scope * 0x9E3779B1U + symbol * 0x85EBCA6BU;; i++) {
        entry *slot = &b->table[i % b->slots];
        if (!slot->lookup || (slot->scope == scope && slot->symbol == symbol))
            return slot;
    }
}

static whittle_lookup *enter(const binder *b, uint32_t scope, whittle_decl *decl)
{
    entry *slot = find(b, scope, symbol_of(b, decl->name));
    whittle_lookup *lookup = slot->lookup ? slot->lookup : new_lookup(b);
    *slot = (entry){ scope, symbol_of(b, decl->name), lookup };
    WHITTLE_PUSH(b->s->arena, &lookup->decls, decl);
    return lookup;
}

static bool holds_members(const whittle_decl *decl)
{
    return !decl || decl->kind == WHITTLE_DECL_CLASS || decl->kind == WHITTLE_DECL_NAMESPACE;
}

static void collect(binder *b, whittle_node *node, whittle_decl *scope)
{
    bool is_member = whittle_node_is_item(node) && node->parent->kind != WHITTLE_NODE_BLOCK &&
                     (node->parent->kind == WHITTLE_NODE_UNIT || node->parent->decl) &&
                     holds_members(scope);
    if (is_member && !node->decl) {
        node->decl = WHITTLE_NEW(b->s->arena, whittle_decl);
        *node->decl = (whittle_decl){ .node = node, .first = node->decl, .end = node->end };
    }
    for (whittle_decl *decl = node->decl; decl; decl = decl->next) {
        decl->index = b->cxx->decls.count;
        decl->scope = scope;
        decl->flags |= is_member ? 0 : WHITTLE_DECL_LOCAL;
        if (decl->first->template_parameters.count ||
            (scope && (scope->flags & WHITTLE_DECL_TEMPLATED)))
            decl->flags |= WHITTLE_DECL_TEMPLATED;
        if (is_member && whittle_decl_is(scope, WHITTLE_DECL_CLASS) &&
            !(decl->flags & WHITTLE_DECL_FRIEND))
            decl->owner = scope;
        WHITTLE_PUSH(b->s->arena, &b->cxx->decls, decl);
    }
    if (node->decl && scope && whittle_node_is_item(node))
        WHITTLE_PUSH(b->s->arena, &scope->members, node->decl);
    for (uint32_t i = node->first; node->decl && i < node->end; i++)
        b->cxx->facts[i].within = node->decl;
    for (whittle_node *child = node->child; child; child = child->next)
        collect(b, child, node->decl ? node->decl : scope);
}

/* The members of a class with no name count as those of the scope around it. */
static uint32_t scope_of(const binder *b, const whittle_decl *owner)
{
    while (owner && !owner->name)
        owner = owner->owner;
    return owner ? CLASSES + symbol_of(b, owner->name) : NAMESPACES;
}

static bool has_name(const binder *b, const whittle_decl *decl)
{
    uint32_t symbol = symbol_of(b, decl->name);
    return symbol && !(b->cxx->words[symbol] & WHITTLE_WORD_RESERVED) &&
           !(decl->flags & WHITTLE_DECL_NAMELESS);
}

static bool may_see_each_other(const binder *b, const whittle_decl *one, const whittle_decl *other)
{
    const whittle_program *program = b->s->program;
    const whittle_file *files = program->files.items;
    size_t first = whittle_program_file_of(program, one->name),
           second = whittle_program_file_of(program, other->name);
    return first == second || whittle_file_is_header(&files[first]) ||
           whittle_file_is_header(&files[second]);
}

/* A namespace is found at its first opening in a unit. */
static bool reopens(const binder *b, whittle_decl *decl)
{
    const whittle_lookup *known = find(b, NAMESPACES, symbol_of(b, decl->name))->lookup;
    for (size_t i = 0; known && i < known->decls.count; i++) {
        whittle_decl *other = known->decls.items[i];
        if (other->kind == WHITTLE_DECL_NAMESPACE && may_see_each_other(b, decl, other) &&
            (other->scope ? symbol_of(b, other->scope->name) : 0) ==
                (decl->scope ? symbol_of(b, decl->scope->name) : 0)) {
            WHITTLE_PUSH(b->s->arena, &decl->twins, other);
            return true;
        }
    }
    return false;
}

static void declare(const binder *b, whittle_decl *decl)
{
    if (decl->kind == WHITTLE_DECL_CLASS && decl->parts.count)
        b->inherits[symbol_of(b, decl->name)] = true;
    if (!has_name(b, decl) ||
        (decl->flags &
         (WHITTLE_DECL_LOCAL | WHITTLE_DECL_OUT_OF_LINE | WHITTLE_DECL_INSTANTIATION)) ||
        (decl->kind == WHITTLE_DECL_NAMESPACE && reopens(b, decl)))
        return;
    decl->namesakes = enter(b, scope_of(b, decl->owner), decl);
    if (decl->owner)
        enter(b, MEMBERS, decl);
    b->cxx->anywhere[symbol_of(b, decl->name)] = enter(b, ANYWHERE, decl);
}

/* Of the parameters' types, and of what tells one operator from another. */
static uint64_t signature_of(const binder *b, const whittle_decl *decl)
{
    uint64_t hash = 0;
    WHITTLE_EACH (each, &decl->parameters)
        for (uint32_t i = (*each)->start; i < ((*each)->tail ? (*each)->tail : (*each)->end); i++)
            hash = i == (*each)->name ? hash : hash * 31 + b->s->tokens[i].code;
    return hash;
}

static bool may_be_twins(const binder *b, const whittle_decl *one, const whittle_decl *other)
{
    const whittle_token *tokens = b->s->tokens;
    if (one == other || one->kind != other->kind ||
        symbol_of(b, one->name) != symbol_of(b, other->name))
        return false;
    if (one->kind != WHITTLE_DECL_FUNCTION)
        return true;
    return one->parameters.count == other->parameters.count && !one->header == !other->header &&
           !((one->flags ^ other->flags) & WHITTLE_DECL_DESTRUCTOR) &&
           (whittle_token_is(&tokens[one->name], "operator")
                ? tokens[one->name + 1].code == tokens[other->name + 1].code
                : !one->arguments == !other->arguments);
}

/* Parameters may be spelt otherwise in a definition, so all that could match are taken if none
 * has the same tokens. */
static void find_twins(const binder *b, whittle_decl *decl, const whittle_decls *candidates)
{
    for (int exact = 1; exact >= 0 && !decl->twins.count; exact--) {
        WHITTLE_EACH (each, candidates) {
            whittle_decl *other = *each;
            if ((other->brace && decl->kind == WHITTLE_DECL_FUNCTION) ||
                !may_be_twins(b, decl, other) ||
                (exact && signature_of(b, decl) != signature_of(b, other)))
                continue;
            WHITTLE_PUSH(b->s->arena, &decl->twins, other);
            WHITTLE_PUSH(b->s->arena, &other->twins, decl);
        }
    }
}

static void link_definition(const binder *b, whittle_decl *decl, const whittle_decls *operators)
{
    if (decl->flags & (WHITTLE_DECL_INSTANTIATION | WHITTLE_DECL_LOCAL | WHITTLE_DECL_FRIEND))
        return;
    uint32_t qualifier = decl->name ? whittle_qualifier_of(b->s, decl->name) : 0;
    const whittle_lookup *scopes = b->cxx->anywhere[symbol_of(b, qualifier)];
    if (decl->flags & WHITTLE_DECL_OUT_OF_LINE) {
        whittle_decls members = { 0 };
        for (size_t i = 0; scopes && i < scopes->decls.count; i++) {
            const whittle_decl *type = scopes->decls.items[i];
            if (!type->brace && type->twins.count)
                type = type->twins.items[0];
            if (type->kind != WHITTLE_DECL_CLASS)
                continue;
            decl->owner = decl->owner && decl->owner->brace ? decl->owner : type;
            WHITTLE_APPEND(b->scratch, &members, &type->members);
        }
        const whittle_lookup *free = find(b, NAMESPACES, symbol_of(b, decl->name))->lookup;
        find_twins(b, decl, decl->owner || !free ? &members : &free->decls);
    } else if (decl->kind == WHITTLE_DECL_FUNCTION && decl->brace && !decl->owner) {
        find_twins(b, decl, decl->namesakes ? &decl->namesakes->decls : operators);
    }
}

static void show_local(const binder *b, whittle_decl *decl)
{
    const whittle_node *scope = decl->node->parent;
    while (scope->kind == WHITTLE_NODE_PIECE || scope->kind == WHITTLE_NODE_CASE)
        scope = scope->parent;
    decl->namesakes = new_lookup(b);
    WHITTLE_PUSH(b->s->arena, &decl->namesakes->decls, decl);

    /* The other names of a structured binding follow the first. */
    bool binds = whittle_mark_at(b->s, decl->name - 1) == '[';
    for (uint32_t name = decl->name; symbol_of(b, name); name += 2) {
        local **slot = &b->visible[symbol_of(b, name)], *shown = WHITTLE_NEW(b->scratch, local);
        *shown = (local){ .decl = decl, .end = scope->end, .hidden = *slot };
        *slot = shown;
        b->cxx->words[symbol_of(b, name)] |= WHITTLE_WORD_DECLARED;
        if (!binds || whittle_mark_at(b->s, name + 1) != ',')
            break;
    }
}

static bool starts_part(const whittle_decl *decl, uint32_t token)
{
    WHITTLE_EACH (part, &decl->parts)
        if (part->first == token)
            return true;
    return false;
}

static whittle_lookup *look_up_qualified(const binder *b, uint32_t token)
{
    uint32_t symbol = symbol_of(b, token), qualifier = whittle_qualifier_of(b->s, token);
    const whittle_lookup *scope = b->cxx->facts[qualifier].means;
    const whittle_decl *first = scope ? scope->decls.items[0] : NULL;
    if (whittle_decl_is(first, WHITTLE_DECL_NAMESPACE))
        return find(b, NAMESPACES, symbol)->lookup;
    whittle_lookup *own = find(b, CLASSES + symbol_of(b, qualifier), symbol)->lookup;
    if (own && whittle_decl_is(first, WHITTLE_DECL_CLASS) &&
        (scope->decls.count == 1 || !b->inherits[symbol_of(b, qualifier)]))
        return own;
    return b->cxx->anywhere[symbol];
}

/* As the second name in `using list = list<T>;`, which means one further out. */
static bool defines_alias(const binder *b, uint32_t token)
{
    const whittle_decl *alias = b->cxx->facts[token].within;
    return whittle_decl_is(alias, WHITTLE_DECL_ALIAS) && alias->name != token &&
           symbol_of(b, alias->name) == symbol_of(b, token);
}

static whittle_lookup *look_up(const binder *b, uint32_t token)
{
    uint32_t symbol = symbol_of(b, token), before = token - 1;
    before -= whittle_token_is(&b->s->tokens[before], "template");
    uint32_t mark = whittle_mark_at(b->s, before);
    if ((mark == '.' || mark == WHITTLE_ARROW) &&
        whittle_mark_at(b->s, token + 1) != WHITTLE_SCOPE &&
        !(b->cxx->facts[token].within && b->cxx->facts[token].within->arrow == before) &&
        (mark == '.' || whittle_mark_at(b->s, before - 1) != '}'))
        return find(b, MEMBERS, symbol)->lookup;
    if (mark == WHITTLE_SCOPE)
        return look_up_qualified(b, token);

    const whittle_decl *within = b->cxx->facts[token].within;
    local **shown = &b->visible[symbol];
    while (*shown && (*shown)->end <= token)
        *shown = (*shown)->hidden;
    if (*shown &&
        !((*shown)->decl->kind == WHITTLE_DECL_PARAMETER && within && starts_part(within, token)))
        return (*shown)->decl->namesakes;

    bool inherits = b->s->tokens[token].flags & WHITTLE_IN_DIRECTIVE;
    for (; within; within = within->scope) {
        const whittle_decl *type = within->kind == WHITTLE_DECL_CLASS ? within : within->owner;
        for (; type; type = type->owner) {
            whittle_lookup *own = type->name ? find(b, scope_of(b, type), symbol)->lookup : NULL;
            if (own && !defines_alias(b, token))
                return own;
            inherits |= b->inherits[symbol_of(b, type->name)];
        }
    }
    return inherits ? b->cxx->anywhere[symbol] : find(b, NAMESPACES, symbol)->lookup;
}

/* Where all that the name can mean lies in one scope, it means that scope's declarations. */
static whittle_lookup *narrow(whittle_lookup *lookup)
{
    whittle_lookup *own = lookup->decls.items[0]->namesakes;
    return own->decls.count == lookup->decls.count ? own : lookup;
}

/* A declaration that refers to an earlier one also uses its name. */
static bool only_declares(const whittle_decl *decl)
{
    return !decl->arguments && decl->kind != WHITTLE_DECL_USING &&
           !(decl->flags & (WHITTLE_DECL_INSTANTIATION | WHITTLE_DECL_OUT_OF_LINE));
}

static void bind_uses(const binder *b)
{
    whittle_decl **declared = WHITTLE_ARRAY(b->scratch, whittle_decl *, b->s->program->count + 1);
    WHITTLE_EACH (each, &b->cxx->decls)
        declared[(*each)->name] = *each;
    for (uint32_t i = 1; i < b->s->program->count; i++) {
        uint32_t symbol = symbol_of(b, i);
        if (!symbol || (b->cxx->words[symbol] & WHITTLE_WORD_RESERVED) ||
            whittle_node_is(b->s->facts[i].node, WHITTLE_NODE_DIRECTIVE))
            continue;
        whittle_decl *decl = declared[i];
        whittle_lookup *lookup = decl && only_declares(decl) ? NULL : look_up(b, i);
        if (decl && (decl->flags & WHITTLE_DECL_LOCAL))
            show_local(b, decl);
        if (!lookup)
            continue;
        b->cxx->facts[i].means = lookup = narrow(lookup);
        WHITTLE_PUSH(b->s->arena, &lookup->uses, i);
    }
}

void whittle_cxx_bind(whittle_snapshot *snapshot)
{
    whittle_cxx *cxx = snapshot->cxx;
    binder b = { .s = snapshot, .cxx = cxx, .scratch = whittle_arena_new(snapshot->arena) };
    cxx->facts = WHITTLE_ARRAY(snapshot->arena, whittle_cxx_facts, snapshot->program->count + 1);
    cxx->anywhere = WHITTLE_ARRAY(snapshot->arena, whittle_lookup *, snapshot->symbol_count);
    for (whittle_node *unit = snapshot->first_of_kind[WHITTLE_NODE_UNIT]; unit;
         unit = unit->next_of_kind)
        collect(&b, unit, NULL);

    b.slots = 6 * cxx->decls.count + 1;
    b.table = WHITTLE_ARRAY(b.scratch, entry, b.slots);
    b.visible = WHITTLE_ARRAY(b.scratch, local *, snapshot->symbol_count);
    b.inherits = WHITTLE_ARRAY(b.scratch, bool, snapshot->symbol_count);
    whittle_decls operators = { 0 }; /* that are no members, and have no body */
    WHITTLE_EACH (each, &cxx->decls) {
        whittle_decl *decl = *each;
        declare(&b, decl);
        if ((decl->flags & WHITTLE_DECL_NAMELESS) && !decl->owner && !decl->brace)
            WHITTLE_PUSH(b.scratch, &operators, decl);
    }
    WHITTLE_EACH (each, &cxx->decls)
        link_definition(&b, *each, &operators);
    bind_uses(&b);
    whittle_arena_free(b.scratch);
}
