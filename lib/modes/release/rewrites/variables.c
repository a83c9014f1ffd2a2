/* Rewrites of a variable's declarations. */
#include "modes/release/rewrites/rewrites.h"

static const char *name_of(const whittle_sites *sites, const whittle_entity *variable)
{
    return whittle_spelling(sites, variable->definition->op, variable->definition->op + 1);
}

static bool is_variable(const whittle_entity *entity)
{
    return entity->kind == WHITTLE_ENTITY_VARIABLE && entity->definition;
}

/* int flag;  ->  volatile int flag;   and for a pointer, the pointer itself or else its target. */
static whittle_site *qualify(whittle_sites *sites, const whittle_entity *variable,
                             const char *qualifier, bool target)
{
    whittle_site *site = whittle_sites_add(sites, variable->definition->op);

    site->fixes = true;
    WHITTLE_EACH (declarator, &variable->declarations) {
        uint32_t at = (*declarator)->parent->first;
        while (sites->snapshot->tokens[at].keyword == WHITTLE_KEYWORD_STORAGE)
            at++;
        at = (*declarator)->derived == '*' && !target ? (*declarator)->op : at;
        whittle_site_replace(
            sites, at, at + 1,
            whittle_format(sites->arena, "%s %s", qualifier, whittle_spelling(sites, at, at + 1)));
    }
    return site;
}

static void qualify_reported(whittle_sites *sites, const char *qualifier)
{
    const whittle_defect *defect = sites->context;
    whittle_range line = whittle_tokens_at(sites->snapshot->program, defect->declared);

    WHITTLE_EACH (each, &sites->snapshot->entities) {
        uint32_t at = is_variable(*each) ? (*each)->definition->op : 0;
        if (at && defect->variable && whittle_word_at(sites, at, defect->variable) &&
            (!defect->declared || (line.first <= at && at < line.end)))
            qualify(sites, *each, qualifier, false);
    }
}

void whittle_rewrite_volatile(whittle_sites *sites)
{
    qualify_reported(sites, "volatile");
}

void whittle_rewrite_atomic(whittle_sites *sites)
{
    qualify_reported(sites, "_Atomic");
}

/* Whether the token's statement has one of `words` from `at` on, in the direction of `step`. */
static bool statement_has(const whittle_sites *sites, uint32_t at, int step, const char *words)
{
    for (const whittle_token *token = &sites->snapshot->tokens[at];
         token->kind != WHITTLE_TOKEN_BORDER && whittle_token_mark(token) != ';'; token += step)
        if (whittle_wordlist_has(words, whittle_token_text(token)))
            return true;
    return false;
}

static bool is_handler(const whittle_sites *sites, const whittle_entity *function)
{
    WHITTLE_EACH (use, &function->uses)
        if (whittle_mark_at(sites->snapshot, *use + 1) != '(' &&
            statement_has(sites, *use, -1, "signal sa_handler sa_sigaction"))
            return true;
    return false;
}

static bool is_written(const whittle_sites *sites, const whittle_node *node)
{
    while (node->parent->child == node &&
           (node->parent->kind == WHITTLE_NODE_MEMBER || node->parent->kind == WHITTLE_NODE_INDEX))
        node = node->parent;
    return (node->parent->kind == WHITTLE_NODE_ASSIGN && node->parent->child == node) ||
           whittle_one_of_at(sites, node->parent->op, "++ --");
}

static bool is_written_by_handler(const whittle_sites *sites, const whittle_entity *variable)
{
    WHITTLE_EACH (use, &variable->uses) {
        const whittle_node *name = sites->snapshot->facts[*use].node;
        const whittle_node *declarator = whittle_node_find(
            whittle_node_above(name, WHITTLE_NODE_FUNCTION), WHITTLE_NODE_DECLARATOR);
        if (declarator && declarator->entity && is_written(sites, name) &&
            is_handler(sites, declarator->entity))
            return true;
    }
    return false;
}

static bool is_mapped(const whittle_sites *sites, uint32_t at)
{
    return whittle_mark_at(sites->snapshot, at + 1) == '=' &&
           statement_has(sites, at, 1, "MAP_SHARED shmat");
}

void whittle_rewrite_shared(whittle_sites *sites)
{
    WHITTLE_EACH (each, &sites->snapshot->entities) {
        const whittle_entity *variable = *each;
        if (!is_variable(variable))
            continue;
        bool mapped = is_mapped(sites, variable->definition->op);
        WHITTLE_EACH (use, &variable->uses)
            mapped |= is_mapped(sites, *use);
        if (mapped || (!variable->function && is_written_by_handler(sites, variable)))
            qualify(sites, variable, "volatile", mapped)->meaning = whittle_format(
                sites->arena, "%s `%s`%s, and it is neither volatile nor atomic.",
                mapped ? "Another process can write what" : "A signal handler writes",
                name_of(sites, variable), mapped ? " points to" : "");
    }
}

