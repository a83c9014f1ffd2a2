/* The traits of types: qualifiers, address spaces, vectors and scalars. Where declarations may have
 * to agree with each other, a spelling is changed wherever it occurs. */
#include "diagnose/conditions/census.h"
#include "passes/opencl/lanes.h"

#include <string.h>

static const char *const spaces[] = { "global", "local", "constant" };

static bool is_space(const char *word)
{
    return !strcmp(word, "global") || !strcmp(word, "local") || !strcmp(word, "constant") ||
           !strcmp(word, "private") || !strcmp(word, "generic");
}

static void add_declared(const whittle_census *census, const whittle_node *declarator,
                         whittle_strings *names)
{
    const whittle_draft *d = census->d;
    const whittle_node *owner = declarator->parent;
    const char *name = whittle_spell(d, declarator->op, declarator->op + 1);
    if (owner->kind == WHITTLE_NODE_TYPE_NAME)
        name = whittle_census_quote(census, owner->parent);
    else if (declarator->op)
        name = whittle_format(d->arena, "`%s%s`", name, declarator->derived == '(' ? "()" : "");
    else if (owner->parent->kind == WHITTLE_NODE_PARAMETERS && owner->parent->parent->op)
        name = whittle_format(
            d->arena, "parameter %zu of `%s`", whittle_node_position(owner) + 1,
            whittle_spell(d, owner->parent->parent->op, owner->parent->parent->op + 1));
    else
        return;
    whittle_strings_add_once(d->arena, names, name);
}

/* " of `a` and `b`", for what the edits under way change the declarations of. */
static const char *whose(const whittle_census *census)
{
    enum {
        MOST_NAMED = 4
    };
    whittle_strings names = { 0 };
    WHITTLE_EACH (edit, &census->edits) {
        const whittle_node *nearest = NULL;
        for (int kind = 0; kind < 2; kind++)
            WHITTLE_EACH_NODE (node, census->d->snapshot,
                               kind ? WHITTLE_NODE_DECLARATOR : WHITTLE_NODE_SPECIFIERS)
                if (whittle_node_holds(node, edit->first) &&
                    (!nearest || node->first > nearest->first))
                    nearest = node;
        if (whittle_node_is(nearest, WHITTLE_NODE_DECLARATOR))
            add_declared(census, nearest, &names);
        else if (nearest)
            for (const whittle_node *each = nearest->next;
                 whittle_node_is(each, WHITTLE_NODE_DECLARATOR); each = each->next)
                add_declared(census, each, &names);
    }
    if (names.count > MOST_NAMED) {
        names.items[MOST_NAMED - 1] =
            whittle_format(census->d->arena, "%zu more", names.count - MOST_NAMED + 1);
        names.count = MOST_NAMED;
    }
    return names.count ? whittle_format(census->d->arena, " of %s",
                                        whittle_strings_phrase(census->d->arena, &names, " and "))
                       : "";
}

/* The qualifier, storage class or attribute that starts here; empty if there is none. */
static whittle_node qualifier_at(const whittle_draft *d, uint32_t i)
{
    const whittle_token *token = &d->tokens[i];
    whittle_node range = { .first = i, .end = i, .op = i };
    if (token->keyword == WHITTLE_KEYWORD_ATTRIBUTE && whittle_token_mark(token + 1) == '(')
        range.end = whittle_skip(d->snapshot, i + 1);
    else if (token->keyword == WHITTLE_KEYWORD_QUALIFIER ||
             (token->keyword == WHITTLE_KEYWORD_STORAGE && !whittle_token_is(token, "typedef")))
        range.end = i + 1;
    return range;
}

/* Returns false, and puts nothing, if `model` is not the first of its spelling. */
static bool put_qualifiers(whittle_census *census, const whittle_node *model, const char *text)
{
    for (uint32_t i = 1; i < census->d->snapshot->program->count; i++) {
        whittle_node other = qualifier_at(census->d, i);
        if (!whittle_same_tokens(census->d, model, &other))
            continue;
        if (i < model->first)
            return false;
        whittle_census_put(census, other.first, other.end, text);
    }
    return true;
}

void whittle_census_qualifiers(whittle_census *census)
{
    const whittle_draft *d = census->d;
    for (uint32_t i = 1; i < d->snapshot->program->count; i++) {
        whittle_node qualifier = qualifier_at(d, i);
        const char *word = whittle_spell(d, i, i + 1);
        word += strspn(word, "_");
        if (qualifier.first == qualifier.end || (d->situation->runs && !strcmp(word, "kernel")) ||
            !put_qualifiers(census, &qualifier, ""))
            continue;
        const char *kind = is_space(word)                                      ? "address space"
                           : d->tokens[i].keyword == WHITTLE_KEYWORD_ATTRIBUTE ? "attribute"
                           : d->tokens[i].keyword == WHITTLE_KEYWORD_QUALIFIER ? "qualifier"
                                                                               : "keyword";
        whittle_census_open(census, "the %s %s%s", kind, whittle_census_quote(census, &qualifier),
                            whose(census));
        whittle_census_add(census, "no %s", kind);
        for (size_t k = 0; is_space(word) && k < WHITTLE_COUNT(spaces); k++) {
            if (strcmp(word, spaces[k]) != 0)
                put_qualifiers(census, &qualifier, spaces[k]);
            whittle_census_add(census, "`%s`", spaces[k]);
        }
    }
}

void whittle_census_vectors(whittle_census *census)
{
    static const unsigned widths[] = { 1, 2, 4, 3, 8, 16 };
    static const char *const elements[] = { "int", "float", "char", "long", "double" };
    whittle_vectors types = whittle_vector_types(census->d);
    WHITTLE_EACH (type, &types) {
        whittle_census_open(census, "the vector width of `%s%u`", type->element, type->width);
        for (size_t i = 0; i < WHITTLE_COUNT(widths); i++) {
            if (widths[i] == type->width)
                continue;
            census->edits =
                whittle_vectors_change(census->d, *type, (whittle_vector){ .width = widths[i] });
            if (widths[i] == 1)
                whittle_census_add(census, "a scalar");
            else
                whittle_census_add(census, "`%s%u`", type->element, widths[i]);
        }

        whittle_census_open(census, "the element type of `%s%u`", type->element, type->width);
        for (size_t i = 0; i < WHITTLE_COUNT(elements); i++) {
            if (strcmp(elements[i], type->element) == 0)
                continue;
            census->edits =
                whittle_vectors_change(census->d, *type, (whittle_vector){ elements[i] });
            whittle_census_add(census, "`%s%u`", elements[i], type->width);
        }
    }
}

/* What main returns and what a library function takes are not the program's to choose. Nor, once a
 * launch has laid out the data, are the parameters of a kernel. */
static bool is_dictated(const whittle_draft *d, const whittle_node *specifiers)
{
    const whittle_node *item = whittle_top_item(specifiers), *head = item->child;
    head = head ? head->next : NULL;
    if (!whittle_node_is(head, WHITTLE_NODE_DECLARATOR) || !head->entity ||
        head->entity->kind != WHITTLE_ENTITY_FUNCTION || specifiers->first >= head->end)
        return false;
    if (whittle_token_is(&d->tokens[head->op], "main"))
        return true;
    return d->situation->runs &&
           (!whittle_function_of(head->entity) || whittle_is_entry(d, head->entity));
}

/* The words that name a built-in scalar type; empty if the specifiers have none. */
static whittle_node scalar_words(const whittle_draft *d, const whittle_node *specifiers)
{
    whittle_node words = { .first = specifiers->first };
    while (words.first < specifiers->end && d->tokens[words.first].keyword != WHITTLE_KEYWORD_TYPE)
        words.first = whittle_skip(d->snapshot, words.first);
    words.end = words.op = words.first;
    while (words.end < specifiers->end && d->tokens[words.end].keyword == WHITTLE_KEYWORD_TYPE)
        words.end++;
    const char *text = words.first < words.end ? whittle_source(d, &words) : "";
    bool vector = *text != '_' && strpbrk(text, "123468");
    if (vector || strstr(text, "void") || strstr(text, "_t") || is_dictated(d, specifiers))
        words.end = words.first;
    return words;
}

/* May the type have to be the same as another, by way of a pointer or a prototype? */
static bool is_tied(const whittle_draft *d, const whittle_node *specifiers)
{
    const whittle_node *list = specifiers->parent->parent;
    if (whittle_node_is(list, WHITTLE_NODE_PARAMETERS) &&
        (!list->parent->entity || list->parent->entity->declarations.count > 1))
        return true;
    for (const whittle_node *each = specifiers->next;
         whittle_node_is(each, WHITTLE_NODE_DECLARATOR); each = each->next)
        if (whittle_token_mark(&d->tokens[each->first]) == '*' ||
            (each->entity && each->entity->declarations.count > 1))
            return true;
    return false;
}

/* The declarations of this spelling: their number, and whether they change only together. */
static size_t count_alike(const whittle_draft *d, const whittle_node *model, bool *tied,
                          bool *first)
{
    size_t count = 0;
    *tied = false;
    *first = true;
    WHITTLE_EACH_NODE (specifiers, d->snapshot, WHITTLE_NODE_SPECIFIERS) {
        whittle_node other = scalar_words(d, specifiers);
        if (!whittle_same_tokens(d, model, &other))
            continue;
        count++;
        *tied |= is_tied(d, specifiers);
        *first &= other.first >= model->first;
    }
    return count;
}

static void put_scalars(whittle_census *census, const whittle_node *model, bool all,
                        const char *type)
{
    WHITTLE_EACH_NODE (specifiers, census->d->snapshot, WHITTLE_NODE_SPECIFIERS) {
        whittle_node other = scalar_words(census->d, specifiers);
        if (all ? whittle_same_tokens(census->d, model, &other)
                : other.first == model->first && other.end == model->end)
            whittle_census_put(census, other.first, other.end, type);
    }
}

void whittle_census_scalars(whittle_census *census)
{
    enum {
        FEW = 2 /* variants for each of several declarations */
    };
    static const char *const integers[] = { "int", "long", "unsigned", "char", "short", NULL };
    static const char *const reals[] = { "float", "double", "int", NULL };
    const whittle_draft *d = census->d;
    WHITTLE_EACH_NODE (specifiers, d->snapshot, WHITTLE_NODE_SPECIFIERS) {
        whittle_node words = scalar_words(d, specifiers);
        bool tied, first;
        if (words.first == words.end)
            continue;
        size_t alike = count_alike(d, &words, &tied, &first), variants = 0;
        if (tied && !first)
            continue;
        const char *own = whittle_source(d, &words);
        bool real = strcasestr(own, "float") || strstr(own, "double") || strstr(own, "half");
        for (const char *const *type = real ? reals : integers;
             *type && (tied || alike == 1 || variants < FEW); type++) {
            if (strcmp(own, *type) == 0)
                continue;
            put_scalars(census, &words, tied, *type);
            if (variants++ == 0)
                whittle_census_open(census, "the type %s%s", whittle_census_quote(census, &words),
                                    whose(census));
            whittle_census_add(census, "`%s`", *type);
        }
    }
}