static uint32_t const_of(const whittle_sites *sites, const whittle_node *declarator)
{
    if (declarator->derived == '*')
        return whittle_word_at(sites, declarator->op - 1, "const") ? declarator->op - 1 : 0;
    return whittle_node_word(sites->snapshot, declarator->parent->child, "const");
}

static bool is_declared(const whittle_sites *sites, const whittle_node *declarator,
                        const char *word)
{
    return whittle_node_word(sites->snapshot, declarator->parent->child, word);
}

void whittle_rewrite_false_const(whittle_sites *sites)
{
    WHITTLE_EACH (each, &sites->snapshot->entities) {
        const whittle_node *changeable = NULL;
        if (!is_variable(*each) || (*each)->function)
            continue;
        WHITTLE_EACH (declarator, &(*each)->declarations)
            if (!const_of(sites, *declarator) && !is_declared(sites, *declarator, "static"))
                changeable = *declarator;
        WHITTLE_EACH (declarator, &(*each)->declarations) {
            uint32_t at = const_of(sites, *declarator);
            if (!changeable || !at || !is_declared(sites, *declarator, "extern"))
                continue;
            whittle_site *site = whittle_sites_add(sites, at);
            site->fixes = true;
            site->meaning = whittle_format(
                sites->arena, "`%s` is declared `const` in one place, but not at %s.",
                name_of(sites, *each),
                whittle_token_location(sites->arena, sites->snapshot->program, changeable->op));
            whittle_site_replace(sites, at, at + 1, "");
        }
    }
}

static bool lacks_value(const whittle_sites *sites, const whittle_entity *variable)
{
    const whittle_node *declarator = variable->definition, *declaration = declarator->parent;

    return variable->function && !whittle_node_find(declarator, WHITTLE_NODE_INITIALIZER) &&
           declaration->kind == WHITTLE_NODE_DECLARATION &&
           declaration->parent->kind != WHITTLE_NODE_FUNCTION &&
           !is_declared(sites, declarator, "static") && !is_declared(sites, declarator, "extern");
}

/* int total;  ->  int total = 0;   malloc(n)  ->  calloc(1, n) */
void whittle_rewrite_initialise(whittle_sites *sites)
{
    WHITTLE_EACH (each, &sites->snapshot->entities) {
        if (!is_variable(*each) || !lacks_value(sites, *each))
            continue;
        const whittle_node *declarator = (*each)->definition;
        bool scalar = declarator->derived == '*' ||
                      (!declarator->derived && !declarator->parent->child->child);
        whittle_site *site = whittle_sites_add(sites, declarator->op);
        site->fixes = true;
        site->meaning = whittle_format(sites->arena, "`%s` is read before it has a value.",
                                       name_of(sites, *each));
        whittle_site_insert(sites, declarator->end, scalar ? " = 0" : " = { 0 }");
    }
    WHITTLE_EACH_SOURCE_TOKEN (at, sites)
        if (whittle_word_at(sites, at, "malloc") &&
            whittle_mark_at(sites->snapshot, at + 1) == '(') {
            whittle_site *site = whittle_sites_add(sites, at);
            site->fixes = true;
            site->meaning = "The block from this malloc() is read before it is written.";
            whittle_site_replace(sites, at, at + 2, "calloc(1, ");
        }
}

/* (uintptr_t)p or (long)&x */
static bool has_address_as_integer(const whittle_sites *sites)
{
    WHITTLE_EACH_SOURCE_TOKEN (at, sites) {
        bool cast = whittle_one_of_at(sites, at + 1, ") >");
        if (cast && (whittle_one_of_at(sites, at, "uintptr_t intptr_t") ||
                     (whittle_one_of_at(sites, at, "long size_t") &&
                      whittle_mark_at(sites->snapshot, at + 2) == '&')))
            return true;
    }
    return false;
}

void whittle_rewrite_apart(whittle_sites *sites)
{
    if (!has_address_as_integer(sites))
        return;
    WHITTLE_EACH (each, &sites->snapshot->entities) {
        if (!is_variable(*each) || !(*each)->function)
            continue;
        const whittle_node *declarator = (*each)->definition;
        const whittle_node *value = whittle_node_find(declarator, WHITTLE_NODE_INITIALIZER);
        bool has_address = declarator->derived == '[';
        WHITTLE_EACH (use, &(*each)->uses)
            has_address |= whittle_mark_at(sites->snapshot, *use - 1) == '&';
        if (!has_address)
            continue;
        whittle_sites_add(sites, declarator->op)->meaning = whittle_format(
            sites->arena,
            "The program turns addresses into integers, and its result changes with where `%s` is "
            "placed, which C leaves open.",
            name_of(sites, *each));
        whittle_site_insert(sites, value ? value->first : declarator->end,
                            " __attribute__((aligned(256))) ");
    }
}
